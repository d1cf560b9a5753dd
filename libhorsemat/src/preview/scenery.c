#include "preview/scenery.h"

#include "preview/ground.h"
#include "shader/builtin.h"

void scenery_free(scenery *scenery) {
    object_release(scenery->ground_material);
    object_release(scenery->ground);
}

/* Creates an instance of a shader with its defaults, and releases the shader. If `shader` is NULL, this
   returns the report's error. */
static hm_status instantiate(const host *host, shader *shader, const report *report, instance **out) {
    definition *definition = shader ? definition_create(host) : NULL;
    if (definition)
        definition_set_shader(definition, shader);
    *out = definition ? instance_create(definition) : NULL;
    object_release(definition);
    object_release(shader);
    TRY(report_status(report));
    return *out ? HM_OK : FAIL_MEMORY();
}

hm_status scenery_add_ground(scenery *scenery, frame *frame, float radius) {
    const host *host = scenery->assets->host;
    const builtin_file *file = builtin_find(BUILTIN_FOLDER "/Library/Ground" SHADER_SUFFIX);
    if (!scenery->ground_material)
        TRY(instantiate(host, shader_load(host, file->path, file->text, (include_paths){0}, frame->report),
                        frame->report, &scenery->ground_material));
    uint64_t key = hash_bytes(ground_key(frame->scene), &radius, sizeof radius);
    if (!scenery->ground || scenery->ground_key != key) {
        object_release(scenery->ground);
        scenery->ground = NULL;
        TRY(ground_create(frame->scene, radius, &scenery->ground));
        scenery->ground_key = key;
    }
    return scene_add(frame->scene, scenery->ground, scenery->ground_material, NULL);
}

static hm_status show_environment(instance *sky, const frame *frame) {
    /* With no source, the shader reads the prefiltered environment, which is already rotated and scaled. */
    if (!frame->environment->source)
        return HM_OK;
    TRY(instance_set_texture(sky, shader_find_property(instance_shader(sky), "environment"),
                             frame->environment->source));
    TRY(instance_set_floats(sky, shader_find_property(instance_shader(sky), "rotation"),
                            &frame->environment_rotation, 1));
    return instance_set_floats(sky, shader_find_property(instance_shader(sky), "intensity"),
                               &frame->environment_intensity, 1);
}

hm_status scenery_add_sky(scenery *scenery, frame *frame, mesh *cube) {
    instance *sky;
    TRY(instantiate(scenery->assets->host,
                    assets_shader(scenery->assets, "Skybox", (include_paths){0}, frame->report),
                    frame->report, &sky));
    hm_status status = show_environment(sky, frame);
    if (status == HM_OK)
        status = scene_add_backdrop(frame->scene, cube, sky);
    object_release(sky);
    return status;
}
