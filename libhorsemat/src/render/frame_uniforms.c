#include "render/frame_uniforms.h"

void frame_uniforms_pack_background(const frame *frame, hm_background background, float colors[2][4]) {
    static const float CHECKER[2] = {0.6038f, 0.3185f}; /* sRGB 204 and 153 */
    for (size_t i = 0; i < 2; i++) {
        if (background == HM_BACKGROUND_CHECKER)
            glm_vec4((vec3){CHECKER[i], CHECKER[i], CHECKER[i]}, 1, colors[i]);
        else if (background == HM_BACKGROUND_COLOR)
            glm_vec4((float *)frame->background_color, 1, colors[i]);
        else
            glm_vec4_zero(colors[i]);
    }
}

float frame_exposure_scale(const frame *frame) {
    return frame_is_lit(frame) ? exp2f(frame->exposure) : 1;
}

float frame_checker_side(const frame *frame) {
    uint32_t side = MIN(frame->target.width, frame->target.height) / 16;
    return (float)MAX(side, 1);
}

/* Packs the backdrop that shows through glass. Glass with nothing behind it does not look like glass, so the
   studio has a chequered card that is visible only through it. */
static void pack_backdrop(const frame *frame, frame_block *block) {
    bool has_card = frame->is_studio && frame->background == HM_BACKGROUND_TRANSPARENT;
    frame_uniforms_pack_background(frame, has_card ? HM_BACKGROUND_CHECKER : frame->background,
                                   block->backdrop);
    if (has_card) {
        glm_vec4_copy((vec4){0.34f, 0.34f, 0.34f, 0.5f}, block->backdrop[0]);
        glm_vec4_copy((vec4){0.12f, 0.12f, 0.12f, 0.5f}, block->backdrop[1]);
    }
    float side = frame_checker_side(frame) * (has_card ? 1.5f : 1);
    block->backdrop_squares[0] = (float)frame->target.width / side;
    block->backdrop_squares[1] = (float)frame->target.height / side;
}

void frame_uniforms_pack(const frame *frame, frame_block *block) {
    *block = (frame_block){
        .time = frame->time,
        .exposure_scale = frame_exposure_scale(frame),
        .environment_turn = {cosf(frame->environment_rotation), sinf(frame->environment_rotation)},
        .environment_intensity = frame->environment_intensity};
    vec3 nothing[2] = {{0}};
    vec3 *bounds = glm_aabb_isvalid(frame->scene->bounds) ? frame->scene->bounds : nothing;
    camera_clip_from_world(frame->camera, (float)frame->target.width / (float)frame->target.height, bounds,
                           block->screen_from_world);
    if (frame->has_projection)
        glm_mat4_copy((vec4 *)frame->clip_from_world, block->screen_from_world);
    camera_eye(frame->camera, bounds, block->camera_position);
    pack_backdrop(frame, block);
}
