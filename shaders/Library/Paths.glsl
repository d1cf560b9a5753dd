// Traces light paths through the scene at high quality, from one surface to the next.
#ifdef HM_RAYS

struct hm_Path {
    vec3 origin, direction;
    vec3 absorption;     // the absorption of the volume that the path is in
    vec3 weight;         // the throughput: the fraction of the light ahead that reaches the start
    vec3 light;          // the light gathered so far
    float sample_weight; // the true probability of its choices over the probability that they were sampled with
    vec3 sky_direction;  // the direction in which it samples the sky, if it ends here
    float blur;
    float ior_shift;     // the change in IOR that dispersion gives its colour channel
    int walls;
    bool is_on_opaque;   // it has ended on an opaque surface, as the caller asked
};

hm_Path hm_start_path(vec3 origin, vec3 direction, vec3 absorption) {
    return hm_Path(origin, direction, absorption, vec3(1.0), vec3(0.0), 1.0, direction, 0.0, 0.0, 0, false);
}

// Returns the direct light that a wall reflects back along a ray. The wall's roughness is raised, since few rays would
// find sharp highlights.
vec3 hm_wall_lights(hm_Wall wall, vec3 position, vec3 ray, vec3 diffuse, vec3 glossy) {
    mat3 frame = hm_lobe(wall.normal, vec3(0.0), vec2(0.0)).frame;
    vec2 alpha = vec2(max(wall.alpha, 0.1));
    vec3 sum = vec3(0.0), v = -ray * frame;
    for (int i = 0; i < HM_LIGHT_COUNT; i++) {
        vec3 toward, light = hm_light_at(i, position, toward), l = toward * frame;
        vec3 reflected = diffuse / HM_PI + glossy * hm_ggx(hm_normalize(l + v), alpha) * hm_visibility(l, v, alpha);
        sum += l.z > 0.0 ? light * hm_shadow_at(i, position, wall.normal, toward) * reflected * l.z : vec3(0.0);
    }
    return sum;
}

// Adds a wall's diffuse light to a path, and continues the path by reflection or refraction. Diffuse light needs no
// more rays, since it comes from the baked occlusion. `u.z` is rescaled, so that it can also make the next choice.
void hm_scatter(hm_Wall wall, bool is_last, inout vec3 u, inout hm_Path path) {
    vec3 facet = hm_sample_facet(wall.normal, path.direction, wall.alpha, u.xy);
    float ior = max(wall.ior + path.ior_shift, 1.0);
    float ratio = wall.is_volume && !wall.is_front ? 1.0 / ior : ior, cosine = -dot(facet, path.direction);
    float fresnel = hm_dielectric_fresnel(cosine, ratio);
    fresnel *= fresnel < 1.0 ? wall.specular : 1.0;
    vec3 entering = (ratio < 1.0 ? vec3(1.0) : wall.albedo) * (1.0 - fresnel) * (1.0 - wall.metallic);
    vec3 glossy = mix(vec3(fresnel), hm_fresnel(wall.albedo, vec3(1.0), cosine), wall.metallic);
    vec3 through = entering * wall.transmission, diffuse = entering - through;

    vec3 around = hm_wall_radiance(wall.hidden, wall.walls, min(glossy + entering, 1.0));
    vec3 sky = hm_open_sky(vec4(2.0 / 3.0 * wall.normal, 1.0) - wall.hidden);
    path.light += path.weight * (wall.emission + diffuse * mix(sky, around, wall.hidden.w) +
                                 hm_wall_lights(wall, path.origin, path.direction, diffuse, glossy));

    // Faint reflections are sampled more often than their weight, since they may show bright lights. After two bounces
    // few paths remain, so all of them take the likelier branch.
    float share = hm_max3(glossy) / max(hm_max3(glossy) + hm_max3(through), 1e-20);
    float likelihood = path.walls < 2 ? share : step(0.5, share);
    float chance = likelihood > 0.0 && likelihood < 1.0 ? clamp(likelihood, 0.2, 0.8) : likelihood;
    bool reflects = u.z < chance;
    path.sample_weight *= reflects ? likelihood / chance : (1.0 - likelihood) / (1.0 - chance);
    path.weight *= reflects ? glossy / share : through / (1.0 - share);
    u = vec3(hm_next_point(u.xy), min(reflects ? u.z / chance : (u.z - chance) / (1.0 - chance), 0.999999));

    vec3 ray = path.direction, side = reflects ? wall.face : -wall.face;
    path.direction = reflects ? reflect(ray, facet) : wall.is_volume ? refract(ray, facet, 1.0 / ratio) : ray;
    path.direction = hm_normalize(path.direction - 2.0 * min(dot(path.direction, side) - 1e-3, 0.0) * side);
    path.origin += side * hm_ray_scene.offset;
    if (!reflects && wall.is_volume)
        path.absorption = wall.is_front ? wall.absorption : vec3(0.0);
    // The sky is sampled blurred, so that a rough reflection has no noise.
    bool is_opaque = wall.transmission == 0.0;
    path.sky_direction = is_opaque ? mix(reflect(ray, wall.normal), wall.normal, wall.alpha) : path.direction;
    float refracted = HM_TAIL_BLUR * distance(facet, wall.normal) + 0.001 * float(path.walls);
    path.blur = reflects ? length(vec2(path.blur, wall.alpha)) : path.blur + refracted;
    if (is_opaque && is_last) {
        float hidden = hm_hidden_share(wall.hidden, wall.normal, -ray, wall.alpha);
        path.light += path.weight * hidden * around;
        path.weight *= 1.0 - hidden;
    }
}

// Traces a path until it leaves the scene, becomes faint, or has hit `max_hits` walls.
void hm_trace_path(Surface own, int max_hits, bool stops_on_opaque, vec3 u, inout hm_Path path) {
    for (bool is_last = false; !is_last; path.walls++) {
        hm_Hit hit = hm_trace(path.origin, path.direction, 1e30);
        if (hit.triangle < 0)
            break;
        hm_Wall wall = hm_read_wall(hit, path.direction, own);
        path.origin += path.direction * hit.distance;
        path.weight *= exp(-path.absorption * hit.distance);
        path.is_on_opaque = stops_on_opaque && wall.transmission == 0.0;
        float reflects = wall.transmission > 0.0 ? 1.0 : wall.metallic;
        is_last = path.is_on_opaque || path.walls + 1 == max_hits || reflects * hm_max3(path.weight) < 0.1;
        if (!path.is_on_opaque)
            hm_scatter(wall, is_last, u, path);
    }
}

// Returns the offset from the surface at which this fragment's rays start. A pixel's centre may lie beyond its
// triangle's edge, and so slightly off the mesh.
vec3 hm_ray_offset() {
    return normal * (hm_ray_scene.offset + 0.1 * length(fwidth(v_position)));
}

#endif
