// Reads the atlas of prefiltered octahedral tiles that src/render/environment.c makes.
HM_TEXTURE(0, 1) uniform sampler2D hm_environment;

const float HM_ROUGHEST_TILE = 8.0;
const float HM_IRRADIANCE_TILE = 9.0;

// Returns the position of a world-space direction on a tile, from 0 to 1.
vec2 hm_octahedral(vec3 d) {
    d.xz = mat2(hm_environment_turn, -hm_environment_turn.y, hm_environment_turn.x) * d.xz;
    vec2 p = d.xz / max(abs(d.x) + abs(d.y) + abs(d.z), 1e-20);
    vec2 folded = (1.0 - abs(p.yx)) * vec2(p.x < 0.0 ? -1.0 : 1.0, p.y < 0.0 ? -1.0 : 1.0);
    return 0.5 + 0.5 * (d.y < 0.0 ? folded : p);
}

vec3 hm_read_tile(vec2 point, float tile) {
#ifdef HM_NO_SKY
    return vec3(0.0); // the compiler then removes everything that this would have scaled
#else
    float span = tile < 1.5 ? 512.0 - 256.0 * tile : (tile < 2.5 ? 128.0 : 64.0);
    float row = floor((tile - 3.0) / 4.0);
    vec2 corner = tile < 2.5 ? vec2(1024.0 - 2.0 * span + tile, 0.0)
                             : vec2(513.0, 257.0) + 65.0 * vec2(tile - 3.0 - 4.0 * row, row);
    vec2 uv = (corner + 0.5 + span * point) / vec2(899.0, 513.0);
    return textureLod(hm_environment, uv, 0.0).rgb * hm_environment_intensity;
#endif
}

// The atlas lists the key lights that src/render/key_lights.c has found, unless it is a single colour.
const ivec2 HM_KEY_LIGHTS = ivec2(513, 401);

int hm_key_light_limit() {
#ifdef HM_NO_SKY
    return 0;
#else
    return textureSize(hm_environment, 0).x > 1 ? 4 : 0;
#endif
}

// Returns a key light's direction in world space, with its radius in radians in w. The radius is 0 past the last light.
vec4 hm_key_light(int index) {
    vec4 disc = texelFetch(hm_environment, HM_KEY_LIGHTS + ivec2(2 * index, 0), 0);
    disc.xz = disc.xz * mat2(hm_environment_turn, -hm_environment_turn.y, hm_environment_turn.x);
    return disc * inversesqrt(max(dot(disc.xyz, disc.xyz), 1e-30)); // a host may have scaled the whole atlas
}

// Returns a key light's radiance times its solid angle.
vec3 hm_key_light_power(int index) {
    return texelFetch(hm_environment, HM_KEY_LIGHTS + ivec2(2 * index + 1, 0), 0).rgb * hm_environment_intensity;
}

// Returns the irradiance over pi, which is what a white Lambert surface shows.
vec3 hm_irradiance(vec3 n) {
    return hm_read_tile(hm_octahedral(n), HM_IRRADIANCE_TILE);
}

// Returns the environment's radiance in direction `d`, blurred by a GGX lobe.
vec3 hm_radiance(vec3 d, float alpha) {
    float level = sqrt(min(alpha, 1.0)) * HM_ROUGHEST_TILE;
    float tile = min(floor(level), HM_ROUGHEST_TILE - 1.0);
    vec2 point = hm_octahedral(d);
    // A lobe's width is proportional to alpha, so the two tiles are blended by alpha.
    float blend = (level * level - tile * tile) / (2.0 * tile + 1.0);
    return mix(hm_read_tile(point, tile), hm_read_tile(point, tile + 1.0), blend);
}
