/* Implements hm_bake and the calls that go with it. */
#include "api/devices.h"
#include "image/padding.h"

#include <string.h>

enum { MAX_MAP_SIDE = 8192, MAX_SAMPLES = 8, DEFAULT_SAMPLES = 2 };

static hm_status read_vector(const char *name, float given[3], vec3 fallback, float out[4]) {
    TRY(api_check_numbers(name, given, 3, -INFINITY));
    glm_vec3_copy(glm_vec3_norm2(given) > 0 ? given : fallback, out);
    return HM_OK;
}

/* Checks a descriptor, and copies it into a job whose width and height are already set. */
static hm_status read_desc(const hm_bake_desc *given, hm_bake_desc *desc, bake_job *job) {
    TRY(READ_STRUCT(given, desc));
    if (!job->width || !job->height || MAX(job->width, job->height) > MAX_MAP_SIDE)
        return FAIL(HM_ERROR_LIMIT, "a baked map is 1 to %d texels a side", MAX_MAP_SIDE);
    if (desc->samples > MAX_SAMPLES)
        return FAIL(HM_ERROR_OUT_OF_RANGE, "a texel has at most %d samples a side", MAX_SAMPLES);
    TRY(api_check_numbers("the time", &desc->time, 1, -INFINITY));
    job->samples = desc->samples ? desc->samples : DEFAULT_SAMPLES;
    for (size_t axis = 0; axis < 2; axis++) {
        job->uv_origin[axis] = desc->uv_origin[axis];
        job->uv_extent[axis] = desc->uv_extent[axis] == 0 ? 1 : desc->uv_extent[axis];
        if (!(fabsf(job->uv_origin[axis]) <= 1e6f && job->uv_extent[axis] >= 1e-6f &&
              job->uv_extent[axis] <= 1e6f))
            return FAIL(HM_ERROR_OUT_OF_RANGE,
                        "the UVs to bake must lie within a million of 0, and have a positive extent");
    }
    TRY(read_vector("view_direction", desc->view_direction, GLM_ZUP, job->block.view_direction));
    TRY(read_vector("light_direction", desc->light_direction, GLM_ZUP, job->block.light_direction));
    return read_vector("light_color", desc->light_color, GLM_VEC3_ONE, job->block.light_color);
}

static void measure_uvs(const mesh *mesh, hm_bake_stats *stats) {
    for (size_t i = 0; i < mesh->indices.count; i++) {
        const float *uv = mesh->vertices.items[mesh->indices.items[i]].uv;
        for (size_t axis = 0; axis < 2; axis++) {
            stats->uv_min[axis] = i && stats->uv_min[axis] < uv[axis] ? stats->uv_min[axis] : uv[axis];
            stats->uv_max[axis] = i && stats->uv_max[axis] > uv[axis] ? stats->uv_max[axis] : uv[axis];
        }
    }
}

/* Builds a scene of one item, and bakes it. The caller must release frame->scene, even after a failure. */
static hm_status draw(hm_device *device, const hm_bake_desc *desc, const bake_job *job, frame *frame) {
    hm_context *context = device->context;
    report *shared;
    mesh *subject;
    TRY(api_get_report(context, desc->report, &shared));
    GET(instance, instance, HANDLE_INSTANCE, desc->instance);
    TRY(api_find_mesh(context, desc->mesh, HM_SHAPE_PLANE, &frame->target, &subject));
    if (!(frame->scene = scene_create(&context->host)))
        return FAIL_MEMORY();
    TRY(scene_add(frame->scene, subject, instance, NULL));
    TRY(preview_set_up(&context->preview, frame, NULL, false));
    object_retain(frame->environment);
    hm_status status = devices_bake(device, frame, job);
    object_release(frame->environment);
    if (frame->report->errors)
        api_merge_report(context, desc->report, frame->report);
    return status;
}

