/* Defines the device interface. It is modelled on the explicit APIs, with resources of fixed size, pipelines
   that hold all state, bind sets, and passes.

   Clip space is OpenGL's, which is what authors' GLSL expects: Y is up, row 0 of a target is at Y = -1, and a
   front face is counter-clockwise. One thread at a time uses a device, between `begin` and `end`. */
#pragma once

#include "image/bcn.h"
#include "shader/generate.h"
#include "shader/interface.h"

enum { GPU_MAX_SET_TEXTURES = 32 };

typedef struct gpu gpu;
typedef struct gpu_buffer gpu_buffer;
typedef struct gpu_texture gpu_texture;
typedef struct gpu_sampler gpu_sampler;
typedef struct gpu_program gpu_program;
typedef struct gpu_pipeline gpu_pipeline;

typedef enum gpu_buffer_use { GPU_VERTICES, GPU_INDICES, GPU_UNIFORMS, GPU_INSTANCES } gpu_buffer_use;

typedef enum gpu_format {
    GPU_R8, /* one-channel formats sample as grey */
    GPU_R16,
    GPU_RGBA8,
    GPU_SRGBA8,
    GPU_RGBA16,
    GPU_RGBA16F,
    GPU_RGBA32F,
    GPU_DEPTH,
} gpu_format;

typedef enum gpu_texture_kind { GPU_TEXTURE_2D, GPU_TEXTURE_ARRAY, GPU_TEXTURE_CUBE } gpu_texture_kind;

typedef struct gpu_texture_desc {
    gpu_texture_kind kind;
    gpu_format format;
    uint32_t width, height;
    uint32_t layers, levels, samples; /* 0 means 1 */
    /* A compressed format that the device's limits list, or none. It goes with GPU_RGBA8 or GPU_SRGBA8. BC4
       samples as grey. */
    block_format blocks;
    uint32_t is_target; /* passes may draw into it, and texture_make_mips accepts it */
} gpu_texture_desc;

typedef enum gpu_wrap { GPU_WRAP_REPEAT, GPU_WRAP_CLAMP, GPU_WRAP_MIRROR } gpu_wrap;
typedef enum gpu_filter { GPU_FILTER_LINEAR, GPU_FILTER_NEAREST } gpu_filter;

typedef struct gpu_sampler_desc {
    gpu_wrap wrap[2];
    gpu_filter filter; /* the magnification filter */
    uint32_t has_mips;
    uint32_t anisotropy;    /* ignored on software drivers */
    uint32_t is_comparison; /* for a shadow map */
} gpu_sampler_desc;

/* Holds the GLSL names of one bind set's uniform block and textures. Unused names are NULL. */
typedef struct gpu_set_layout {
    const char *block;
    const char *textures[GPU_MAX_SET_TEXTURES];
} gpu_set_layout;

static inline uint32_t gpu_set_texture_count(const gpu_set_layout *layout) {
    uint32_t count = 0;
    while (count < GPU_MAX_SET_TEXTURES && layout->textures[count])
        count++;
    return count;
}

typedef struct gpu_program_desc {
    const program_source *source;
    gpu_set_layout sets[SET_COUNT];
    const char *file; /* errors with no source location are reported at this file */
    report *report;
    const char *cache_folder; /* may be NULL */
} gpu_program_desc;

typedef enum gpu_cull { GPU_CULL_NONE, GPU_CULL_BACK, GPU_CULL_FRONT } gpu_cull;

typedef enum gpu_compare {
    GPU_COMPARE_ALWAYS,
    GPU_COMPARE_NEVER,
    GPU_COMPARE_LESS,
    GPU_COMPARE_LESS_EQUAL,
    GPU_COMPARE_EQUAL,
    GPU_COMPARE_NOT_EQUAL,
    GPU_COMPARE_GREATER,
    GPU_COMPARE_GREATER_EQUAL,
} gpu_compare;

