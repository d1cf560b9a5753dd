// What every stage knows of the frame and the object. src/render/blocks.h has the same layout in C.
const float HM_PI = 3.14159265358979;

struct hm_Light {
    vec4 toward;
    vec4 color; // times intensity
};

HM_BLOCK(0) uniform hm_Frame {
    mat4 hm_clip_from_world;
    vec3 hm_camera_position;
    float time;
    int hm_light_count;
    hm_Light hm_lights[HM_MAX_LIGHTS];
};

HM_BLOCK(2) uniform hm_Object {
    mat4 hm_world_from_object;
    mat3x4 hm_normal_matrix; // [0].w is -1 if the transform mirrors, else 1
};

// A zero vector stays zero, where normalize() would give NaN.
vec3 hm_normalize(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-30));
}
