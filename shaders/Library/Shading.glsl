// Combines the lobes. From the top, they are clearcoat, sheen, the microfacets, and diffuse or transmitted light.

struct hm_Reflected {
    vec3 diffuse; // the light from under the surface
    vec3 specular;
};

// Holds the terms that all lights share at one point.
struct hm_Shading {
    vec3 n;
    float n_dot_v;
    hm_Lobe lobe;
    vec3 f0, f90;
    // These are fractions of the light that reaches the microfacets.
    vec3 glossy;    // leaves after one bounce
    vec3 scattered; // leaves after several bounces
    vec3 entering;  // goes under the surface, and is not absorbed there
    vec3 through;   // comes from behind, by diffuse transmission
    // These are fractions of all the light.
    float coat;
    vec3 sheen;
    float base; // reaches the microfacets
    hm_Lobe coat_lobe;
};

hm_Lobe hm_base_lobe(Surface s, vec3 n) {
    float alpha = s.roughness * s.roughness;
#ifdef HM_LAYER_ANISOTROPY
    float cosine = cos(s.anisotropy_rotation), sine = sin(s.anisotropy_rotation), strength = clamp(s.anisotropy, 0.0, 1.0);
    vec2 along = mat2(cosine, sine, -sine, cosine) * (2.0 * s.anisotropy_direction - 1.0);
    return hm_lobe(n, hm_world_from_tangent(vec3(along, 0.0)), vec2(mix(alpha, 1.0, strength * strength), alpha));
#else
    return hm_lobe(n, v_tangent.xyz, vec2(alpha));
#endif
}

// Splits the light that reaches the base among reflection, multiple scattering and diffusion. Metal and dielectric
// each conserve energy, so any mix of the two does.
void hm_split_base_energy(Surface s, inout hm_Shading shading) {
    vec3 dielectric[2] = vec3[](min(hm_f0_between(vec3(s.ior), 1.0) * s.specular_color, 1.0) * s.specular, vec3(s.specular));
    vec3 metal[2] = vec3[](min(s.albedo, 1.0), vec3(1.0)); // F0 and F90
#ifdef HM_LAYER_IRIDESCENCE
    float depth = mix(s.iridescence_thickness_min, s.iridescence_thickness, s.iridescence_thickness_mix);
    float ior = clamp(s.iridescence_ior, 1.0, 100.0), strength = depth > 0.0 ? clamp(s.iridescence, 0.0, 1.0) : 0.0;
    vec3 on_dielectric = hm_thin_film(dielectric[0], ior, max(depth, 0.0), shading.n_dot_v);
    vec3 on_metal = hm_thin_film(metal[0], ior, max(depth, 0.0), shading.n_dot_v);
    for (int i = 0; i < 2; i++) {
        dielectric[i] = mix(dielectric[i], on_dielectric, strength);
        metal[i] = mix(metal[i], on_metal, strength);
    }
#endif
    shading.f0 = mix(dielectric[0], metal[0], s.metallic);
    shading.f90 = mix(dielectric[1], metal[1], s.metallic);

    // A stretched lobe reflects about what a round one does with the root mean square of its alphas.
    vec2 shares = hm_brdf_lookup(shading.n_dot_v, sqrt(length(shading.lobe.alpha) / sqrt(2.0))).xy;
    vec3 dielectric_scattered = hm_multiple_scattering(dielectric[0], dielectric[1], shares);
    float reflected = hm_max3(dielectric[0] * shares.x + dielectric[1] * shares.y + dielectric_scattered);
    shading.glossy = shading.f0 * shares.x + shading.f90 * shares.y;
    shading.scattered = mix(dielectric_scattered, hm_multiple_scattering(metal[0], metal[1], shares), s.metallic);
    shading.entering = s.albedo * (1.0 - s.metallic) * max(1.0 - reflected, 0.0);
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION
    shading.through = hm_diffuse_transmittance(s) * (1.0 - s.metallic) * max(1.0 - reflected, 0.0);
#endif
}