/* Says how a fragment's colour is combined with the target's, which is premultiplied. */
typedef enum gpu_blend {
    GPU_BLEND_NONE,          /* source */
    GPU_BLEND_ALPHA,         /* source * alpha + target * (1 - alpha) */
    GPU_BLEND_PREMULTIPLIED, /* source + target * (1 - alpha) */
    GPU_BLEND_ADDITIVE,      /* source * alpha + target */
    GPU_BLEND_MULTIPLY,      /* source * (1 - target's alpha) + target * the shader's second colour */
} gpu_blend;

/* Describes a pipeline. It has no implicit padding, so that it can be hashed. */
typedef struct gpu_pipeline_desc {
    gpu_program *program;
    gpu_cull cull;
    uint32_t is_mirrored; /* if set, front faces are clockwise */
    gpu_blend blend;
    gpu_compare depth_compare; /* GPU_COMPARE_ALWAYS for no test */
    uint32_t depth_write;
    gpu_format color_format; /* GPU_DEPTH if the pass has no colour target */
    uint32_t samples;
    uint32_t has_vertices;      /* reads `vertex` structs; if not, the shader generates its vertices */
    uint32_t has_depth;         /* whether the pass has a depth target */
    uint32_t is_instanced;      /* reads an object_block for each instance */
    uint32_t alpha_to_coverage; /* alpha is the fraction of samples covered */
    uint32_t has_occlusion;     /* reads a vertex_occlusion for each vertex */
} gpu_pipeline_desc;

typedef struct gpu_bind_set {
    gpu_buffer *block; /* may be NULL */
    size_t block_offset, block_size;
    uint32_t texture_count;
    struct {
        gpu_texture *texture; /* may be NULL, if the program does not read it */
        gpu_sampler *sampler;
    } textures[GPU_MAX_SET_TEXTURES];
} gpu_bind_set;

/* Describes a pass. By default, it clears colour to transparent black and depth to the far plane. */
typedef struct gpu_pass_desc {
    gpu_texture *color, *depth;   /* either may be NULL */
    uint32_t x, y, width, height; /* the viewport; a width of 0 means the whole target */
    bool preserves_contents;      /* the targets are not cleared */
    /* Draws to the framebuffer and viewport that the host had at `begin`, in place of the targets. */
    bool uses_host_target;
    /* Lets the host's framebuffer encode to sRGB, if the host has enabled that. */
    bool is_linear;
} gpu_pass_desc;

typedef struct gpu_draw {
    gpu_buffer *vertices, *indices; /* NULL for a pipeline without vertices */
    uint32_t count;
    uint32_t instance_count;
    gpu_buffer *instances; /* for an instanced pipeline */
    size_t instance_offset;
    gpu_buffer *occlusion; /* for a pipeline with has_occlusion */
} gpu_draw;

