layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_tangent;
layout(location = 3) in vec2 a_uv;
layout(location = 4) in vec2 a_uv1;
layout(location = 5) in vec4 a_color;

#ifdef HM_OCCLUSION
layout(location = 13) in vec4 hm_given_hidden;
layout(location = 14) in vec4 hm_given_walls;
HM_LOCATION(13) out vec4 hm_hidden;
HM_LOCATION(14) out vec4 hm_walls;

vec4 hm_transform_moment(vec4 moment) {
    return vec4(hm_normalize(mat3(hm_world_from_object) * moment.xyz) * length(moment.xyz), moment.w);
}
#endif

void hm_transform_vertex() {
    v_position = (hm_world_from_object * vec4(a_position, 1.0)).xyz;
    v_normal = hm_normalize(mat3(hm_normal_matrix) * a_normal);
    v_tangent = vec4(hm_normalize(mat3(hm_world_from_object) * a_tangent.xyz), a_tangent.w * hm_normal_matrix[0].w);
    v_uv = a_uv;
    v_uv1 = a_uv1;
    v_color = a_color;
#ifdef HM_OCCLUSION
    hm_hidden = hm_transform_moment(hm_given_hidden);
    hm_walls = hm_transform_moment(hm_given_walls);
#endif
#ifdef HM_BATCHED
    hm_row = int(hm_normal_matrix[1].w);
#endif
    gl_Position = hm_project();
    hm_set_builtins();
}
