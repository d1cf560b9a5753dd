/* Checks our std140 offsets against the driver's, and that the driver's errors reach the caller. */
#include "check.h"

#include "gpu/adapters.h"
#include "gpu/gl/gl_device.h"
#include "render/pipelines.h"
#include "shader/uniforms.h"

#include <string.h>

static const host HOST = {0};

static GLint driver_offset(gpu *gpu, const gpu_program *program, const char *name) {
    GLuint index;
    GLint offset;
    gl_of(gpu)->GetUniformIndices(program->base.name, 1, &name, &index);
    CHECK(index != GL_INVALID_INDEX);
    gl_of(gpu)->GetActiveUniformsiv(program->base.name, 1, &index, GL_UNIFORM_OFFSET, &offset);
    return offset;
}

static size_t driver_block_size(gpu *gpu, const gpu_program *program, bind_set set) {
    const GladGLContext *gl = gl_of(gpu);
    GLint size;
    GLuint index = gl->GetUniformBlockIndex(program->base.name, interface_block_name(set));
    gl->GetActiveUniformBlockiv(program->base.name, index, GL_UNIFORM_BLOCK_DATA_SIZE, &size);
    return (size_t)size;
}

static void check_layout(gpu *gpu, const char *path, const char *text) {
    report report;
    report_init(&report, &HOST);
    shader *shader = shader_load(&HOST, path, text, (include_paths){0}, &report);
    OK(report_status(&report));
    pipelines pipelines;
    pipelines_init(&pipelines, gpu);
    gpu_program *program;
    OK(pipelines_variant(&pipelines, &(variant){.shader = shader}, &(frame){.report = &report}, &program));

    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *each = &shader->properties.items[i];
        if (!property_is_texture(each))
            CHECK(driver_offset(gpu, program, uniforms_value_name(each, &report.arena)) ==
                  (GLint)each->offset);
        if (each->option_rows)
            CHECK(driver_offset(gpu, program, uniforms_options_name(each, &report.arena)) ==
                  (GLint)each->options_offset);
    }
    CHECK(driver_block_size(gpu, program, SET_MATERIAL) == shader->block_size);
    CHECK(driver_block_size(gpu, program, SET_FRAME) == sizeof(frame_block));
    CHECK(driver_block_size(gpu, program, SET_OBJECT) == sizeof(object_block));
    CHECK(driver_offset(gpu, program, "time") == offsetof(frame_block, time));
    CHECK(driver_offset(gpu, program, "hm_lights[1].color") == offsetof(frame_block, lights[1].color));
    pipelines_free(&pipelines);
    object_release(shader);
    report_free(&report);
}

/* Places every type after every other, at each alignment that the first can start at. */
static void test_offsets_equal_the_drivers(gpu *gpu) {
    for (property_type first = 0; first < PROPERTY_TYPE_COUNT; first++) {
        buffer text = {.host = &HOST};
        buffer_add(&text, "Surface { surface.albedo = get_map() * get_image().rgb; }\n"
                          "Properties { [Map] map (Vector3) image (Texture2D)\n");
        for (int i = 0; i < 4 * PROPERTY_TEXTURE_2D; i++) {
            for (int pad = 0; pad < i % 4; pad++)
                buffer_format(&text, "pad%d_%d (Range(0, 1))\n", i, pad);
            if (first < PROPERTY_TEXTURE_2D || i < 4)
                buffer_format(&text, "a%d (%s)\n", i, property_type_of(first)->name);
            buffer_format(&text, "b%d (%s) align%d (Vector4)\n", i, property_type_of(i / 4)->name, i);
        }
        buffer_add(&text, "}");
        check_layout(gpu, "pairs.matershader", text.data);
        buffer_free(&text);
    }
    check_layout(gpu, "PBR", NULL);
}

static void test_a_driver_error_fails_the_call(gpu *gpu) {
    OK(gpu->api->begin(gpu));
    gl_of(gpu)->Enable(0x1234);
    FAILS(gpu->api->end(gpu), DEVICE);
    CHECK(strstr(hm_error_message(), "0x500"));
    CHECK(!gl_of(gpu)->KHR_debug || strlen(((gl_device *)gpu)->error) > 0);
    OK(gpu->api->begin(gpu));
    OK(gpu->api->end(gpu));
}

int main(void) {
    gpu *gpu;
    OK(adapters_open(&HOST, &(hm_device_desc){0}, &gpu));
    OK(gpu->api->begin(gpu));
    test_offsets_equal_the_drivers(gpu);
    OK(gpu->api->end(gpu));
    test_a_driver_error_fails_the_call(gpu);
    gpu->api->close(gpu);
    return 0;
}
