// Holds what a Surface block fills in: the parameters of PBR, with the same names and defaults.
struct Surface {
    vec3 albedo;
    float opacity;
    float metallic;
    float roughness;
    vec3 normal;
    float ao;
    vec3 emissive;
    float emissive_strength;
    float alpha_cutoff;
    float ior;
    float specular;
    vec3 specular_color;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    float thickness;
    vec3 attenuation_color;
    float attenuation_distance;
    float anisotropy;
    float anisotropy_rotation;
    vec2 anisotropy_direction;
    float iridescence;
    float iridescence_ior;
    float iridescence_thickness;
    float iridescence_thickness_min;
    float iridescence_thickness_mix;
    float subsurface;
    vec3 subsurface_color;
    float subsurface_radius;
    float height;
    float height_scale;
    vec3 detail_albedo;
    vec3 detail_normal;
    float detail_roughness;
    float detail_mask;
    float dispersion;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
};

const vec3 HM_FLAT = vec3(0.0, 0.0, 1.0); // normals are in tangent space

Surface hm_default_surface() {
    Surface s;
    s.albedo = vec3(0.8);
    s.opacity = 1.0;
    s.metallic = 0.0;
    s.roughness = 0.5;
    s.normal = HM_FLAT;
    s.ao = 1.0;
    s.emissive = vec3(0.0);
    s.emissive_strength = 1.0;
    s.alpha_cutoff = 0.5;
    s.ior = 1.5;
    s.specular = 1.0;
    s.specular_color = vec3(1.0);
    s.clearcoat = 0.0;
    s.clearcoat_roughness = 0.0;
    s.clearcoat_normal = HM_FLAT;
    s.sheen_color = vec3(0.0);
    s.sheen_roughness = 0.0;
    s.transmission = 0.0;
    s.thickness = 0.0;
    s.attenuation_color = vec3(1.0);
    s.attenuation_distance = 0.0;
    s.anisotropy = 0.0;
    s.anisotropy_rotation = 0.0;
    s.anisotropy_direction = vec2(1.0, 0.5);
    s.iridescence = 0.0;
    s.iridescence_ior = 1.3;
    s.iridescence_thickness = 400.0;
    s.iridescence_thickness_min = 100.0;
    s.iridescence_thickness_mix = 1.0;
    s.subsurface = 0.0;
    s.subsurface_color = vec3(1.0);
    s.subsurface_radius = 0.5;
    s.height = 1.0;
    s.height_scale = 0.03;
    s.detail_albedo = vec3(0.5);
    s.detail_normal = HM_FLAT;
    s.detail_roughness = 0.5;
    s.detail_mask = 1.0;
    s.dispersion = 0.0;
    s.diffuse_transmission = 0.0;
    s.diffuse_transmission_color = vec3(1.0);
    return s;
}

vec3 hm_or_flat(vec3 n) {
    return dot(n, n) > 0.0 ? n : HM_FLAT;
}

// Applies the detail maps, and clamps the values that factors or the author's code may have put out of range.
void hm_finalize_surface(inout Surface s) {
#ifdef HM_LAYER_DETAIL
    s.albedo *= mix(vec3(1.0), 2.0 * s.detail_albedo, s.detail_mask);
    s.roughness += (s.detail_roughness - 0.5) * s.detail_mask;
    // The detail normal is turned by the rotation that takes the flat normal to the base normal.
    vec3 base = hm_normalize(hm_or_flat(s.normal)) + HM_FLAT;
    vec3 detail = mix(HM_FLAT, hm_normalize(s.detail_normal), s.detail_mask) * vec3(-1.0, -1.0, 1.0);
    s.normal = base * dot(base, detail) / max(base.z, 1e-6) - detail;
#endif
    s.albedo = max(s.albedo, 0.0);
    s.metallic = clamp(s.metallic, 0.0, 1.0);
    s.roughness = clamp(s.roughness, 0.0, 1.0);
    s.normal = hm_or_flat(s.normal);
    s.ao = clamp(s.ao, 0.0, 1.0);
    s.specular = clamp(s.specular, 0.0, 1.0);
}
