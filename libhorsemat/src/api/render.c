/* hm_render: checks a description, and turns it into a frame. */
#include "api/devices.h"
#include "gpu/adapters.h"

enum { LARGEST_PICTURE = 8192 };

#define DEFAULT_FOV (GLM_PIf / 6)
#define LARGEST_EXPOSURE 64

static hm_status check_numbers(const char *name, const float *numbers, size_t count, float least) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]) || numbers[i] < least)
            return FAIL(HM_ERROR_OUT_OF_RANGE, "%s must be finite%s", name,
                        least == 0 ? ", and not negative" : "");
    return HM_OK;
}

static hm_status check_choice(const char *name, unsigned value, unsigned last) {
    return value <= last ? HM_OK : FAIL(HM_ERROR_INVALID_ARGUMENT, "there is no %s %d", name, (int)value);
}

static void use_if_zero(float vector[3], vec3 usual) {
    if (glm_vec3_norm2(vector) == 0)
        glm_vec3_copy(usual, vector);
}

static hm_status read_light(const void *given, hm_light *light) {
    TRY(api_read_struct(given, light, sizeof *light));
    TRY(check_choice("light type", light->type, HM_LIGHT_TYPE_SPOT));
    TRY(check_numbers("a light's direction", light->direction, 3, -INFINITY));
    TRY(check_numbers("a light's colour", light->color, 3, 0));
    TRY(check_numbers("a light's intensity", &light->intensity, 1, 0));
    TRY(check_numbers("a light's position", light->position, 3, -INFINITY));
    TRY(check_numbers("a light's range", &light->range, 1, 0));
    TRY(check_numbers("a light's attenuation", light->attenuation, 3, 0));
    light->outer_cone = light->outer_cone == 0 ? GLM_PI_4f : light->outer_cone;
    if (!(light->inner_cone >= 0 && light->inner_cone <= light->outer_cone && light->outer_cone <= GLM_PI_2f))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "a spot's cones must be 0 <= inner <= outer <= 90 degrees");
    if (light->cast_shadows && light->type == HM_LIGHT_TYPE_POINT)
        return FAIL(HM_ERROR_UNSUPPORTED, "a point light casts no shadows; use a spot light");
    use_if_zero(light->attenuation, GLM_ZUP);
    use_if_zero(light->direction, (vec3){0, 0, -1});
    use_if_zero(light->color, GLM_VEC3_ONE);
    return HM_OK;
}

static hm_status read_lights(const hm_render_desc *desc, frame *frame) {
    if (desc->light_count > HM_MAX_LIGHTS)
        return FAIL(HM_ERROR_LIMIT, "a frame may have %d lights, not %u", HM_MAX_LIGHTS, desc->light_count);
    for (const char *at = (const char *)desc->lights; frame->light_count < desc->light_count;
         at += desc->lights->struct_size) {
        REQUIRE(desc->lights);
        TRY(read_light(at, &frame->lights[frame->light_count++]));
    }
    return HM_OK;
}

static hm_status read_camera(hm_render_desc *desc, camera *camera) {
    TRY(check_numbers("the camera's position", desc->camera_position, 3, -INFINITY));
    TRY(check_numbers("the camera's target", desc->camera_target, 3, -INFINITY));
    TRY(check_numbers("the camera's up", desc->camera_up, 3, -INFINITY));
    if (!(desc->camera_fov >= 0 && desc->camera_fov < GLM_PIf))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the field of view must be between 0 and 180 degrees");
    use_if_zero(desc->camera_up, GLM_YUP);
    glm_vec3_copy(desc->camera_position, camera->position);
    glm_vec3_copy(desc->camera_target, camera->target);
    glm_vec3_copy(desc->camera_up, camera->up);
    camera->fov = desc->camera_fov > 0 ? desc->camera_fov : DEFAULT_FOV;
    return HM_OK;
}

