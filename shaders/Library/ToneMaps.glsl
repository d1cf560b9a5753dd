// Implements tone maps, from linear light to linear display values of 0 to 1. docs/internals/shading.md names each source.

vec3 hm_tone_map_none(vec3 c) {
    return min(c, 1.0);
}

vec3 hm_tone_map_reinhard(vec3 c) {
    return c / (1.0 + c);
}

// Applies Khronos PBR Neutral, in the letters of its specification.
vec3 hm_tone_map_neutral(vec3 c) {
    const float F90 = 0.04, Ks = 0.8 - F90, Kd = 0.15;
    float x = min(min(min(c.r, c.g), c.b), 2.0 * F90);
    vec3 lowered = c - (x - x * x / (4.0 * F90));
    float p = max(max(max(lowered.r, lowered.g), lowered.b), Ks);
    float pn = 1.0 - (1.0 - Ks) * (1.0 - Ks) / (p + 1.0 - 2.0 * Ks);
    return mix(vec3(pn), lowered * (pn / p), 1.0 / (Kd * (p - pn) + 1.0));
}

// The matrices below are written row by row, so vectors multiply them from the left.

// Applies Stephen Hill's fit of the ACES 1 reference rendering and sRGB output transforms.
vec3 hm_tone_map_aces(vec3 c) {
    const mat3 TO_ACES = mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    const mat3 TO_SRGB = mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    vec3 a = c * TO_ACES;
    a = (a * (a + 0.0245786) - 0.000090537) / (a * (0.983729 * a + 0.432951) + 0.238081);
    return clamp(a * TO_SRGB, 0.0, 1.0);
}

// Applies Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve. The curve is made for a 2.2 display.
vec3 hm_tone_map_agx(vec3 c) {
    const mat3 INSET = mat3(0.8424791, 0.0784336, 0.0792237, 0.0423282, 0.8784686, 0.0791661, 0.0423757, 0.0784336, 0.8791430);
    const mat3 OUTSET = mat3(1.1968790, -0.0980209, -0.0990297, -0.0528969, 1.1519031, -0.0989612, -0.0529716, -0.0980435, 1.1510737);
    const float DARKEST_STOP = -12.47393, STOPS = 16.5;
    vec3 x = clamp((log2(max(c * INSET, 1e-10)) - DARKEST_STOP) / STOPS, 0.0, 1.0);
    vec3 curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(curve * OUTSET, 1e-6, 1.0), vec3(2.2));
}

vec3 hm_srgb_encode(vec3 c) {
    return mix(1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThanEqual(c, vec3(0.0031308)));
}
