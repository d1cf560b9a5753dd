/* Declares what the files of the OpenGL backend share. */
#pragma once

#include "gpu/gl/gl_context.h"
#include "gpu/gl/gl_state.h"

typedef struct gl_device {
    gpu base;
    GladGLContext gl;
    gl_context *context; /* NULL if the device uses the host's context */
    /* Shares objects with `context`. It is NULL until gl_program_prepare needs it. */
    gl_context *compiling_context;
    GLuint framebuffer, vertex_array, instanced_vertex_array, empty_vertex_array;
    GLenum primitive;    /* the primitive type of the current pipeline */
    char error[512];     /* the first error since `begin`; empty if there was none */
    bool is_not_current; /* `begin` failed, so another context may be current */
    bool is_lost;        /* it stays set, since an upload may have failed */
    /* Tracks the current bindings, so that redundant calls are skipped. `begin` clears it. */
    struct gl_bound {
        const gpu_program *program;
        const gpu_pipeline *pipeline;
        const gpu_buffer *vertices;
        const void *textures[GL_STATE_UNITS][2]; /* the texture and the sampler of each unit */
    } bound;
    /* Only a hosted device uses these. */
    bool keeps_state, host_is_drawing;
    gl_state host_state;
    gl_transfer_state host_transfers;
} gl_device;

static inline GladGLContext *gl_of(gpu *gpu) {
    return &((gl_device *)gpu)->gl;
}

typedef enum gl_kind { KIND_BUFFER, KIND_TEXTURE, KIND_SAMPLER, KIND_PROGRAM, KIND_PIPELINE } gl_kind;

typedef struct gl_resource {
    gl_kind kind;
    GLuint name;
} gl_resource;

struct gpu_buffer {
    gl_resource base;
};

struct gpu_texture {
    gl_resource base;
    gpu_texture_desc desc;
    GLenum target;
    bool is_external;
};

struct gpu_sampler {
    gl_resource base;
};

struct gpu_program {
    gl_resource base;
    bool is_tessellated;
};

struct gpu_pipeline {
    gl_resource base;
    gpu_pipeline_desc desc;
};

/* Allocates a zeroed resource of `size` bytes. Returns NULL when memory runs out. */
void *gl_resource_create(gpu *gpu, gl_kind kind, size_t size);

/* Returns a bit for each block_format that the driver supports. */
uint32_t gl_block_formats(const GladGLContext *gl, bool srgb);

hm_status gl_buffer_create(gpu *gpu, gpu_buffer_use use, size_t size, const void *data, gpu_buffer **out);
void gl_buffer_write(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data);
hm_status gl_texture_create(gpu *gpu, const gpu_texture_desc *desc, gpu_texture **out);
hm_status gl_texture_wrap(gpu *gpu, gpu_texture_kind kind, uint64_t native, gpu_texture **out);
void gl_texture_write(gpu *gpu, gpu_texture *texture, uint32_t layer, uint32_t level, const void *pixels);
void gl_texture_read(gpu *gpu, gpu_texture *texture, void *pixels);
void gl_texture_make_mips(gpu *gpu, gpu_texture *texture);
hm_status gl_sampler_create(gpu *gpu, const gpu_sampler_desc *desc, gpu_sampler **out);
hm_status gl_program_create(gpu *gpu, const gpu_program_desc *desc, gpu_program **out);
hm_status gl_program_prepare(gpu *gpu, const gpu_program_desc *desc, gpu_program **out);
hm_status gl_program_compile(gpu *gpu, const gpu_program_desc *desc, gpu_program *program);
hm_status gl_pipeline_create(gpu *gpu, const gpu_pipeline_desc *desc, gpu_pipeline **out);
void gl_destroy(gpu *gpu, void *resource);

void gl_pass_begin(gpu *gpu, const gpu_pass_desc *desc);
void gl_set_pipeline(gpu *gpu, gpu_pipeline *pipeline);
void gl_set_bindings(gpu *gpu, bind_set set, const gpu_bind_set *bindings);
void gl_draw(gpu *gpu, const gpu_draw *draw);
void gl_pass_end(gpu *gpu);