static hm_status read_output(hm_render_desc *desc, const hm_image *target, frame *frame) {
    TRY(api_read_image(target, &frame->target));
    if (frame->target.channels != 4 || frame->target.type == HM_SAMPLE_U16)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a target is RGBA, as HM_SAMPLE_U8 or HM_SAMPLE_F32");
    if (MAX(frame->target.width, frame->target.height) > LARGEST_PICTURE)
        return FAIL(HM_ERROR_LIMIT, "a picture may be %d pixels a side", LARGEST_PICTURE);
    TRY(check_choice("background", desc->background, HM_BACKGROUND_ENVIRONMENT));
    TRY(check_choice("tone map", desc->tone_map, HM_TONE_MAP_NONE));
    TRY(check_choice("view", desc->view, VIEW_COUNT - 1));
    TRY(check_numbers("the background's colour", desc->background_color, 3, 0));
    TRY(check_numbers("the time", &desc->time, 1, -INFINITY));
    if (!(fabsf(desc->exposure) <= LARGEST_EXPOSURE))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "the exposure must be within %d stops of 0", LARGEST_EXPOSURE);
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
    TRY(check_numbers("the environment's rotation", &desc->environment_rotation, 1, -INFINITY));
    TRY(check_numbers("the environment's intensity", &desc->environment_intensity, 1, 0));
    if (!(desc->bloom >= 0 && desc->bloom <= 1))
        return FAIL(HM_ERROR_OUT_OF_RANGE, "bloom must be from 0 to 1");
    TRY(check_numbers("the turn", &desc->turn, 1, -INFINITY));
    frame->turn = desc->turn;
    frame->quality = desc->quality;
    frame->environment_rotation = desc->environment_rotation;
    frame->environment_intensity = desc->environment_intensity > 0 ? desc->environment_intensity : 1;
    frame->bloom = desc->bloom;
    return HM_OK;
}

static hm_status find_subject(hm_context *context, const hm_render_desc *desc, const frame *frame,
                              mesh **out) {
    if (!desc->mesh.id) {
        TRY(check_choice("shape", desc->shape, SHAPE_COUNT - 1));
        return preview_shape(&context->preview, desc->shape, &frame->target, out);
    }
    GET(mesh, mesh, HANDLE_MESH, desc->mesh);
    *out = mesh;
    return HM_OK;
}

/* Gives the frame a new reference to a scene, even if it then fails. */
static hm_status read_scene(hm_context *context, const hm_render_desc *desc, frame *frame) {
    mesh *subject = NULL;
    if (desc->scene.id) {
        GET(scene, scene, HANDLE_SCENE, desc->scene);
        frame->scene = object_retain(scene);
    } else {
        GET(instance, instance, HANDLE_INSTANCE, desc->instance);
        TRY(find_subject(context, desc, frame, &subject));
        if (!(frame->scene = scene_create(&context->host)))
            return FAIL_MEMORY();
        TRY(scene_add(frame->scene, subject, instance, NULL));
    }
    return preview_stage(&context->preview, frame, subject, desc->ground != 0);
}

static hm_status draw(hm_device *device, const hm_render_desc *desc, frame *frame) {
    hm_context *context = device->context;
    report *shared;
    TRY(api_get_report(context, desc->report, &shared));
    if (desc->environment.id) {
        GET(environment, environment, HANDLE_ENVIRONMENT, desc->environment);
        frame->environment = environment;
    }
    frame->cache_folder = desc->cache_folder;
    TRY(read_scene(context, desc, frame));
    object_retain(frame->environment);
    hm_status status = renderer_draw(device->renderer, frame);
    object_release(frame->environment);
    /* The lock may have been released, so the report is looked up again. */
    if (frame->report->errors && api_get_report(context, desc->report, &shared) == HM_OK && shared)
        report_merge(shared, frame->report);
    return status;
}

static hm_status render(hm_device *device, const hm_render_desc *given, const hm_image *target,
                        bool is_rehearsal, hm_render_stats *stats) {
    hm_render_desc desc;
    report report;
    frame frame = {.report = &report, .is_rehearsal = is_rehearsal};
    REQUIRE(device);
    TRY(adapters_check_process());
    TRY(api_read_struct(given, &desc, sizeof desc));
    TRY(read_output(&desc, target, &frame));
    TRY(read_effects(&desc, &frame));
    TRY(read_camera(&desc, &frame.camera));
    TRY(read_lights(&desc, &frame));

    hm_context *context = device->context;
    report_init(&report, &context->host);
    os_monitor_enter(context->lock);
    hm_status status = draw(device, &desc, &frame);
    object_release(frame.scene);
    os_monitor_leave(context->lock);
    report_free(&report);
    return status == HM_OK && stats ? api_write_struct(stats, &frame.stats, sizeof frame.stats) : status;
}

hm_status hm_render(hm_device *device, const hm_render_desc *desc, const hm_image *target,
                    hm_render_stats *stats) {
    return render(device, desc, target, false, stats);
}

/* It really draws, since drivers put off most of their compiling until then. */
hm_status hm_warm_up(hm_device *device, const hm_render_desc *desc, hm_render_stats *stats) {
    uint8_t pixels[8][8][4];
    const hm_image target = {.struct_size = sizeof target, .pixels = pixels, .width = 8, .height = 8};
    return render(device, desc, &target, true, stats);
}
