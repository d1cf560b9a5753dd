#include "render/lights.h"

enum { MIN_TILE_SIDE = 1024, MAX_MAP_SIDE = 4096, TILE_MARGIN = 4 };

/* The widest half angle of a spot light's shadow, in radians. A perspective projection cannot cover a
   hemisphere. */
#define MAX_SHADOW_ANGLE 1.4f

static bool is_in_range(hm_light light, vec3 bounds[2]) {
    vec3 nearest;
    glm_vec3_maxv(light.position, bounds[0], nearest);
    glm_vec3_minv(nearest, bounds[1], nearest);
    /* The margin is for shaders that move vertices. */
    return light.type == HM_LIGHT_TYPE_DIRECTIONAL || light.range == 0 ||
           glm_vec3_distance(nearest, light.position) < light.range + 0.25f * glm_aabb_radius(bounds);
}

void lights_cull(frame *frame) {
    uint32_t kept = MIN(frame->light_count, 1);
    for (uint32_t i = 1; i < frame->light_count; i++)
        if (is_in_range(frame->lights[i], frame->scene->bounds))
            frame->lights[kept++] = frame->lights[i];
    frame->light_count = kept;
}

/* Packs a light so that one formula serves all three kinds; see hm_light_at in Library/Frame.glsl. */
static void pack_light(hm_light light, light_block *block) {
    *block = (light_block){.axis[3] = 1, .attenuation[0] = 1};
    vec3 back;
    glm_vec3_divs(light.direction, -glm_vec3_norm(light.direction), back);
    glm_vec3_scale(light.color, light.intensity, block->color);
    if (light.type == HM_LIGHT_TYPE_DIRECTIONAL) {
        glm_vec3_copy(back, block->position);
        return;
    }
    glm_vec4(light.position, 1, block->position);
    block->color[3] = light.range > 0 ? 1 / light.range : 0;
    glm_vec3_copy(light.attenuation, block->attenuation);
    if (light.type == HM_LIGHT_TYPE_SPOT) {
        float slope = 1 / fmaxf(cosf(light.inner_cone) - cosf(light.outer_cone), 1e-5f);
        glm_vec3_scale(back, slope, block->axis);
        block->axis[3] = -slope * cosf(light.outer_cone);
    }
}

/* Fits a light's projection to the shadow casters. Returns the width of the view, which for a spot light is
   measured at distance 1. */
static float fit_view(hm_light light, vec3 bounds[2], float margin, mat4 clip_from_world) {
    vec3 center, forward, eye;
    glm_aabb_center(bounds, center);
    float radius = fmaxf(1.05f * glm_aabb_radius(bounds), 1e-6f), width;
    glm_vec3_divs(light.direction, glm_vec3_norm(light.direction), forward);
    mat4 view, projection;
    if (light.type == HM_LIGHT_TYPE_DIRECTIONAL) {
        glm_vec3_copy(center, eye);
        width = 2 * radius * margin;
        glm_ortho(-width / 2, width / 2, -width / 2, width / 2, -radius, radius, projection);
    } else {
        glm_vec3_copy(light.position, eye);
        float distance = glm_vec3_distance(eye, center), angle = fminf(light.outer_cone, MAX_SHADOW_ANGLE);
        if (distance > radius &&
            asinf(radius / distance) < angle) { /* the casters fill only part of the cone */
            angle = asinf(radius / distance);
            glm_vec3_sub(center, eye, forward);
        }
        width = 2 * tanf(angle) * margin;
        float far = distance + radius, near = fmaxf((distance - radius) * cosf(angle), 1e-3f * far);
        glm_perspective(2 * atanf(width / 2), 1, near, far, projection);
    }
    glm_vec3_normalize(forward);
    camera_view_from_world(eye, camera_axes_along(forward, fabsf(forward[1]) < 0.9f ? GLM_YUP : GLM_XUP),
                           view);
    glm_mat4_mul(projection, view, clip_from_world);
    return width;
}

static void pack_shadow(const frame *frame, hm_light light, shadow_plan *plan, light_block *block) {
    uint32_t columns = plan->map_side / plan->tile_side;
    shadow_view *view = &plan->views[plan->count];
    view->x = plan->count % columns * plan->tile_side;
    view->y = plan->count / columns * plan->tile_side;
    plan->count++;
    float tile = (float)plan->tile_side, map = (float)plan->map_side, x = (float)view->x, y = (float)view->y;
    vec3 bounds[2];
    glm_vec3_copy((float *)frame->subject_bounds[0], bounds[0]);
    glm_vec3_copy((float *)frame->subject_bounds[1], bounds[1]);
    block->attenuation[3] =
        fit_view(light, bounds, tile / (tile - 2 * TILE_MARGIN), view->clip_from_world) / tile;
    glm_vec4_divs((vec4){x + 0.5f, y + 0.5f, x + tile - 0.5f, y + tile - 0.5f}, map, block->shadow_tile);
    mat4 map_from_clip;
    glm_translate_make(map_from_clip, (vec3){(x + tile / 2) / map, (y + tile / 2) / map, 0.5f});
    glm_scale(map_from_clip, (vec3){tile / 2 / map, tile / 2 / map, 0.5f});
    glm_mat4_mul(map_from_clip, view->clip_from_world, block->shadow_from_world);
}

static void lay_out_map(const frame *frame, uint32_t largest_texture, shadow_plan *plan) {
    uint32_t casters = 0, columns = 1, tile = MIN_TILE_SIDE;
    for (size_t i = 0; i < frame->light_count; i++)
        if (frame->lights[i].cast_shadows)
            casters++;
    while (columns * columns < casters)
        columns *= 2;
    while (tile < 2 * MAX(frame->target.width, frame->target.height))
        tile *= 2;
    plan->count = 0;
    plan->map_side = MIN(columns * tile, MIN(largest_texture, MAX_MAP_SIDE));
    plan->tile_side = plan->map_side / columns;
}

void lights_pack(const frame *frame, uint32_t largest_texture, frame_block *block, shadow_plan *plan) {
    lay_out_map(frame, largest_texture, plan);
    block->light_count = (int32_t)frame->light_count;
    pack_light((hm_light){.direction = {0, -1, 0}},
               &block->lights[0]); /* with no light, lightDir points up */
    for (size_t i = 0; i < frame->light_count; i++) {
        pack_light(frame->lights[i], &block->lights[i]);
        if (frame->lights[i].cast_shadows && frame_is_lit(frame))
            pack_shadow(frame, frame->lights[i], plan, &block->lights[i]);
    }
}