hm_Shading hm_prepare_shading(Surface s, vec3 n) {
    // Every member is set before the struct is passed on, since the HLSL compiler FXC requires that.
    hm_Shading shading;
    shading.n = hm_visible_normal(n);
    shading.n_dot_v = clamp(dot(shading.n, viewDir), 1e-4, 1.0);
    shading.lobe = shading.coat_lobe = hm_base_lobe(s, shading.n);
    shading.f0 = shading.f90 = shading.glossy = shading.scattered = shading.entering = shading.sheen = vec3(0.0);
    shading.through = vec3(0.0);
    shading.coat = shading.base = 0.0;
    hm_split_base_energy(s, shading);
#ifdef HM_LAYER_CLEARCOAT
    vec3 coat_n = hm_visible_normal(hm_world_from_tangent(hm_or_flat(s.clearcoat_normal)));
    shading.coat_lobe = hm_lobe(coat_n, v_tangent.xyz, vec2(min(s.clearcoat_roughness * s.clearcoat_roughness, 1.0)));
    shading.coat = clamp(s.clearcoat, 0.0, 1.0) * hm_fresnel(vec3(0.04), vec3(1.0), dot(coat_n, viewDir)).x;
#endif
#ifdef HM_LAYER_SHEEN
    float share = hm_brdf_lookup(shading.n_dot_v, clamp(s.sheen_roughness, 0.0, 1.0)).z;
    shading.sheen = clamp(s.sheen_color, 0.0, 1.0) * share * (1.0 - shading.coat);
#endif
    shading.base = 1.0 - shading.coat - hm_max3(shading.sheen);
    return shading;
}

// Returns how much of the light that enters the surface from direction `l` leaves toward the eye.
vec3 hm_diffuse_from_light(Surface s, hm_Shading shading, vec3 l) {
    float n_dot_l = dot(shading.n, l);
    vec3 leaving = vec3(max(n_dot_l, 0.0));
#ifdef HM_LAYER_SUBSURFACE
    leaving *= hm_undiffused_share(s) * hm_subsurface_escape(s, shading.n_dot_v);
#endif
    leaving /= HM_PI;
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION
    leaving *= 1.0 - clamp(s.diffuse_transmission, 0.0, 1.0);
#endif
#ifdef HM_LAYER_TRANSMISSION
    // A light behind a thin wall is treated as its mirror image in front of the wall.
    float specular = hm_specular_term(hm_Lobe(shading.lobe.frame, vec2(hm_transmission_alpha(s))), reflect(l, shading.n));
    leaving = mix(leaving, specular * hm_transmittance(s), clamp(s.transmission, 0.0, 1.0));
#endif
    return leaving;
}

void hm_add_light(Surface s, hm_Shading shading, vec3 l, vec3 light, inout hm_Reflected sum) {
    float v_dot_h = dot(viewDir, hm_normalize(l + viewDir));
#ifdef HM_CLASSIC_BRDF
    vec3 fresnel = hm_fresnel(mix(vec3(0.04), s.albedo, s.metallic), vec3(1.0), v_dot_h);
    vec3 entering = (1.0 - fresnel) * (1.0 - s.metallic) * s.albedo;
    vec3 specular = fresnel * hm_classic_specular_term(shading.lobe, l, s.roughness);
#else
    vec3 entering = shading.entering;
    vec3 specular = hm_fresnel(shading.f0, shading.f90, v_dot_h) * hm_specular_term(shading.lobe, l) +
                    shading.scattered * max(dot(shading.n, l), 0.0) / HM_PI;
#endif
    specular *= shading.base;
#ifdef HM_LAYER_SHEEN
    specular += clamp(s.sheen_color, 0.0, 1.0) * (1.0 - shading.coat) *
                hm_sheen(shading.n, l, shading.n_dot_v, clamp(s.sheen_roughness, 0.0, 1.0));
#endif
#ifdef HM_LAYER_CLEARCOAT
    specular += shading.coat * hm_specular_term(shading.coat_lobe, l);
#endif
    sum.specular += light * specular;
    sum.diffuse += light * shading.base * entering * hm_diffuse_from_light(s, shading, l);
}

