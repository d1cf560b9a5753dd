// What every fragment stage starts and ends with.
layout(location = 0) out vec4 outputColor;

float hm_facing() {
    return gl_FrontFacing ? 1.0 : -1.0;
}

void hm_begin_fragment() {
    hm_set_givens();
    normal *= hm_facing();
}

// The interpolated vectors go in as they are, which is what MikkTSpace bakers expect.
vec3 hm_world_from_tangent(vec3 v) {
    vec3 bitangent = cross(v_normal, v_tangent.xyz) * (v_tangent.w < 0.0 ? -1.0 : 1.0);
    return hm_normalize(v.x * v_tangent.xyz + v.y * bitangent + v.z * v_normal) * hm_facing();
}

// Shapes a colour with straight alpha for the blend mode.
vec4 hm_end_fragment(vec4 color, float cutoff) {
    color.a = clamp(color.a, 0.0, 1.0);
#if defined(HM_BLEND_MASK)
    if (color.a < cutoff)
        discard;
#endif
#if defined(HM_BLEND_OPAQUE) || defined(HM_BLEND_MASK)
    color.a = 1.0;
#elif defined(HM_BLEND_MULTIPLY)
    color.rgb = mix(vec3(1.0), color.rgb, color.a);
    color.a = 1.0 - clamp(dot(color.rgb, vec3(0.2126, 0.7152, 0.0722)), 0.0, 1.0);
#endif
    return color;
}
