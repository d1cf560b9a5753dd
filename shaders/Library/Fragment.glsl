// Implements the start and the end of every fragment stage.
layout(location = 0) out vec4 outputColor;

float hm_facing() {
#ifdef HM_GBUFFER
    return hm_read_gbuffer(0).w;
#elif defined(HM_BAKE)
    return 1.0;
#else
    return gl_FrontFacing ? 1.0 : -1.0;
#endif
}

void hm_begin_fragment() {
    hm_set_builtins();
    normal *= hm_facing();
}

// Transforms a vector from tangent space to world space. The interpolated vectors are not normalised first, which is
// what MikkTSpace bakers expect.
vec3 hm_world_from_tangent(vec3 v) {
    vec3 bitangent = cross(v_normal, v_tangent.xyz) * (v_tangent.w < 0.0 ? -1.0 : 1.0);
    return hm_normalize(v.x * v_tangent.xyz + v.y * bitangent + v.z * v_normal) * hm_facing();
}

// Returns the background's colour at a position in clip space. `blur` is measured in checker squares.
vec4 hm_backdrop_at(vec2 clip, float blur) {
    vec2 squares = (0.5 + vec2(0.5, -0.5) * clip) * hm_backdrop_squares;
    vec2 width = max(fwidth(squares), 1e-3) + blur;
    vec2 wave = clamp(sin(HM_PI * squares) / (0.5 * HM_PI * width), -1.0, 1.0) * exp(-width * width);
    return mix(hm_backdrop[1], hm_backdrop[0], 0.5 + 0.5 * wave.x * wave.y);
}

#if defined(HM_BLEND_MULTIPLY) && defined(HM_OWN_BLENDING)
layout(location = 0, index = 1) out vec4 hm_filter;
#endif

// Tests opacity against a cutoff, with a result that rises from 0 to 1 over one pixel.
float hm_smooth_cutoff(float opacity, float cutoff) {
    float slope = fwidth(opacity);
    return slope > 0.0 ? clamp((opacity - cutoff) / slope + 0.5, 0.0, 1.0) : step(cutoff, opacity);
}

// Prepares a colour with straight alpha for the blend mode.
vec4 hm_end_fragment(vec4 color, float cutoff) {
    color.a = clamp(color.a, 0.0, 1.0);
#ifdef HM_DISPLAY
    color.rgb = mix(clamp(color.rgb, 0.0, 1e18), vec3(0.0), isnan(color.rgb));
    color.rgb = hm_srgb_encode(HM_TONE_MAP(min(color.rgb * hm_exposure_scale, 1e9)));
#endif
#if defined(HM_HAS_COVERAGE)
    if (color.a < 0.002) // hm_coverage has already applied the cutoff
        discard;
#elif defined(HM_BLEND_MASK) && defined(HM_OWN_BLENDING)
    color.a = hm_smooth_cutoff(color.a, cutoff); // the fraction of samples covered
    if (color.a < 0.1)
        discard;
#elif defined(HM_BLEND_MASK)
    if (color.a < cutoff)
        discard;
    color.a = 1.0;
#elif defined(HM_BLEND_OPAQUE)
    color.a = 1.0;
#elif defined(HM_BLEND_MULTIPLY)
    color.rgb = mix(vec3(1.0), color.rgb, color.a);
    float clear = clamp(min(min(color.r, color.g), color.b), 0.0, 1.0);
    color.a = 1.0 - clear;
#ifdef HM_OWN_BLENDING
    // The background is composited later through alpha, which has no colour. So this adds the rest of the tint.
    hm_filter = color;
    vec4 behind = hm_screen_from_world * vec4(v_position, 1.0);
    behind = hm_backdrop_at(behind.xy / behind.w, 0.0);
    color.rgb = (color.rgb - clear) * (behind.a == 1.0 ? behind.rgb : vec3(1.0));
#endif
#endif
#if defined(HM_WRITES_SAMPLE_MASK) && defined(HM_BLEND_MASK) && defined(HM_OWN_BLENDING)
    // Without alpha to one, alpha to coverage would also write the coverage to alpha. So this selects from the four
    // samples itself.
    gl_SampleMask[0] = (1 << int(4.0 * color.a + 0.5)) - 1;
    color.a = 1.0;
#endif
    return color;
}
