// What every stage knows of the frame and the object. src/shader/interface.h has the same layout in C.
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

// World-space unit vectors that point away from the surface, and the first light's colour times its intensity.
vec3 normal;
vec3 viewDir;
vec3 lightDir;
vec3 lightColor;

void hm_set_givens() {
    normal = hm_normalize(v_normal);
    viewDir = hm_normalize(hm_camera_position - v_position);
    lightDir = hm_lights[0].toward.xyz;
    lightColor = hm_lights[0].color.rgb;
}

vec4 hm_project() {
    return hm_clip_from_world * vec4(v_position, 1.0);
}
