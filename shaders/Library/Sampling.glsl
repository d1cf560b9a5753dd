// Generates the samples for high quality, at which each pixel is shaded as four subpixels.
#if defined(HM_TRUE_LOBE) || defined(HM_RAYS)

// Converts the index of a subpixel's sample to its index among the samples of the whole pixel.
int hm_sample_order(int index) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    return 4 * index + pixel.x % 2 + 2 * (pixel.y % 2);
}

// Returns a point of a lattice in the unit cube. The four subpixels share the lattice, and each pixel shifts it.
vec3 hm_sample_point(int index, int count) {
    vec2 pixel = floor(0.5 * gl_FragCoord.xy);
    vec3 shift = fract(pixel * mat3x2(0.7548777, 0.5698403, 0.2469796, 0.4450419, 0.8191725, 0.6710436));
    float order = float(hm_sample_order(index));
    return vec3(fract(0.618034 * order + shift.x), (order + shift.y) / float(4 * count), fract(0.4142136 * order + shift.z));
}

// Derives a point for the next bounce from the last one. Integer multiples keep the points evenly distributed.
vec2 hm_next_point(vec2 u) {
    return fract(u * mat2(7.0, 12.0, 4.0, 9.0) + 0.37);
}

// Samples a visible normal in a lobe's frame, by the spherical-cap method of Dupuy and Benyoub.
vec3 hm_sample_visible_normal(vec3 v, vec2 alpha, vec2 u) {
    vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
    float z = u.y * (1.0 + stretched.z) - stretched.z, ring = sqrt(max(1.0 - z * z, 0.0));
    vec3 h = stretched + vec3(ring * cos(2.0 * HM_PI * u.x), ring * sin(2.0 * HM_PI * u.x), z);
    return hm_normalize(vec3(h.xy * alpha, h.z));
}

// Samples the microfacet normal that a ray hits on a surface that faces it.
vec3 hm_sample_facet(vec3 n, vec3 ray, float alpha, vec2 u) {
    mat3 frame = hm_lobe(n, vec3(0.0), vec2(0.0)).frame;
    vec3 v = -ray * frame;
    return frame * hm_sample_visible_normal(vec3(v.xy, max(v.z, 1e-3)), vec2(max(alpha, 1e-5)), u);
}

// Returns the probability density of a direction that reflects the view in a normal from hm_sample_visible_normal.
float hm_reflection_density(vec3 l, vec3 v, vec2 alpha) {
    return 0.5 * hm_ggx(hm_normalize(l + v), alpha) / (v.z + length(vec3(v.xy * alpha, v.z)));
}

#endif

#ifdef HM_TRUE_LOBE

const int HM_BRIGHT_COUNT = 256;

// Returns one of the directions sampled in proportion to the environment's brightness, which src/render/environment.c
// lists in the atlas. w is the brightness of the whole sphere.
vec4 hm_bright_direction(int index) {
    vec4 found = texelFetch(hm_environment, ivec2(513 + index, 400), 0);
    found.xz = found.xz * mat2(hm_environment_turn, -hm_environment_turn.y, hm_environment_turn.x);
    return found;
}

// Returns the probability density of those directions where the environment has this radiance.
float hm_bright_density(vec3 radiance, float total) {
    return dot(radiance, vec3(1.0)) / max(total * hm_environment_intensity, 1e-30);
}

#endif