/* Runs a job. If `stats` is not NULL, it receives the bounds of the mesh's UVs. */
static hm_status run(hm_device *device, const hm_bake_desc *desc, const bake_job *job, hm_bake_stats *stats) {
    hm_context *context = device->context;
    report report;
    /* The frame has one black light, so that the studio environment is not built. */
    frame frame = {.camera = {.up = {0, 1, 0}, .fov = GLM_PIf / 6},
                   .lights = {{.direction = {0, 0, -1}, .attenuation = {1, 0, 0}}},
                   .light_count = 1,
                   .batching = HM_BATCHING_NONE,
                   .time = desc->time,
                   .target = {NULL, 1, 1, 4, HM_SAMPLE_F32},
                   .cache_folder = desc->cache_folder,
                   .report = &report};
    report_init(&report, &context->host);
    os_monitor_enter(context->lock);
    hm_status status = draw(device, desc, job, &frame);
    if (status == HM_OK && stats)
        measure_uvs(frame.scene->items.items[0].mesh, stats);
    object_release(frame.scene);
    os_monitor_leave(context->lock);
    report_free(&report);
    return status;
}

static hm_status choose_components(const hm_surface_field *fields, size_t count, bake_block *block) {
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        REQUIRE(fields);
        if ((unsigned)fields[i] >= SURFACE_FIELD_COUNT)
            return FAIL(HM_ERROR_INVALID_ARGUMENT, "there is no surface field %d", (int)fields[i]);
        if (used + SURFACE_FIELDS[fields[i]].floats > COUNT_OF(block->components))
            return FAIL(HM_ERROR_LIMIT, "the fields of one map may have at most three floats together");
        for (uint32_t component = 0; component < SURFACE_FIELDS[fields[i]].floats; component++)
            block->components[used++] = (int32_t)(3 * fields[i] + component);
    }
    return HM_OK;
}

hm_status hm_bake(hm_device *device, const hm_bake_desc *desc, const hm_surface_field *fields,
                  size_t field_count, const hm_image *target) {
    image map;
    TRY(devices_check(device));
    TRY(api_read_image(target, &map));
    if (map.channels != 4 || map.type != HM_SAMPLE_F32)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a map is baked into RGBA, as HM_SAMPLE_F32");
    hm_bake_desc known;
    bake_job job = {map.width, map.height, .block = {{-1, -1, -1}, .output = BAKE_VALUES},
                    .receive = bake_tile_resolve, .result = &map};
    TRY(read_desc(desc, &known, &job));
    TRY(choose_components(fields, field_count, &job.block));
    job.needs_coverage = known.counts_discarded != 0;
    TRY(run(device, &known, &job, NULL));
    padding_fill(&map);
    return HM_OK;
}

hm_status hm_bake_find_varying(hm_device *device, const hm_bake_desc *desc, uint32_t width, uint32_t height,
                               const float *reference, size_t reference_count, hm_bake_stats *stats) {
    TRY(devices_check(device));
    REQUIRE(stats);
    if (reference_count > SURFACE_FIELD_COUNT)
        return FAIL(HM_ERROR_INVALID_ARGUMENT, "a surface has %d fields", SURFACE_FIELD_COUNT);
    hm_bake_desc known;
    hm_bake_stats found = {0};
    bake_job job = {width,
                    height,
                    .block.output = BAKE_DIFFERENCES,
                    .needs_coverage = true,
                    .receive = bake_tile_count,
                    .result = &found};
    TRY(read_desc(desc, &known, &job));
    for (size_t i = 0; i < reference_count; i++) {
        REQUIRE(reference);
        memcpy(job.block.reference[i], reference + 3 * i, 3 * sizeof *reference);
    }
    TRY(run(device, &known, &job, &found));
    return WRITE_STRUCT(stats, &found);
}

static hm_status describe(hm_context *context, hm_instance handle, hm_blob *out) {
    GET_INSTANCE(handle);
    buffer json = {.host = &context->host};
    bake_describe(instance_shader(instance), &json);
    return api_add_blob(context, HM_OK, &json, out);
}

hm_status hm_bake_describe(hm_context *context, hm_instance instance, hm_blob *json) {
    return LOCKED(context, describe(context, instance, json));
}