// Adds the light that passes through the object. It enters elsewhere, so `light` excludes this point's shadow.
void hm_add_light_from_inside(Surface s, hm_Shading shading, int index, vec3 l, vec3 light, inout hm_Reflected sum) {
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION
    sum.diffuse += light * shading.base * shading.through * hm_back_irradiance(s, shading.n, index, l) / HM_PI;
#endif
#ifdef HM_LAYER_SUBSURFACE
    vec3 leaving = hm_diffused_light(s, dot(shading.n, l)) * hm_subsurface_escape(s, shading.n_dot_v) * hm_opaque_share(s);
    sum.diffuse += light * shading.base * shading.entering * leaving / HM_PI;
#endif
}

// Returns the occlusion of a reflection. A glossy lobe is narrower than the hemisphere that `ao` was measured over,
// so less of it is hidden.
float hm_specular_occlusion(float n_dot_v, float alpha, float ao) {
    return clamp(pow(n_dot_v + ao, exp2(-16.0 * alpha - 1.0)) - 1.0 + ao, 0.0, 1.0);
}

vec3 hm_diffuse_from_environment(Surface s, hm_Shading shading, vec3 irradiance) {
    vec3 leaving = irradiance;
#ifdef HM_LAYER_SUBSURFACE
    leaving = mix(hm_horizon_radiance(shading.n), leaving, hm_undiffused_share(s)) * hm_subsurface_escape(s, shading.n_dot_v);
#endif
    leaving *= s.ao;
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION
    leaving *= 1.0 - clamp(s.diffuse_transmission, 0.0, 1.0);
#endif
#ifdef HM_LAYER_TRANSMISSION
    leaving = mix(leaving, hm_transmitted_radiance(s, shading.n), clamp(s.transmission, 0.0, 1.0));
#endif
    return leaving;
}

// Returns the fraction of light that each lobe reflects.
hm_Incoming hm_lobe_shares(hm_Shading shading) {
    return hm_Incoming(shading.base * (shading.entering + shading.scattered) + shading.sheen,
                       shading.base * shading.glossy, vec3(shading.coat));
}

void hm_add_environment(Surface s, hm_Shading shading, inout hm_Reflected sum) {
    hm_Incoming shares = hm_lobe_shares(shading);
    hm_Incoming light = hm_Incoming(hm_irradiance(shading.n), hm_reflection(shading.lobe, shading.f0, shading.f90), vec3(0.0));
#ifdef HM_LAYER_CLEARCOAT
    light.coat = hm_reflection(shading.coat_lobe, vec3(1.0), vec3(1.0));
#endif
    float open = 1.0;
#if defined(HM_OCCLUSION) || defined(HM_RAYS)
    open = hm_occlude(s, shading.lobe, shading.coat_lobe, shares, light);
    // An `ao` map may have been baked from the same geometry, so it applies only where it is darker than that
    // occlusion.
    s.ao = min(s.ao / max(open, 1e-3), 1.0);
#endif
    sum.specular += shares.glossy * light.glossy * hm_specular_occlusion(shading.n_dot_v, shading.lobe.alpha.y, s.ao) +
                    shading.base * shading.scattered * light.diffuse * s.ao;
#ifdef HM_LAYER_SHEEN
    vec3 sky = hm_sheen_radiance(shading.n, shading.n_dot_v, clamp(s.sheen_roughness, 0.0, 1.0));
    sum.specular += shading.sheen * mix(light.diffuse, sky, open * open) * s.ao; // walls hide the horizon first
#endif
#ifdef HM_LAYER_CLEARCOAT
    sum.specular += shares.coat * light.coat * hm_specular_occlusion(shading.n_dot_v, shading.coat_lobe.alpha.y, s.ao);
#endif
    sum.diffuse += shading.base * shading.entering * hm_diffuse_from_environment(s, shading, light.diffuse);
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION
    sum.diffuse += shading.base * shading.through * hm_irradiance(-shading.n) * s.ao;
#endif
}
