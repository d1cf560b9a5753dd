// Computes the light that shows through glass.
#ifdef HM_LAYER_TRANSMISSION

#ifdef HM_SCENE_COLOR
HM_TEXTURE(0, 4) uniform sampler2D hm_scene_color; // the opaque part of the image, premultiplied
#endif

float hm_world_thickness(Surface s) {
    return max(s.thickness, 0.0) * pow(abs(determinant(mat3(hm_world_from_object))) + 1e-30, 1.0 / 3.0);
}

// Returns the share of light that the volume lets through. By Beer's law, attenuation_color is what is left after
// attenuation_distance.
vec3 hm_transmittance(Surface s) {
    float distances = s.attenuation_distance > 0.0 ? hm_world_thickness(s) / s.attenuation_distance : 0.0;
    return pow(clamp(s.attenuation_color, 1e-12, 1.0), vec3(min(distances, 1e6)));
}

// Returns the GGX alpha of transmitted light. Roughness scatters light only as far as the surface bends it.
float hm_transmission_alpha(Surface s) {
    return s.roughness * s.roughness * clamp(2.0 * s.ior - 2.0, 0.0, 1.0);
}

vec2 hm_on_screen(vec3 point) {
    vec4 clip = hm_screen_from_world * vec4(point, 1.0);
    return clip.xy / max(clip.w, 1e-6);
}

vec3 hm_transmitted_radiance(Surface s, vec3 n) {
    float ior = clamp(s.ior, 1.0, 100.0), thickness = hm_world_thickness(s), alpha = hm_transmission_alpha(s);
    vec3 inside = refract(-viewDir, n, 1.0 / ior), exit = v_position + inside * thickness;
    // The far side is taken to be that of a slab where the surface is flat, and of a ball where it curves.
    float curvature = length(fwidth(normal)) / max(length(fwidth(v_position)), 1e-20);
    vec3 far_side = hm_normalize(mix(n, -reflect(n, inside), clamp(0.65 * curvature * thickness, 0.0, 1.0)));
    vec3 outside = refract(inside, far_side, ior);
    outside = outside == vec3(0.0) ? reflect(inside, far_side) : outside;

    // What is behind is taken to be as far from the glass as the glass is thick.
    vec2 seen = hm_on_screen(exit + outside * thickness);
    vec4 backdrop = hm_backdrop_at(seen, 5.0 * alpha);
    vec3 behind = backdrop.a > 0.0 ? backdrop.rgb : hm_radiance(outside, 0.5 * alpha);
#ifdef HM_SCENE_COLOR
    vec2 uv = 0.5 + 0.5 * seen, size = vec2(textureSize(hm_scene_color, 0));
    float blur = max(0.25 * alpha * size.y, 1.0);
    vec4 scene = vec4(0.0);
    for (int i = 0; i < 8; i++) {
        vec2 offset = 0.25 * sqrt(float(i) + 0.5) * vec2(cos(2.39996 * float(i)), sin(2.39996 * float(i)));
        scene += clamp(textureLod(hm_scene_color, uv + offset * blur / size, log2(blur)), 0.0, 1e30) / 8.0;
    }
    behind = scene.rgb + behind * (1.0 - scene.a);
#endif
    return behind;
}

#endif
