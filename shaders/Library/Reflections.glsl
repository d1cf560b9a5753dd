// Computes the environment as a GGX lobe sees it: the mean radiance, weighted by the lobe.
#ifdef HM_TRUE_LOBE

#ifdef HM_LAYER_TRANSMISSION
const int HM_LOBE_STRIDE = 4; // glass reflects little, and spends its samples on what shows through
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

// Integrates the lobe over the environment. Half the samples follow the lobe and half the light, joined by the
// balance heuristic. Dividing by the summed weights leaves no noise where the light is even.
vec3 hm_reflection(hm_Lobe lobe, vec3 f0, vec3 f90) {
    // Each of a pixel's four parts takes its own quarter of the samples. A mirror needs few, as does a lobe that is black.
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

vec3 hm_blurred_reflection(vec3 n, float alpha, float pixel_blur) {
    // A rough lobe leans from the mirror direction toward the normal.
    float gloss = 1.0 - alpha, lean = gloss * (sqrt(gloss) + alpha);
    vec3 dominant = mix(n, reflect(-viewDir, n), lean * sqrt(lean));
    // The tiles hold the lobe as seen head-on. Seen at a slant, it narrows across the plane of incidence.
    alpha *= mix(pow(max(dot(n, viewDir), 0.15), 0.75), 1.0, alpha);
    return hm_radiance(dominant, sqrt(alpha * alpha + pixel_blur));
}

vec3 hm_reflection(hm_Lobe lobe, vec3 f0, vec3 f90) {
    // A pixel sees a spread of directions, which blurs the reflection as roughness would.
    vec3 n = lobe.frame[2], mirror = reflect(-viewDir, n), across = dFdx(mirror), down = dFdy(mirror);
    float pixel_blur = min(0.005 * (dot(across, across) + dot(down, down)), 0.01);
#ifdef HM_LAYER_ANISOTROPY
    // A row of round lobes along the tangent, each wide enough to meet the next.
    const int COUNT = 12;
    float stretch = sqrt(max(lobe.alpha.x * lobe.alpha.x - lobe.alpha.y * lobe.alpha.y, 0.0));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < COUNT; i++) {
        float u = 2.0 * (float(i) + 0.5) / float(COUNT) - 1.0, slope = u * inversesqrt(1.0 - u * u);
        vec3 tilted = normalize(n + lobe.frame[0] * stretch * slope);
        float weight = max(dot(reflect(-viewDir, tilted), n), 0.0) + 1e-3;
        float gap = 0.1 * stretch * (1.0 + slope * slope);
        sum += weight * vec4(hm_blurred_reflection(tilted, lobe.alpha.y, pixel_blur + gap * gap), 1.0);
    }
    return sum.rgb / sum.w;
#else
    return hm_blurred_reflection(n, lobe.alpha.y, pixel_blur);
#endif
}

#endif
