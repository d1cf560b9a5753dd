// Computes the environment's mean radiance, weighted by a GGX lobe.
#ifdef HM_TRUE_LOBE

#ifdef HM_LAYER_TRANSMISSION
const int HM_LOBE_STRIDE = 8; // glass reflects little, so its samples are spent on transmission
#else
const int HM_LOBE_STRIDE = 1;
#endif

// Adds one sample's weight to `weights`, and its weighted light to `light`. `l` and `v` are in the lobe's frame.
void hm_add_lobe_sample(hm_Lobe lobe, vec3 f0, vec3 f90, vec3 l, vec3 v, float total, inout vec3 light, inout vec3 weights) {
    vec3 h = hm_normalize(l + v), radiance = hm_read_tile(hm_octahedral(lobe.frame * l), 0.0);
    float density = hm_reflection_density(l, v, lobe.alpha) + hm_bright_density(radiance, total);
    float share = l.z > 0.0 ? hm_ggx(h, lobe.alpha) * hm_visibility(l, v, lobe.alpha) * l.z / density : 0.0;
    vec3 weight = share * (hm_fresnel(f0, f90, dot(v, h)) + 1e-6);
    light += weight * radiance;
    weights += weight;
}

// Integrates the lobe over the environment. Half the samples are drawn from the lobe and half from the environment,
// combined by the balance heuristic. Dividing by the summed weights removes all noise where the light is uniform.
vec3 hm_reflection(hm_Lobe lobe, vec3 f0, vec3 f90) {
    // Each of a pixel's four subpixels takes its own quarter of the samples. A mirror or a black lobe needs fewer.
    int stride = lobe.alpha.x < 1e-3 || hm_max3(f0 + f90) == 0.0 ? 8 : HM_LOBE_STRIDE, count = HM_BRIGHT_COUNT / 4 / stride;
    lobe.alpha = max(lobe.alpha, 1e-3);
    vec3 v = viewDir * lobe.frame, light = vec3(0.0), weights = vec3(0.0);
    for (int i = 0; i < count; i++) {
        vec4 bright = hm_bright_direction(hm_sample_order(i) * stride);
        vec3 facet = hm_sample_visible_normal(v, lobe.alpha, hm_sample_point(i, count).xy);
        hm_add_lobe_sample(lobe, f0, f90, reflect(-v, facet), v, bright.w, light, weights);
        hm_add_lobe_sample(lobe, f0, f90, bright.xyz * lobe.frame, v, bright.w, light, weights);
    }
    return light / max(weights, 1e-20);
}

#else

// Describes the lookup that approximates a GGX lobe. tools/fit_reflections.py fits the constants below.
struct hm_RoundLobe {
    vec3 direction;
    float alpha;
};

hm_RoundLobe hm_round_lobe(vec3 n, float alpha, float pixel_blur) {
    const float LEAN_GRAZING = 0.57, LEAN_HEAD_ON = 1.21, LEAN_ROUGH = 0.47;
    const float WIDTH_GRAZING = 0.13, WIDTH_HEAD_ON = 1.0;
    float n_dot_v = max(dot(n, viewDir), 0.0);
    // A rough lobe leans from the mirror direction toward the normal.
    float lean = (1.0 - alpha) * (1.0 + alpha * (mix(LEAN_GRAZING, LEAN_HEAD_ON, n_dot_v) + LEAN_ROUGH * alpha));
    // The tiles hold the lobe as seen head-on. Seen at a slant, it narrows across the plane of incidence.
    alpha *= mix(mix(WIDTH_GRAZING, WIDTH_HEAD_ON, n_dot_v), 1.0, alpha * alpha * alpha * alpha);
    return hm_RoundLobe(mix(n, reflect(-viewDir, n), lean), min(sqrt(alpha * alpha + pixel_blur), 1.0));
}

// Returns the fraction of a lobe that is better approximated by irradiance, which is cut off at the surface's own
// horizon.
float hm_matte_share(float n_dot_v, float alpha) {
    const float MATTE = 3.32, MATTE_ROUGH = 1.68, MATTE_HEAD_ON = -1.38;
    return alpha * alpha * (1.0 - alpha) * (MATTE + MATTE_ROUGH * alpha + MATTE_HEAD_ON * n_dot_v);
}

// Returns the strength of the tail that hm_radiance gives a light: the mean alpha squared of the two tiles that it blends.
float hm_tile_tail(float alpha) {
    float tile = min(floor(sqrt(alpha) * HM_ROUGHEST_TILE), HM_ROUGHEST_TILE - 1.0);
    vec2 roughness = vec2(tile, tile + 1.0) / HM_ROUGHEST_TILE, ends = roughness * roughness;
    return alpha * (ends.x + ends.y) - ends.x * ends.y;
}

// Returns the GGX distribution divided by alpha^2 / pi, with a peak that is flat out to a squared angle of `core`.
float hm_flattened_ggx(float alpha_squared, float n_dot_h_squared, float core) {
    float spread = mix(1.0, alpha_squared, n_dot_h_squared);
    return 1.0 / (spread * spread + core * core);
}

