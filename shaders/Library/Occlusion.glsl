// Estimates a mesh's self-occlusion and interreflection from the data that src/trace/occlusion.c has baked into its
// vertices. Here and in the ray tracing files, a "wall" is any surface that occludes the sky.

// Holds a colour for each lobe, such as the mean radiance that arrives under it.
struct hm_Incoming {
    vec3 diffuse, glossy, coat;
};

#if defined(HM_OCCLUSION) || defined(HM_RAYS)

// Returns the mean radiance of the part of the sky that a surface sees. `open.w` is that part's fraction of the cosine
// lobe. `open.xyz` is its first moment, whose length relative to w grows as the part gets narrower.
vec3 hm_open_sky(vec4 open) {
    const float NARROW_TILE = 4.0;
    vec2 point = hm_octahedral(open.xyz);
    float focus = clamp(4.0 * (length(open.xyz) / max(open.w, 1e-4) - 2.0 / 3.0), 0.0, 1.0);
    return mix(hm_read_tile(point, HM_IRRADIANCE_TILE), hm_read_tile(point, NARROW_TILE), focus);
}

// Returns the mean radiance of the walls that hide the rest of the sky. They reflect `albedo` of the sky that they see,
// and of each other. That is a geometric series, which sums to the sky's own radiance for white walls.
vec3 hm_wall_radiance(vec4 hidden, vec4 walls, vec3 albedo) {
    float open = clamp(walls.w / max(hidden.w, 1e-4), 1e-3, 1.0);
    return albedo * open * hm_open_sky(walls) / (1.0 - albedo * (1.0 - open));
}

// Returns the fraction of a GGX lobe that walls hide. It fits a linear function of direction to the hidden part of the
// cosine lobe, whose variance is 1/4 across the normal and 1/18 along it, and sharpens the result for a narrow lobe.
float hm_hidden_share(vec4 hidden, vec3 n, vec3 view, float alpha) {
    vec3 offset = (reflect(-view, n) - 2.0 / 3.0 * n) * (1.0 - alpha) * (1.0 - alpha);
    vec3 covariance = hidden.xyz - 2.0 / 3.0 * hidden.w * n;
    float share = clamp(hidden.w + 4.0 * dot(covariance, offset) + 14.0 * dot(covariance, n) * dot(offset, n), 0.0, 1.0);
    return mix(smoothstep(0.0, 1.0, share), share, alpha);
}

#endif

#if defined(HM_OCCLUSION) && !defined(HM_GBUFFER)
HM_LOCATION(13) in vec4 hm_hidden;
HM_LOCATION(14) in vec4 hm_walls;
#endif

#if defined(HM_OCCLUSION) && !defined(HM_RAYS)

// Estimates the fraction of uniform light that a surface reflects, averaged over all viewing angles.
vec3 hm_mean_albedo(Surface s) {
    return mix(min(s.albedo, 1.0), vec3(1.0), mix(0.08 * s.specular, 0.05, s.metallic));
}

// Applies the occlusion that was baked for the front of the surface to `light`, and returns the visible fraction of the
// sky.
float hm_occlude(Surface s, hm_Lobe base, hm_Lobe coat, hm_Incoming shares, inout hm_Incoming light) {
    vec4 hidden = hm_hidden * max(hm_facing(), 0.0);
    vec3 walls = hm_wall_radiance(hidden, hm_walls, hm_mean_albedo(s));
    light.diffuse = mix(hm_open_sky(vec4(2.0 / 3.0 * base.frame[2], 1.0) - hidden), walls, hidden.w);
    light.glossy = mix(light.glossy, walls, hm_hidden_share(hidden, normal, viewDir, base.alpha.y));
    light.coat = mix(light.coat, walls, hm_hidden_share(hidden, normal, viewDir, coat.alpha.y));
    return 1.0 - hidden.w;
}

#endif
