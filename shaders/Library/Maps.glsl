// Applies a texture's options, which src/material/pack.c packs. The order is decode, channel, invert, factor.
//   u: the first row of the UV transform, then the UV set
//   v: its second row, then 1 to invert

vec2 hm_uv_set(vec4 u) {
    return u.w > 0.5 ? v_uv1 : v_uv;
}

vec2 hm_transform_uv(vec4 u, vec4 v, vec2 uv) {
    return vec2(dot(u.xyz, vec3(uv, 1.0)), dot(v.xyz, vec3(uv, 1.0)));
}

vec4 hm_fetch(sampler2D map, vec4 u, vec4 v, vec2 uv) {
    return texture(map, hm_transform_uv(u, v, uv));
}

vec4 hm_fetch(sampler2DArray map, vec4 u, vec4 v, vec2 uv, float layer) {
    return texture(map, vec3(hm_transform_uv(u, v, uv), layer));
}

// Reads one channel of a texel. `channel` is 1 for the chosen channel, and 0 for the rest.
float hm_as_number(vec4 texel, vec4 v, vec4 channel) {
    float value = dot(texel, channel);
    return v.w > 0.5 ? 1.0 - value : value;
}

// Reads a texel as a colour, which is a grey if a channel is chosen. Inverting leaves alpha alone.
vec4 hm_as_color(vec4 texel, vec4 v, vec4 channel) {
    vec4 color = channel == vec4(0.0) ? texel : vec4(vec3(dot(texel, channel)), 1.0);
    return v.w > 0.5 ? vec4(1.0 - color.rgb, color.a) : color;
}

// Reads a texel as a normal. `turn` is a 2 x 2 matrix that combines the factor, the green convention and the UV
// transform's rotation. Two-channel formats, such as BC5, have a blue of 0, and their Z is computed from X and Y.
vec3 hm_as_normal(vec4 texel, vec4 v, vec4 turn) {
    vec3 n = 2.0 * (v.w > 0.5 ? 1.0 - texel.xyz : texel.xyz) - 1.0;
    n.z = texel.z == 0.0 ? sqrt(max(1.0 - dot(n.xy, n.xy), 0.0)) : n.z;
    return hm_normalize(vec3(mat2(turn.xy, turn.zw) * n.xy, max(n.z, 1e-3)));
}