// A round lobe has the wrong tail: it reaches below the horizon, and is not stretched. That is visible under small,
// bright lights. So this replaces each key light's contribution to the lookup with its contribution to the true lobe.
// The peak, which shows a light's shape, still comes from the lookup.
vec3 hm_correct_key_lights(hm_Lobe lobe, hm_RoundLobe lookup, float matte, vec3 radiance) {
    const float CORE_RADIUS = 0.23, CORE_ALPHA = 0.35, DUSK = 0.15, LEAST_KEPT = 0.12;
    const float FADE = 0.15; // PREFILTER_FADE in the C code
    const vec3 TILE_SCALE = vec3(0.99, 0.29, 1.63);
    vec3 n = lobe.frame[2];
    float alpha = lobe.alpha.y, n_dot_v = clamp(dot(n, viewDir), 1e-4, 1.0), tail = hm_tile_tail(lookup.alpha);
    float tile_scale = (1.0 - matte) * (1.0 + FADE) * (1.0 + FADE) / (4.0 * HM_PI) * tail *
                       dot(TILE_SCALE, vec3(1.0, lookup.alpha, lookup.alpha * lookup.alpha));
    vec3 axis = hm_normalize(lookup.direction), added = vec3(0.0), removed = vec3(0.0);
    for (int i = 0; i < hm_key_light_limit(); i++) {
        vec4 disc = hm_key_light(i);
        if (disc.w == 0.0)
            break;
        vec3 power = hm_key_light_power(i);
        float core = CORE_RADIUS * disc.w * disc.w + CORE_ALPHA * tail;
        // This is Hammon's approximation of Smith's term, for a disc that sinks below the horizon gradually.
        float n_dot_l = dot(n, disc.xyz), dusk = DUSK * disc.w, height = max(n_dot_l + dusk, 0.0);
        float visible = height / (height * mix(2.0 * n_dot_v, 1.0, alpha) + n_dot_v * (alpha + dusk));
        float half_squared = (n_dot_l + n_dot_v) * (n_dot_l + n_dot_v) / max(2.0 + 2.0 * dot(viewDir, disc.xyz), 1e-6);
        added += power * (visible * hm_flattened_ggx(alpha * alpha, half_squared, core));
        float cosine = max(dot(axis, disc.xyz), 0.0), window = cosine / (cosine + FADE);
        float in_tiles = tile_scale * window * window * hm_flattened_ggx(tail, 0.5 + 0.5 * cosine, core);
        removed += power * (in_tiles + matte / HM_PI * max(n_dot_l, 0.0));
    }
    // The result is a mean, so the lobe is divided by its albedo. The compiler shares this lookup with hm_split_base_energy.
    vec2 shares = hm_brdf_lookup(n_dot_v, sqrt(length(lobe.alpha) / sqrt(2.0))).xy;
    added *= alpha * alpha / (2.0 * HM_PI * (shares.x + shares.y));
    return max(radiance - removed, LEAST_KEPT * radiance) + added;
}

vec3 hm_reflection(hm_Lobe lobe, vec3 f0, vec3 f90) {
    // A pixel covers a range of directions, which blurs the reflection as roughness would.
    vec3 n = lobe.frame[2], mirror = reflect(-viewDir, n), across = dFdx(mirror), down = dFdy(mirror);
    float pixel_blur = min(0.005 * (dot(across, across) + dot(down, down)), 0.01);
    float matte = hm_matte_share(dot(n, viewDir), lobe.alpha.y);
#ifdef HM_LAYER_ANISOTROPY
    // Sum a row of round lobes along the tangent, each wide enough to meet the next.
    const int COUNT = 12;
    float stretch = sqrt(max(lobe.alpha.x * lobe.alpha.x - lobe.alpha.y * lobe.alpha.y, 0.0));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < COUNT; i++) {
        float u = 2.0 * (float(i) + 0.5) / float(COUNT) - 1.0, slope = u * inversesqrt(1.0 - u * u);
        vec3 tilted = normalize(n + lobe.frame[0] * stretch * slope);
        float weight = max(dot(reflect(-viewDir, tilted), n), 0.0) + 1e-3;
        float gap = 0.1 * stretch * (1.0 + slope * slope);
        hm_RoundLobe lookup = hm_round_lobe(tilted, lobe.alpha.y, pixel_blur + gap * gap);
        sum += weight * vec4(hm_radiance(lookup.direction, lookup.alpha), 1.0);
    }
    return mix(sum.rgb / sum.w, hm_irradiance(n), matte);
#else
    hm_RoundLobe lookup = hm_round_lobe(n, lobe.alpha.y, pixel_blur);
    vec3 radiance = mix(hm_radiance(lookup.direction, lookup.alpha), hm_irradiance(n), matte);
    return hm_correct_key_lights(lobe, lookup, matte, radiance);
#endif
}

#endif
