// Computes how much of a light reaches a point.
#ifdef HM_SHADOWS

HM_TEXTURE(0, 3) uniform sampler2DShadow hm_shadow_map;

float hm_shadow_at(int index, vec3 place, vec3 n, vec3 toward) {
    vec4 tile = hm_lights[index].shadow_tile, position = hm_lights[index].position;
    if (tile.z == 0.0)
        return 1.0;
    // Offsetting the point along its normal prevents shadow acne and, unlike a depth bias, does not detach a shadow
    // from its caster. The offset clears the filter's radius, and is almost zero under a light overhead.
    float texel = hm_lights[index].attenuation.w * length(position.xyz - place * position.w);
    mat4 shadow_from_world = hm_lights[index].shadow_from_world;
    float sine = length(cross(n, normalize(transpose(shadow_from_world)[2].xyz))); // of the angle to the map's axis
    vec3 lifted = place + n * sign(dot(n, toward)) * texel * (0.3 + 2.9 * sine);
    vec4 point = shadow_from_world * vec4(lifted, 1.0);
    point.xyz /= max(point.w, 1e-20);
    vec2 pitch = 1.0 / vec2(textureSize(hm_shadow_map, 0));
    float lit = 0.0;
    for (int i = 0; i < 9; i++) {
        vec2 uv = clamp(point.xy + pitch * vec2(i % 3 - 1, i / 3 - 1), tile.xy, tile.zw);
        lit += textureLod(hm_shadow_map, vec3(uv, min(point.z, 1.0)), 0.0);
    }
    return lit / 9.0;
}

#else

float hm_shadow_at(int index, vec3 place, vec3 n, vec3 toward) {
    return 1.0;
}

#endif

float hm_shadow(int index, vec3 toward) {
    return hm_shadow_at(index, v_position, normal, toward);
}
