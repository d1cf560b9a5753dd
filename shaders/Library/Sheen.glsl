// Computes the environment's mean radiance, weighted by the sheen lobe.
#ifdef HM_LAYER_SHEEN

// Holds the terms of the sheen lobe that do not depend on the light's direction.
struct hm_SheenLobe {
    vec3 n;
    float n_dot_v;
    float exponent;
    float middle_lambda, view_lambda;
    float scale; // makes the lobe's integral 1
};

hm_SheenLobe hm_sheen_lobe(vec3 n, float n_dot_v, float roughness) {
    float alpha = hm_sheen_alpha(roughness), albedo = max(hm_brdf_lookup(n_dot_v, roughness).z, 1e-6);
    return hm_SheenLobe(n, n_dot_v, 0.5 / alpha, hm_sheen_lambda(0.5, alpha), hm_sheen_lambda(n_dot_v, alpha),
                        (2.0 + 1.0 / alpha) / (8.0 * HM_PI * n_dot_v * albedo));
}

// Returns hm_sheen divided by its integral. It runs in loops, so a cheap ratio approximates the fit of the light's
// shadowing.
float hm_sheen_weight(hm_SheenLobe lobe, float n_dot_l, float v_dot_l) {
    float rise = n_dot_l + lobe.n_dot_v, sine_squared = 1.0 - rise * rise / max(2.0 + 2.0 * v_dot_l, 1e-6);
    float low = n_dot_l + 0.015, visible = low / (low * (1.0 + lobe.view_lambda) + (1.03 - low) * lobe.middle_lambda);
    return n_dot_l > 0.0 ? lobe.scale * visible * pow(max(sine_squared, 1e-12), lobe.exponent) : 0.0;
}

#ifdef HM_TRUE_LOBE

// Adds one sample's weighted radiance and its weight to `sum`. It also adds them to `dim`, with less weight the
// brighter the sample is.
void hm_add_sheen_sample(hm_SheenLobe lobe, vec3 l, float total, inout vec4 sum, inout vec4 dim) {
    vec3 radiance = hm_read_tile(hm_octahedral(l), 0.0);
    float area = 1.0 / (0.5 / HM_PI + hm_bright_density(radiance, total));
    vec4 weighted = vec4(radiance, 1.0) * (hm_sheen_weight(lobe, dot(lobe.n, l), dot(viewDir, l)) + 1e-12) * area;
    sum += weighted;
    dim += weighted * area * area;
}

// Half the samples cover the hemisphere uniformly and half are drawn from the environment, combined by the balance
// heuristic.
vec3 hm_sheen_radiance(vec3 n, float n_dot_v, float roughness) {
    const int COUNT = 16, STRIDE = HM_BRIGHT_COUNT / (4 * COUNT);
    hm_SheenLobe lobe = hm_sheen_lobe(n, n_dot_v, roughness);
    mat3 frame = hm_lobe(n, vec3(0.0), vec2(0.0)).frame;
    vec4 sum = vec4(0.0), dim = vec4(0.0);
    for (int i = 0; i < COUNT; i++) {
        vec4 bright = hm_bright_direction(hm_sample_order(i) * STRIDE + STRIDE / 2);
        vec2 u = hm_sample_point(i, COUNT).xy;
        vec3 even = vec3(sqrt(1.0 - u.y * u.y) * vec2(cos(2.0 * HM_PI * u.x), sin(2.0 * HM_PI * u.x)), u.y);
        hm_add_sheen_sample(lobe, frame * even, bright.w, sum, dim);
        hm_add_sheen_sample(lobe, bright.xyz, bright.w, sum, dim);
    }
    // Dividing by the summed weights removes all noise where the light is uniform, but adds noise to bright lights. So
    // only the dim background is divided, and the rest is summed as its difference from that background.
    vec3 background = dim.rgb / max(dim.w, 1e-30);
    return max(background + (sum.rgb - background * sum.w) / float(COUNT), 0.0);
}

#else

// Returns the lobe's mean over a disc of light, from the size and the centre of the part above the horizon.
float hm_sheen_disc_weight(hm_SheenLobe lobe, vec4 disc) {
    float n_dot_l = dot(lobe.n, disc.xyz), risen = clamp(0.5 + 0.5 * n_dot_l / disc.w, 0.0, 1.0);
    vec3 center = hm_normalize(disc.xyz + lobe.n * max(disc.w * risen * (0.7 + 0.3 * risen) - n_dot_l, 0.0));
    return smoothstep(0.0, 1.0, risen) * hm_sheen_weight(lobe, dot(lobe.n, center), dot(viewDir, center));
}

// A cosine lobe approximates the sheen lobe. It leans toward the eye's side of the horizon, and further for a smooth
// sheen. It is too wide for small, bright lights, so each key light is subtracted from it and evaluated with the true
// lobe.
vec3 hm_sheen_radiance(vec3 n, float n_dot_v, float roughness) {
    hm_SheenLobe lobe = hm_sheen_lobe(n, n_dot_v, roughness);
    vec3 axis = hm_normalize(viewDir + (0.1 + 1.6 * roughness - n_dot_v) * n);
    vec3 rest = hm_irradiance(axis), from_lights = vec3(0.0);
    for (int i = 0; i < hm_key_light_limit(); i++) {
        vec4 disc = hm_key_light(i);
        if (disc.w == 0.0)
            break;
        vec3 power = hm_key_light_power(i);
        rest -= power * (max(dot(axis, disc.xyz), 0.0) / HM_PI);
        from_lights += power * hm_sheen_disc_weight(lobe, disc);
    }
    return max(rest, 0.0) + from_lights;
}

#endif
#endif
