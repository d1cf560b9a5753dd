// Implements the fragment stage of every Surface shader.

vec3 hm_shade(Surface s, vec3 n) {
    hm_Shading shading = hm_prepare_shading(s, n);
    hm_Reflected sum = hm_Reflected(vec3(0.0), vec3(0.0));
    for (int i = 0; i < HM_LIGHT_COUNT; i++) {
        vec3 toward;
        vec3 light = hm_light_at(i, v_position, toward);
#ifndef HM_HAS_LIGHT
        hm_add_light_from_inside(s, shading, i, toward, light, sum);
#endif
        light *= hm_shadow(i, toward);
#ifdef HM_HAS_LIGHT
        vec3 reflected = vec3(0.0);
        hm_light(s, shading.n, toward, light, reflected);
        sum.diffuse += reflected;
#else
        hm_add_light(s, shading, toward, light, sum);
#endif
    }
#ifdef HM_HAS_AMBIENT
    vec3 ambient = vec3(0.0);
    hm_ambient(s, shading.n, hm_irradiance(shading.n), ambient);
    sum.diffuse += ambient;
#else
    hm_add_environment(s, shading, sum);
#endif

#if defined(HM_VIEW_DIFFUSE) || (defined(HM_VIEW_SPECULAR) && defined(HM_HOOKS_SPLIT_VIEWS))
    return sum.diffuse;
#elif defined(HM_VIEW_SPECULAR)
    return sum.specular;
#else
    return sum.diffuse + sum.specular + s.emissive * s.emissive_strength * (1.0 - shading.coat);
#endif
}

vec3 hm_view(Surface s) {
    vec3 n = hm_world_from_tangent(s.normal);
#if defined(HM_CASTER)
    return vec3(0.0);
#elif defined(HM_VIEW_ALBEDO)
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
    return hm_shade(s, n);
#endif
}

#ifdef HM_LAYER_HEIGHT
// Marches the view ray down through the height field, and shifts the UVs to where it hits. For each step, the compiler
// keeps only the part of the Surface block that computes the height.
void hm_apply_parallax() {
    const int HM_STEPS = 20;
    vec3 view = vec3(dot(viewDir, hm_world_from_tangent(vec3(1.0, 0.0, 0.0))),
                     dot(viewDir, hm_world_from_tangent(vec3(0.0, 1.0, 0.0))), dot(viewDir, normal));
    vec2 slant = vec2(-view.x, view.y) / max(view.z, 0.2); // v runs down the image
    vec2 path = vec2(0.0);
    float hit_depth = -1.0, last_gap = 0.0;
    for (int i = 0; i <= HM_STEPS; i++) {
        float depth = float(i) / float(HM_STEPS);
        hm_uv_shift = path * depth;
        Surface probe = hm_default_surface();
        hm_surface(probe);
        path = i == 0 ? slant * probe.height_scale : path;
        float gap = 1.0 - clamp(probe.height, 0.0, 1.0) - depth;
        if (hit_depth < 0.0 && gap <= 1e-6)
            hit_depth = max(depth + gap / max(last_gap - gap, 1e-6) / float(HM_STEPS), 0.0);
        last_gap = gap;
    }
    hm_uv_shift = path * max(hit_depth, 0.0);
}
#endif

void main() {
    hm_begin_fragment();
#ifdef HM_RAYS
    hm_ray_scene = hm_read_ray_scene();
#endif
#ifdef HM_LAYER_HEIGHT
    hm_apply_parallax();
#endif
    Surface surface = hm_default_surface();
    hm_surface(surface);
    hm_finalize_surface(surface);
#ifdef HM_HAS_COVERAGE
    float alpha = hm_coverage(surface);
#else
    float alpha = surface.opacity;
#endif
    outputColor = hm_end_fragment(vec4(hm_view(surface), alpha), surface.alpha_cutoff);
}
