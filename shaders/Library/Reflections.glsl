// Computes the environment as a GGX lobe sees it: the mean radiance, weighted by the lobe.
#ifdef HM_TRUE_LOBE

// Each of a pixel's four parts takes its own quarter of the samples.
const int HM_LOBE_SAMPLES = 64;

// Returns one of the directions sampled in proportion to the environment's brightness, which src/render/environment.c
// lists in the atlas. w is the brightness of the whole sphere.
vec4 hm_bright_direction(int index) {
    vec4 found = texelFetch(hm_environment, ivec2(513 + index, 400), 0);
    found.xz = found.xz * mat2(hm_environment_turn, -hm_environment_turn.y, hm_environment_turn.x);
    return found;
}

// Samples a visible normal, by the spherical-cap method of Dupuy and Benyoub.
vec3 hm_sample_visible_normal(vec3 v, vec2 alpha, vec2 u) {
    vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
    float z = u.y * (1.0 + stretched.z) - stretched.z, ring = sqrt(max(1.0 - z * z, 0.0));
    vec3 h = stretched + vec3(ring * cos(2.0 * HM_PI * u.x), ring * sin(2.0 * HM_PI * u.x), z);
    return hm_normalize(vec3(h.xy * alpha, h.z));
}

// Integrates the lobe over the environment. Half the samples follow the lobe and half the light, joined by the
// balance heuristic. Dividing by the summed weights leaves no noise where the light is even.
vec3 hm_reflection(hm_Lobe lobe, vec3 f0, vec3 f90) {
    vec2 alpha = max(lobe.alpha, 1e-3);
    vec3 v = viewDir * lobe.frame, light = vec3(0.0), weights = vec3(0.0);
    float masking = 0.5 / (v.z + length(vec3(v.xy * alpha, v.z)));
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int part = pixel.x % 2 + 2 * (pixel.y % 2);
    vec2 jitter = fract(vec2(pixel / 2) * mat2(0.7548777, 0.5698403, 0.2469796, 0.4450419));
    for (int i = 0; i < 2 * HM_LOBE_SAMPLES; i++) {
        int index = 4 * (i / 2) + part;
        vec4 bright = hm_bright_direction(index);
        vec2 u = vec2(fract(0.618034 * float(index) + jitter.x), (float(index) + jitter.y) / float(4 * HM_LOBE_SAMPLES));
        vec3 l = i % 2 == 0 ? reflect(-v, hm_sample_visible_normal(v, alpha, u)) : bright.xyz * lobe.frame;
        vec3 h = hm_normalize(l + v), radiance = hm_read_tile(hm_octahedral(lobe.frame * l), 0.0);
        float d = hm_ggx(h, alpha);
        float density = d * masking + dot(radiance, vec3(1.0)) / max(bright.w * hm_environment_intensity, 1e-30);
        float share = l.z > 0.0 ? d * hm_visibility(l, v, alpha) * l.z / density : 0.0;
        vec3 weight = share * (hm_fresnel(f0, f90, dot(v, h)) + 1e-6);
        light += weight * radiance;
        weights += weight;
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
