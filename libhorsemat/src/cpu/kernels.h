/* Shades a G-buffer on the CPU, and resolves the colours into pixels.

   The GLSL in shaders/Library is the reference. These kernels implement PBR's base model with parallax, and
   Unlit, and each function names the GLSL function that it matches. They are written once over the vectors of
   cpu/lanes.h, and compiled for each vector width. Every width gives the same bytes, since none uses FMA or
   an approximate instruction. */
#pragma once

#include "cpu/material.h"
#include "raster/gbuffer.h"

typedef struct cpu_lighting {
    const frame_block *frame;
    const image *environment; /* the atlas of render/environment.h */
    const image *brdf_table;
} cpu_lighting;

/* Holds the inputs of the output pass, as in Library/Output.glsl. */
typedef struct cpu_output {
    image target; /* RGBA, as HM_SAMPLE_U8 or HM_SAMPLE_F32 */
    hm_tone_map tone_map;
    bool is_data; /* if set, the sRGB curve is not applied */
    float exposure_scale, checker_side, background[2][4];
    float *sums; /* scratch memory: four floats for each pixel of a G-buffer */
} cpu_output;

/* Computes the linear colour and the straight alpha of each lane of a block. */
typedef void block_shader(const void *user, const gbuffer *gbuffer, size_t block, block_plane colors[4]);

typedef struct cpu_kernels {
    const char *name;
    void (*shade)(const cpu_material *material, const cpu_lighting *lighting, const gbuffer *gbuffer,
                  size_t block, block_plane colors[4]);

    /* Tone maps the lanes, averages them by their weights, and writes the band's rows of the target. */
    void (*resolve)(const cpu_output *output, const gbuffer *gbuffer, block_shader *shade, const void *user);
} cpu_kernels;

/* CPU_KERNELS_8 needs AVX2, and CPU_KERNELS_16 needs AVX-512. Check for those with core/cpu.h. */
extern const cpu_kernels CPU_KERNELS_4, CPU_KERNELS_8, CPU_KERNELS_16;

/* Returns the widest kernels that this processor supports, or NULL in a build with no vector types. */
const cpu_kernels *cpu_kernels_best(void);
