// Computes the environment as the sheen lobe sees it: the mean radiance, weighted by the lobe.
#ifdef HM_LAYER_SHEEN
#ifdef HM_TRUE_LOBE

// Adds one sample's weighted radiance and its weight to `sum`, and to `dim` in so far as it is not a bright light.
void hm_add_sheen_sample(vec3 n, float n_dot_v, float roughness, vec3 l, float total, inout vec4 sum, inout vec4 dim) {
    vec3 radiance = hm_read_tile(hm_octahedral(l), 0.0);
    float area = 1.0 / (0.5 / HM_PI + hm_bright_density(radiance, total));
    vec4 weighted = vec4(radiance, 1.0) * (hm_sheen(n, l, n_dot_v, roughness) + 1e-12) * area;
    sum += weighted;
    dim += weighted * area * area;
}

// Half the samples cover the hemisphere evenly and half follow the light, joined by the balance heuristic.
vec3 hm_sheen_radiance(vec3 n, float n_dot_v, float roughness) {
    const int COUNT = 16, STRIDE = HM_BRIGHT_COUNT / (4 * COUNT);
    mat3 frame = hm_lobe(n, vec3(0.0), vec2(0.0)).frame;
    vec4 sum = vec4(0.0), dim = vec4(0.0);
    for (int i = 0; i < COUNT; i++) {
        vec4 bright = hm_bright_direction(hm_sample_order(i) * STRIDE + STRIDE / 2);
        vec2 u = hm_sample_point(i, COUNT).xy;
        vec3 even = vec3(sqrt(1.0 - u.y * u.y) * vec2(cos(2.0 * HM_PI * u.x), sin(2.0 * HM_PI * u.x)), u.y);
        hm_add_sheen_sample(n, n_dot_v, roughness, frame * even, bright.w, sum, dim);
        hm_add_sheen_sample(n, n_dot_v, roughness, bright.xyz, bright.w, sum, dim);
    }
    // The summed weights are too noisy to divide bright lights by, so what those add is divided by the lobe's albedo.
    vec3 background = dim.rgb / max(dim.w, 1e-30);
    float albedo = max(hm_brdf_lookup(n_dot_v, roughness).z, 1e-6);
    return max(background + (sum.rgb - background * sum.w) / (float(COUNT) * albedo), 0.0);
}

#else

// Returns the axis of the cosine lobe that is most like the sheen's. It leans to the eye's side of the horizon, and
// further for a smooth sheen.
vec3 hm_sheen_axis(vec3 n, float n_dot_v, float roughness) {
    return hm_normalize(viewDir + (0.1 + 1.6 * roughness - n_dot_v) * n);
}

vec3 hm_sheen_radiance(vec3 n, float n_dot_v, float roughness) {
    return hm_irradiance(hm_sheen_axis(n, n_dot_v, roughness));
}

#endif
#endif
