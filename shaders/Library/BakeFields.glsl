// Prepares the fields of a Surface for baking, and collects the values or differences that BakeMain.glsl writes.
const int HM_BAKE_BITS_PER_CHANNEL = 24;
const float HM_BAKE_TOLERANCE = 2e-5; // larger than rounding errors, and about one step of a 16-bit map

vec3 hm_bake_values = vec3(0.0);
ivec3 hm_bake_differences = ivec3(0);

void hm_bake_component(int field, int component, float value) {
    // Drivers may assume that isnan() is false, so this looks at the exponent.
    bool is_finite = (floatBitsToInt(value) & 0x7f800000) != 0x7f800000;
    value = is_finite ? value : 0.0;
    hm_bake_values = mix(hm_bake_values, vec3(value), equal(hm_bake_components, ivec3(3 * field + component)));
    float reference = hm_bake_reference[field][component];
    int differs = int(abs(value - reference) > HM_BAKE_TOLERANCE * max(abs(reference), 1.0));
    hm_bake_differences[field / HM_BAKE_BITS_PER_CHANNEL] |= differs << (field % HM_BAKE_BITS_PER_CHANNEL);
    hm_bake_differences.z |= int(!is_finite);
}

void hm_bake_field(int field, float value) {
    hm_bake_component(field, 0, value);
}

void hm_bake_field(int field, vec2 value) {
    hm_bake_component(field, 0, value.x);
    hm_bake_component(field, 1, value.y);
}

void hm_bake_field(int field, vec3 value) {
    hm_bake_field(field, value.xy);
    hm_bake_component(field, 2, value.z);
}

// Turns off the layers that this variant does not draw, whatever values the Surface block gave them.
void hm_drop_unused_layers(inout Surface s) {
#ifndef HM_LAYER_CLEARCOAT
    s.clearcoat = 0.0;
#endif
#ifndef HM_LAYER_SHEEN
    s.sheen_color = vec3(0.0);
#endif
#ifndef HM_LAYER_TRANSMISSION
    s.transmission = 0.0;
#endif
#ifndef HM_LAYER_DISPERSION
    s.dispersion = 0.0;
#endif
#ifndef HM_LAYER_DIFFUSE_TRANSMISSION
    s.diffuse_transmission = 0.0;
#endif
#ifndef HM_LAYER_ANISOTROPY
    s.anisotropy = 0.0;
#endif
#ifndef HM_LAYER_IRIDESCENCE
    s.iridescence = 0.0;
#endif
#ifndef HM_LAYER_SUBSURFACE
    s.subsurface = 0.0;
#endif
#ifndef HM_LAYER_HEIGHT
    s.height = 1.0;
#endif
#ifdef HM_BLEND_OPAQUE
    s.opacity = 1.0;
#endif
}

// Combines the fields that multiply each other, since a product of averages is not the average of a product.
void hm_fold_fields(inout Surface s) {
    s.emissive *= s.emissive_strength;
    s.iridescence_thickness = mix(s.iridescence_thickness_min, s.iridescence_thickness, s.iridescence_thickness_mix);
    float cosine = cos(s.anisotropy_rotation), sine = sin(s.anisotropy_rotation);
    vec2 along = mat2(cosine, sine, -sine, cosine) * (2.0 * s.anisotropy_direction - 1.0);
    s.anisotropy_direction = 0.5 + 0.5 * hm_normalize(vec3(along, 0.0)).xy;
}

// Clamps to PBR's ranges the fields that hm_finalize_surface() leaves for the shading code to clamp.
void hm_clamp_fields(inout Surface s) {
    s.normal = hm_normalize(s.normal);
    s.clearcoat_normal = hm_normalize(hm_or_flat(s.clearcoat_normal));
    s.opacity = clamp(s.opacity, 0.0, 1.0);
    s.alpha_cutoff = clamp(s.alpha_cutoff, 0.0, 1.0);
    s.emissive = max(s.emissive, 0.0);
    s.ior = max(s.ior, 0.0);
    s.specular_color = max(s.specular_color, 0.0);
    s.clearcoat = clamp(s.clearcoat, 0.0, 1.0);
    s.clearcoat_roughness = min(abs(s.clearcoat_roughness), 1.0);
    s.sheen_color = clamp(s.sheen_color, 0.0, 1.0);
    s.sheen_roughness = clamp(s.sheen_roughness, 0.0, 1.0);
    s.transmission = clamp(s.transmission, 0.0, 1.0);
    s.thickness = max(s.thickness, 0.0);
    s.attenuation_color = max(s.attenuation_color, 0.0);
    s.attenuation_distance = max(s.attenuation_distance, 0.0);
    s.dispersion = max(s.dispersion, 0.0);
    s.diffuse_transmission = clamp(s.diffuse_transmission, 0.0, 1.0);
    s.diffuse_transmission_color = max(s.diffuse_transmission_color, 0.0);
    s.anisotropy = clamp(s.anisotropy, 0.0, 1.0);
    s.iridescence = clamp(s.iridescence, 0.0, 1.0);
    s.iridescence_ior = clamp(s.iridescence_ior, 1.0, 100.0);
    s.iridescence_thickness = max(s.iridescence_thickness, 0.0);
    s.subsurface = clamp(s.subsurface, 0.0, 1.0);
    s.subsurface_color = max(s.subsurface_color, 0.0);
    s.subsurface_radius = clamp(s.subsurface_radius, 0.0, 1.0);
    s.height = clamp(s.height, 0.0, 1.0);
    s.height_scale = max(s.height_scale, 0.0);
}
