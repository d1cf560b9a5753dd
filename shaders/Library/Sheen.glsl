// Computes the environment as the sheen lobe sees it: the mean radiance, weighted by the lobe. Each method divides by
// its summed weights, which leaves no error where the light is even.
#ifdef HM_LAYER_SHEEN

// Returns the camera's frame, turned from the line of sight to the normal. Unlike a mesh's tangents it has no seams,
// and unlike the plane of incidence it does not spin where the surface faces the eye.
mat3 hm_sheen_frame(vec3 n) {
    vec3 right = hm_normalize(cross(transpose(hm_screen_from_world)[1].xyz, viewDir));
    vec3 tangent = right - (n + viewDir) * dot(n, right) / (1.0 + dot(n, viewDir));
    return mat3(tangent, cross(n, tangent), n);
}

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
    mat3 frame = hm_sheen_frame(n);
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

const int HM_SHEEN_TAPS = 5;
const float HM_SHEEN_TILE = 4.0; // blurred enough to fill the gaps between the taps

// Returns one of a ring of directions above the horizon, and its weight. `v` and the result are in the same frame.
vec4 hm_sheen_tap(int index, vec3 v, float roughness) {
    // A smooth sheen keeps nearer to the horizon, and to the eye's side of it.
    float height = min(0.125 + 0.65 * roughness, 0.5), angle = 2.0 * HM_PI * float(index) / float(HM_SHEEN_TAPS);
    vec2 lean = (0.4 - 0.35 * roughness) * v.xy;
    // A Moebius map of the circle crowds the taps toward `lean`. Each then stands for a length in proportion to `arc`.
    vec2 chord = vec2(cos(angle), sin(angle)) + lean;
    float arc = 1.0 / dot(chord, chord);
    vec3 l = vec3(sqrt(1.0 - height * height) * (lean + chord * arc * (1.0 - dot(lean, lean))), height), h = l + v;
    // Of the lobe's factors, only the distribution varies around a ring.
    return vec4(l, arc * hm_sheen_distribution(h.z * h.z / dot(h, h), hm_sheen_alpha(roughness)) + 1e-20);
}

vec3 hm_sheen_radiance(vec3 n, float n_dot_v, float roughness) {
    mat3 frame = hm_sheen_frame(n);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < HM_SHEEN_TAPS; i++) {
        vec4 tap = hm_sheen_tap(i, viewDir * frame, roughness);
        sum += tap.w * vec4(hm_read_tile(hm_octahedral(frame * tap.xyz), HM_SHEEN_TILE), 1.0);
    }
    return sum.rgb / sum.w;
}

#endif
#endif