typedef struct gpu_api {
    void (*close)(gpu *gpu);

    /* `end` returns the first error that the driver raised since `begin`. */
    hm_status (*begin)(gpu *gpu);
    hm_status (*end)(gpu *gpu);

    /* Call these outside passes; they take effect in order with the passes. A buffer's `data` may be NULL.
       Pixels are tightly packed, from row 0. */
    hm_status (*buffer_create)(gpu *gpu, gpu_buffer_use use, size_t size, const void *data, gpu_buffer **out);
    void (*buffer_write)(gpu *gpu, gpu_buffer *buffer, size_t offset, size_t size, const void *data);
    hm_status (*texture_create)(gpu *gpu, const gpu_texture_desc *desc, gpu_texture **out);
    void (*texture_write)(gpu *gpu, gpu_texture *texture, uint32_t layer, uint32_t level, const void *pixels);
    void (*texture_read)(gpu *gpu, gpu_texture *texture, void *pixels);
    void (*texture_make_mips)(gpu *gpu, gpu_texture *texture);
    hm_status (*sampler_create)(gpu *gpu, const gpu_sampler_desc *desc, gpu_sampler **out);
    hm_status (*program_create)(gpu *gpu, const gpu_program_desc *desc, gpu_program **out);
    hm_status (*pipeline_create)(gpu *gpu, const gpu_pipeline_desc *desc, gpu_pipeline **out);
    /* Destroys a resource of any kind, or does nothing for NULL. It is safe even after `begin` has failed. */
    void (*destroy)(gpu *gpu, void *resource);

    /* These split program_create into two steps. program_prepare reads only the descriptor's sets, and fails
       with HM_ERROR_UNSUPPORTED if the device cannot compile in the background. program_compile is the slow
       step: one thread at a time may call it, outside `begin` and `end`, while another uses the device. If it
       fails, destroy the program. */
    hm_status (*program_prepare)(gpu *gpu, const gpu_program_desc *desc, gpu_program **out);
    hm_status (*program_compile)(gpu *gpu, const gpu_program_desc *desc, gpu_program *program);

    void (*pass_begin)(gpu *gpu, const gpu_pass_desc *desc);
    void (*set_pipeline)(gpu *gpu, gpu_pipeline *pipeline);
    void (*set_bindings)(gpu *gpu, bind_set set, const gpu_bind_set *bindings);
    void (*draw)(gpu *gpu, const gpu_draw *draw);
    void (*pass_end)(gpu *gpu);

    /* These are for a hosted device. On any other, texture_wrap fails and the other two must not be called.
       The host's state is normally restored at each `end`. While set_host_drawing is on, it is not restored,
       so that the host can draw with the pipeline and bindings that were set. */
    hm_status (*texture_wrap)(gpu *gpu, gpu_texture_kind kind, uint64_t native, gpu_texture **out);
    void (*describe_host_target)(gpu *gpu, gpu_texture_desc *out);
    void (*set_host_drawing)(gpu *gpu, bool host_is_drawing);
} gpu_api;

typedef struct gpu_limits {
    uint32_t block_alignment; /* the alignment of gpu_bind_set.block_offset */
    uint32_t texture_side;
    uint32_t textures; /* the most textures that one program may sample */
    uint32_t samples;
    /* The supported compressed formats, as bit sets of image/bcn.h. */
    uint32_t block_formats, srgb_block_formats;
    bool has_tessellation, has_geometry;
    bool has_alpha_to_coverage; /* and also alpha to one, or an emulation of both */
} gpu_limits;

/* Describes an adapter, which is one way to open a device. */
typedef struct gpu_adapter {
    int32_t index;
    const char *backend, *platform;
    char name[128], version[128];
    bool is_software;
} gpu_adapter;

/* Every backend's device struct starts with this one. */
struct gpu {
    const gpu_api *api;
    const host *host;
    gpu_adapter adapter;
    gpu_limits limits;
    dialect dialect; /* the conventions that generated GLSL must follow */
    bool is_hosted;  /* it draws in the host's context, on the host's thread */
    uint32_t resource_count;
    struct gpu_counts { /* counts the work that reached the driver */
        uint64_t bytes_uploaded;
        uint32_t program_binds, texture_binds;
    } counts;
};

/* Calls `end`. Returns the driver's error if there is one, and otherwise `status`. */
static inline hm_status gpu_finish(gpu *gpu, hm_status status) {
    hm_status ended = gpu->api->end(gpu);
    return ended == HM_OK ? status : ended;
}

static inline uint64_t gpu_round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* Rounds a size up to the device's alignment for uniform blocks. */
static inline size_t gpu_aligned(const gpu *gpu, size_t size) {
    return gpu_round_up(size, gpu->limits.block_alignment);
}

/* Returns how many textures a material may bind. */
static inline uint32_t gpu_material_textures(const gpu *gpu) {
    return MIN(gpu->limits.textures - FRAME_TEXTURE_COUNT, GPU_MAX_SET_TEXTURES);
}
