#include "api/render_desc.h"

#include "core/trig.h"
#include "shader/variant.h"

#include <string.h>

enum { MAX_IMAGE_SIDE = 8192 };

#define DEFAULT_FOV (GLM_PIf / 6)
#define MAX_EXPOSURE 64

static hm_status check_choice(const char *name, unsigned value, unsigned last) {
    return value <= last ? HM_OK : FAIL(HM_ERROR_INVALID_ARGUMENT, "there is no %s %d", name, (int)value);
}

static void use_if_zero(float vector[3], vec3 fallback) {
    if (glm_vec3_norm2(vector) == 0)
        glm_vec3_copy(fallback, vector);
}

static hm_status read_light(const void *given, hm_light *light) {
    TRY(READ_STRUCT(given, light));
    TRY(check_choice("light type", light->type, HM_LIGHT_TYPE_SPOT));
    TRY(api_check_numbers("a light's direction", light->direction, 3, -INFINITY));
    TRY(api_check_numbers("a light's colour", light->color, 3, 0));
    TRY(api_check_numbers("a light's intensity", &light->intensity, 1, 0));
    TRY(api_check_numbers("a light's position", light->position, 3, -INFINITY));
    TRY(api_check_numbers("a light's range", &light->range, 1, 0));
    TRY(api_check_numbers("a light's attenuation", light->attenuation, 3, 0));
    if (light->outer_cone == 0)
        light->outer_cone = GLM_PI_4f;
    if (!(light->inner_cone >= 0 && light->inner_cone <= light->outer_cone && light->outer_cone <= GLM_PI_2f))
        return FAIL(HM_ERROR_OUT_OF_RANGE,
                    "a spot's cones must be 0 <= inner <= outer <= pi / 2 radians, or 90 degrees");
    if (light->cast_shadows && light->type == HM_LIGHT_TYPE_POINT)
        return FAIL(HM_ERROR_UNSUPPORTED, "a point light casts no shadows; use a spot light");
    use_if_zero(light->attenuation, GLM_ZUP);
    use_if_zero(light->direction, (vec3){0, 0, -1});
    return HM_OK;
}

static hm_status read_lights(const hm_render_desc *desc, frame *frame) {
    if (desc->light_count > HM_MAX_LIGHTS)
        return FAIL(HM_ERROR_LIMIT, "a frame may have at most %d lights, not %u", HM_MAX_LIGHTS,
                    desc->light_count);
    for (uint32_t i = 0; i < desc->light_count; i++) {
        REQUIRE(desc->lights);
        /* The stride is the caller's struct_size, which may differ from ours. */
        TRY(read_light((const char *)desc->lights + i * desc->lights->struct_size, &frame->lights[i]));
    }
    frame->light_count = desc->light_count;
    return HM_OK;
}

static hm_status read_camera(hm_render_desc *desc, camera *camera) {
    TRY(api_check_numbers("the camera's position", desc->camera_position, 3, -INFINITY));
    TRY(api_check_numbers("the camera's target", desc->camera_target, 3, -INFINITY));
    TRY(api_check_numbers("the camera's up", desc->camera_up, 3, -INFINITY));
    if (!(desc->camera_fov >= 0 && desc->camera_fov < GLM_PIf))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "camera_fov is in radians, and must be from 0 to under pi");
    use_if_zero(desc->camera_up, GLM_YUP);
    glm_vec3_copy(desc->camera_position, camera->position);
    glm_vec3_copy(desc->camera_target, camera->target);
    glm_vec3_copy(desc->camera_up, camera->up);
    camera->fov = desc->camera_fov > 0 ? desc->camera_fov : DEFAULT_FOV;
    TRY(check_choice("projection", desc->projection, HM_PROJECTION_ORTHOGRAPHIC));
    float distance = glm_vec3_distance(camera->position, camera->target);
    camera->is_orthographic = desc->projection == HM_PROJECTION_ORTHOGRAPHIC;
    camera->half_height = distance * trig_tan(camera->fov / 2);
    if (camera->is_orthographic && desc->clip_from_world && distance == 0)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "an orthographic clip_from_world needs camera_target too");
    return HM_OK;
}

