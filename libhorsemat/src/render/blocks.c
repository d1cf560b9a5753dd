#include "render/blocks.h"

static void pack_light(hm_light light, light_block *block) {
    glm_vec3_scale(light.direction, -1 / glm_vec3_norm(light.direction), block->toward);
    glm_vec3_scale(light.color, light.intensity, block->color);
}

void blocks_pack_frame(const frame *frame, frame_block *block) {
    *block = (frame_block){.time = frame->time, .light_count = (int32_t)frame->light_count};
    vec3 nothing[2] = {{0}};
    camera camera = frame->camera;
    camera_clip_from_world(camera, (float)frame->target.width / (float)frame->target.height,
                           frame->scene->items.count ? frame->scene->bounds : nothing,
                           block->clip_from_world);
    glm_vec3_copy(camera.position, block->camera_position);
    block->lights[0].toward[1] = 1; /* with no lamp, lightDir points up */
    for (size_t i = 0; i < frame->light_count; i++)
        pack_light(frame->lights[i], &block->lights[i]);
}

/* The cofactors are the inverse transpose up to scale, and exist even for a flattened object. */
void blocks_pack_object(mat4 transform, object_block *block) {
    *block = (object_block){0};
    glm_mat4_copy(transform, block->world_from_object);
    float largest = FLT_MIN;
    for (size_t i = 0; i < 3; i++) {
        glm_vec3_cross(transform[(i + 1) % 3], transform[(i + 2) % 3], block->normal_matrix[i]);
        largest = fmaxf(largest, glm_vec3_norm(block->normal_matrix[i]));
    }
    float sign = glm_vec3_dot(transform[0], block->normal_matrix[0]) < 0 ? -1 : 1;
    for (size_t i = 0; i < 3; i++)
        glm_vec3_scale(block->normal_matrix[i], sign / largest, block->normal_matrix[i]);
    block->normal_matrix[0][3] = sign;
}
