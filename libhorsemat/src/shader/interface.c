#include "shader/interface.h"

const char *interface_block_name(bind_set set) {
    static const char *const NAMES[SET_COUNT] = {"hm_Frame", "hm_Material", "hm_Object"};
    return NAMES[set];
}

const char *interface_frame_texture_name(frame_texture texture) {
    static const char *const NAMES[FRAME_TEXTURE_COUNT] = {"hm_environment", "hm_brdf_table", "hm_shadow_map",
                                                           "hm_scene_color"};
    return NAMES[texture];
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MEMBER(block, prefix, member, type) \
    { prefix #member, type, offsetof(block, member), sizeof((block *)0)->member }
/* NOLINTEND(bugprone-macro-parentheses) */

const block_member *interface_members(bind_set set) {
    static const block_member FRAME[] = {
        MEMBER(frame_block, "hm_", clip_from_world, "mat4"),
        MEMBER(frame_block, "hm_", screen_from_world, "mat4"),
        MEMBER(frame_block, "hm_", camera_position, "vec3"),
        MEMBER(frame_block, "", time, "float"),
        MEMBER(frame_block, "hm_", environment_turn, "vec2"),
        MEMBER(frame_block, "hm_", environment_intensity, "float"),
        MEMBER(frame_block, "hm_", light_count, "int"),
        MEMBER(frame_block, "hm_", backdrop, "vec4[]"),
        MEMBER(frame_block, "hm_", backdrop_squares, "vec2"),
        MEMBER(frame_block, "hm_", exposure_scale, "float"),
        MEMBER(frame_block, "hm_", lights, "hm_Light[]"),
        {0},
    };
    static const block_member OBJECT[] = {
        MEMBER(object_block, "hm_", world_from_object, "mat4"),
        MEMBER(object_block, "hm_", normal_matrix, "mat3x4"),
        {0},
    };
    return set == SET_FRAME ? FRAME : OBJECT;
}