static hm_status read_framing(const hm_render_desc *desc, frame *frame) {
    TRY(check_choice("up axis", desc->up_axis, HM_UP_AXIS_X));
    frame->up_axis = desc->up_axis;
    if (!desc->camera_angles)
        return HM_OK;
    TRY(api_check_numbers("the camera's angles", desc->camera_angles, 2, -INFINITY));
    if (fabsf(desc->camera_angles[1]) > GLM_PI_2f)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the camera's elevation must be within pi / 2 radians of 0");
    frame->has_camera_angles = true;
    frame->azimuth = desc->camera_angles[0];
    frame->elevation = desc->camera_angles[1];
    return HM_OK;
}

hm_status render_desc_read_target(const hm_image *target, frame *frame) {
    TRY(api_read_image(target, &frame->target));
    if (frame->target.channels != 4 || frame->target.type == HM_SAMPLE_U16)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a target must be RGBA, as HM_SAMPLE_U8 or HM_SAMPLE_F32");
    if (MAX(frame->target.width, frame->target.height) > MAX_IMAGE_SIDE)
        return FAIL(HM_ERROR_LIMIT, "a rendered image may have at most %d pixels a side", MAX_IMAGE_SIDE);
    return HM_OK;
}

static hm_status read_output(hm_render_desc *desc, frame *frame) {
    TRY(check_choice("background", desc->background, HM_BACKGROUND_ENVIRONMENT));
    TRY(check_choice("tone map", desc->tone_map, HM_TONE_MAP_NONE));
    TRY(check_choice("view", desc->view, VIEW_COUNT - 1));
    TRY(api_check_numbers("the background's colour", desc->background_color, 3, 0));
    TRY(api_check_numbers("the time", &desc->time, 1, -INFINITY));
    if (!(fabsf(desc->exposure) <= MAX_EXPOSURE))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the exposure must be within %d stops of 0", MAX_EXPOSURE);
    frame->background = desc->background;
    glm_vec3_copy(desc->background_color, frame->background_color);
    frame->tone_map = desc->tone_map;
    frame->exposure = desc->exposure;
    frame->view = desc->view;
    frame->time = desc->time;
    return HM_OK;
}

static hm_status read_effects(const hm_render_desc *desc, frame *frame) {
    TRY(check_choice("quality", desc->quality, HM_QUALITY_HIGH));
    TRY(api_check_numbers("the environment's rotation", &desc->environment_rotation, 1, -INFINITY));
    if (!(desc->environment_exposure <= MAX_EXPOSURE))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the environment may be brightened by at most %d stops",
                    MAX_EXPOSURE);
    if (!(desc->bloom >= 0 && desc->bloom <= 1))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "bloom must be from 0 to 1");
    TRY(api_check_numbers("the turn", &desc->turn, 1, -INFINITY));
    frame->turn = desc->turn;
    frame->quality = desc->quality;
    frame->environment_rotation = desc->environment_rotation;
    frame->environment_intensity = exp2f(desc->environment_exposure);
    frame->bloom = desc->bloom;
    return HM_OK;
}

static hm_status read_runtime(const hm_render_desc *desc, frame *frame) {
    TRY(check_choice("batching", desc->batching, HM_BATCHING_NONE));
    TRY(check_choice("loading", desc->loading, HM_LOADING_BACKGROUND));
    TRY(check_choice("shape", desc->shape, SHAPE_COUNT - 1));
    frame->has_projection = desc->clip_from_world != NULL;
    if (frame->has_projection) {
        TRY(api_check_numbers("clip_from_world", desc->clip_from_world, 16, -INFINITY));
        memcpy(frame->clip_from_world, desc->clip_from_world, sizeof(mat4));
    }
    frame->batching = desc->batching;
    frame->loading = desc->loading;
    frame->is_linear = desc->linear_output;
    frame->cache_folder = desc->cache_folder;
    return HM_OK;
}

hm_status render_desc_read(const hm_render_desc *given, hm_render_desc *desc, frame *frame) {
    TRY(READ_STRUCT(given, desc));
    TRY(api_check_reserved(desc->reserved));
    TRY(read_output(desc, frame));
    TRY(read_effects(desc, frame));
    TRY(read_runtime(desc, frame));
    TRY(read_camera(desc, &frame->camera));
    TRY(read_framing(desc, frame));
    return read_lights(desc, frame);
}
