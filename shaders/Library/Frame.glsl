// Defines the frame's and the object's uniforms, which every stage has. src/shader/interface.h has the same layout in
// C.
const float HM_PI = 3.14159265358979;

struct hm_Light {
    vec4 position;    // for a directional light, w is 0 and xyz is the direction toward it
    vec4 color;       // multiplied by the intensity; w is 1 / range, or 0
    vec4 axis;        // a spot's axis, pointing back at it and scaled by the cone's slope; w is the cone's offset
    vec4 attenuation; // constant, linear, quadratic; w is a shadow texel's size, at distance 1 from a spot
    vec4 shadow_tile; // the tile's corners in the shadow map; all 0 for a light that casts no shadow
    mat4 shadow_from_world;
};

HM_BLOCK(0) uniform hm_Frame {
    mat4 hm_clip_from_world;
    mat4 hm_screen_from_world; // always the camera's, even when the matrix above is a light's or a band's
    vec3 hm_camera_position;
    float time;
    vec2 hm_environment_turn; // the cosine and sine of the environment's rotation about +Y
    float hm_environment_intensity;
    int hm_light_count;
    vec4 hm_backdrop[2]; // the background's two colours; alpha is 0 for no background, and 0.5 if only glass shows it
    vec2 hm_backdrop_squares; // the number of checker squares across and down the image
    float hm_exposure_scale; // for a stage that tone maps by itself
    hm_Light hm_lights[HM_MAX_LIGHTS];
#ifdef HM_BAKE // see src/shader/bake.h
    ivec3 hm_bake_components;
    int hm_bake_output;
    vec4 hm_bake_view, hm_bake_light, hm_bake_light_color;
    vec4 hm_bake_reference[HM_BAKE_FIELD_COUNT];
#endif
};

#if defined(HM_BATCHED) && defined(HM_VERTEX)
// In a batch, the same members are instance attributes, and hm_row is the offset of the material's row in the table.
layout(location = 6) in mat4 hm_world_from_object;
layout(location = 10) in mat3x4 hm_normal_matrix;
HM_LOCATION(15) flat out int hm_row;
#elif defined(HM_BATCHED)
HM_LOCATION(15) flat in int hm_row;
#else
HM_BLOCK(2) uniform hm_Object {
    mat4 hm_world_from_object;
    mat3x4 hm_normal_matrix; // [0].w is -1 if the transform mirrors, else 1
};
#endif

#if defined(HM_NO_LIGHT)
#define HM_LIGHT_COUNT 0
#elif defined(HM_ONE_LIGHT)
#define HM_LIGHT_COUNT 1
#else
#define HM_LIGHT_COUNT hm_light_count
#endif

// Normalises a vector. A zero vector stays zero, where normalize() would give NaN.
vec3 hm_normalize(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

float hm_max3(vec3 v) {
    return max(max(v.x, v.y), v.z);
}

// Returns a light's irradiance on a surface that faces it, and sets `toward` to the direction of the light.
vec3 hm_light_at(int index, vec3 point, out vec3 toward) {
    vec4 position = hm_lights[index].position, color = hm_lights[index].color, axis = hm_lights[index].axis;
    vec3 offset = position.xyz - point * position.w;
    float squared = max(dot(offset, offset), 1e-12), reach = sqrt(squared);
    vec3 direction = offset / reach;
    toward = direction; // reading `toward` would make it inout in HLSL, and so read before it is set
    float beyond = squared * color.w * color.w;
    float window = clamp(1.0 - beyond * beyond, 0.0, 1.0);
    float cone = clamp(dot(axis.xyz, direction) + axis.w, 0.0, 1.0);
    return color.rgb * (window * cone * cone / dot(hm_lights[index].attenuation.xyz, vec3(1.0, reach, squared)));
}

// The first three are world-space unit vectors that point away from the surface. lightDir and lightColor describe the
// first light.
vec3 normal;
vec3 viewDir;
vec3 lightDir;
vec3 lightColor;

void hm_set_builtins() {
    normal = hm_normalize(v_normal);
    viewDir = hm_normalize(hm_camera_position - v_position);
    lightColor = hm_light_at(0, v_position, lightDir);
}

#ifdef HM_BAKE
// While baking, hm_clip_from_world maps UVs to the tile that is being drawn.
vec4 hm_project_uv(vec2 uv) {
    return hm_clip_from_world * vec4(uv, 0.0, 1.0);
}

vec4 hm_project() {
    return hm_project_uv(v_uv);
}
#else
vec4 hm_project() {
    return hm_clip_from_world * vec4(v_position, 1.0);
}
#endif

#if defined(HM_FRAGMENT) && defined(HM_LAYER_HEIGHT)
// Parallax shifts the UVs for all the code that follows.
vec2 hm_uv_shift = vec2(0.0);
#define v_uv (v_uv + hm_uv_shift)
#endif
