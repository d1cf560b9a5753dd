// Traces rays to find the occlusion and indirect light at this point, at high quality.
//
// The rays estimate only the unoccluded fraction of the sky's light under each lobe, and the light that walls add. The
// sky's light itself is computed without them, so an unoccluded point has no noise.
#ifdef HM_RAYS

#ifdef HM_LAYER_TRANSMISSION
const int HM_LOBE_RAYS = 2, HM_LIGHT_RAYS = 1;
#else
const int HM_LOBE_RAYS = 7, HM_LIGHT_RAYS = 8;
#endif

// Holds sums over the rays, with a column for each of the diffuse, glossy and coat lobes.
struct hm_RaySums {
    mat3 sky, open_sky, walls;
    vec3 weights;
    float open; // the unoccluded part of the diffuse lobe's weight
};

// Samples a direction from one of the three lobes, which are chosen with these probabilities.
vec3 hm_sample_lobes(hm_Lobe base, hm_Lobe coat, vec3 chances, vec3 u) {
    int lobe = u.y < chances.x ? 0 : u.y < chances.x + chances.y || chances.z == 0.0 ? 1 : 2;
    u.y = clamp((u.y - vec3(0.0, chances.x, chances.x + chances.y)[lobe]) / max(chances[lobe], 1e-9), 0.0, 1.0);
    if (lobe == 0)
        return base.frame * vec3(sqrt(u.y) * vec2(cos(2.0 * HM_PI * u.x), sin(2.0 * HM_PI * u.x)), sqrt(1.0 - u.y));
    mat3 frame = lobe == 1 ? base.frame : coat.frame;
    vec3 v = viewDir * frame;
    return frame * reflect(-v, hm_sample_visible_normal(v, max(lobe == 1 ? base.alpha : coat.alpha, 1e-3), u.xy));
}

// Returns a GGX lobe's value in a direction, and the probability density of sampling that direction.
vec2 hm_evaluate_lobe(hm_Lobe lobe, vec3 direction) {
    vec2 alpha = max(lobe.alpha, 1e-3);
    vec3 l = direction * lobe.frame, v = viewDir * lobe.frame;
    float value = hm_ggx(hm_normalize(l + v), alpha) * hm_visibility(l, v, alpha) * l.z;
    return vec2(l.z > 0.0 ? value : 0.0, hm_reflection_density(l, v, alpha));
}

// Returns whether baking found that nothing hides this point, so that it needs no rays.
bool hm_is_unoccluded() {
#ifdef HM_OCCLUSION
    return hm_ray_scene.is_fully_baked && hm_facing() > 0.0 && hm_hidden.w < 1e-3;
#else
    return false;
#endif
}

// In a crease, a pixel's centre may lie behind the other wall, where rays would find the sky. This moves such a point
// along the line of sight until it is in front.
vec3 hm_leave_crease(vec3 point, float pixel_size) {
    float back = 2.0 * pixel_size, reach = back + 0.05 * pixel_size;
    hm_Hit hit = hm_trace(point + viewDir * back, -viewDir, reach);
    bool is_behind = hit.triangle >= 0 && hit.is_front == (hm_facing() > 0.0);
    return is_behind ? point + viewDir * (reach - hit.distance) : point;
}

// Applies ray-traced occlusion to `light`, and returns the visible fraction of the sky. Rays are drawn from the lobes
// and from the environment, and combined by the balance heuristic.
float hm_occlude(Surface s, hm_Lobe base, hm_Lobe coat, hm_Incoming shares, inout hm_Incoming light) {
    vec3 chances = sqrt(vec3(hm_max3(shares.diffuse), hm_max3(shares.glossy), hm_max3(shares.coat)));
    chances /= max(chances.x + chances.y + chances.z, 1e-20);
    hm_RaySums sums = hm_RaySums(mat3(0.0), mat3(0.0), mat3(0.0), vec3(0.0), 0.0);
#ifdef HM_TRUE_LOBE
    const int COUNT = HM_LOBE_RAYS + HM_LIGHT_RAYS;
#else
    const int COUNT = HM_LOBE_RAYS;
#endif
    vec3 origin = v_position + hm_ray_offset();
    float pixel_size = length(fwidth(v_position));
    int count = hm_is_unoccluded() ? 0 : COUNT;
    if (count > 0)
        origin = hm_leave_crease(origin, pixel_size);
    for (int i = 0; i < count; i++) {
        vec3 u = i < HM_LOBE_RAYS ? hm_sample_point(i, HM_LOBE_RAYS) : hm_sample_point(i - HM_LOBE_RAYS, HM_LIGHT_RAYS);
        vec3 direction = hm_sample_lobes(base, coat, chances, u);
#ifdef HM_TRUE_LOBE
        vec4 bright = hm_bright_direction(min(int(u.y * float(HM_BRIGHT_COUNT)), HM_BRIGHT_COUNT - 1));
        direction = i < HM_LOBE_RAYS ? direction : bright.xyz;
#endif
        vec3 sky = hm_read_tile(hm_octahedral(direction), 0.0);
        vec2 diffuse = vec2(max(dot(base.frame[2], direction), 0.0) / HM_PI);
        mat3x2 lobes = mat3x2(diffuse, hm_evaluate_lobe(base, direction), hm_evaluate_lobe(coat, direction));
        float density = float(HM_LOBE_RAYS) * (lobes * chances).y;
#ifdef HM_TRUE_LOBE
        density += float(HM_LIGHT_RAYS) * hm_bright_density(sky, bright.w);
#endif
        vec3 weights = vec3(lobes[0].x, lobes[1].x, lobes[2].x) / max(density, 1e-20);
        // A normal map may send a ray into the surface. That ray gets no weight.
        weights *= step(0.02, dot(normal, direction));

        hm_Path path = hm_start_path(origin, direction, vec3(0.0));
        if (hm_max3(weights) > 0.0)
            hm_trace_path(s, i < HM_LOBE_RAYS ? 3 : 1, false, vec3(hm_next_point(u.xy), u.z), path);
        float open = path.walls == 0 ? 1.0 : 0.0;
        vec3 wall = path.light + path.weight * hm_radiance(path.sky_direction, length(vec2(path.blur, 0.3 * base.alpha.y)));
        sums.sky += outerProduct(sky, weights);
        sums.open_sky += outerProduct(sky * open, weights);
        sums.walls += outerProduct(wall * (1.0 - open), weights * path.sample_weight);
        sums.weights += weights * path.sample_weight;
        sums.open += weights.x * open;
    }
    vec3 lobes[3] = vec3[](light.diffuse, light.glossy, light.coat);
    for (int i = 0; i < 3; i++)
        lobes[i] = lobes[i] * (sums.open_sky[i] + 1e-20) / (sums.sky[i] + 1e-20) + sums.walls[i] / max(sums.weights[i], 1e-20);
    light = hm_Incoming(lobes[0], lobes[1], lobes[2]);
    return (sums.open + 1e-20) / (sums.weights.x + 1e-20);
}

#endif
