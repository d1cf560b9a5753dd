// The fragment stage of every Surface shader.

// A normal map can turn the normal away from the eye. This tips it back to the horizon.
vec3 hm_visible_normal(vec3 n) {
    return hm_normalize(n - viewDir * min(dot(n, viewDir) - 1e-3, 0.0));
}

vec3 hm_shade(Surface s, vec3 n) {
    hm_Shading shading = hm_prepare_shading(s, n);
    vec3 color = s.emissive * s.emissive_strength;
    for (int i = 0; i < hm_light_count; i++) {
        vec3 reflected = vec3(0.0);
#ifdef HM_HAS_LIGHT
        hm_light(s, n, hm_lights[i].toward.xyz, hm_lights[i].color.rgb, reflected);
#else
        reflected = hm_shade_lamp(shading, hm_lights[i].toward.xyz) * hm_lights[i].color.rgb;
#endif
        color += reflected;
    }
    vec3 ambient = vec3(0.0);
#ifdef HM_HAS_AMBIENT
    hm_ambient(s, n, hm_irradiance(n), ambient);
#else
    ambient = hm_shade_environment(shading, hm_irradiance(n), s.ao);
#endif
    return color + ambient;
}

vec3 hm_view(Surface s) {
    vec3 n = hm_world_from_tangent(s.normal);
#if defined(HM_VIEW_ALBEDO)
    return s.albedo;
#elif defined(HM_VIEW_NORMAL)
    return 0.5 + 0.5 * n;
#elif defined(HM_VIEW_TANGENT)
    return 0.5 + 0.5 * hm_normalize(v_tangent.xyz);
#elif defined(HM_VIEW_ROUGHNESS)
    return vec3(s.roughness);
#elif defined(HM_VIEW_METALLIC)
    return vec3(s.metallic);
#elif defined(HM_VIEW_AO)
    return vec3(s.ao);
#elif defined(HM_VIEW_OPACITY)
    return vec3(clamp(s.opacity, 0.0, 1.0));
#elif defined(HM_VIEW_EMISSIVE)
    return s.emissive * s.emissive_strength;
#elif defined(HM_VIEW_UV)
    return vec3(fract(v_uv), 0.0);
#else
    return hm_shade(s, hm_visible_normal(n));
#endif
}

void main() {
    hm_begin_fragment();
    Surface surface = hm_default_surface();
    hm_surface(surface);
    hm_clamp_surface(surface);
    outputColor = hm_end_fragment(vec4(hm_view(surface), surface.opacity), surface.alpha_cutoff);
}
