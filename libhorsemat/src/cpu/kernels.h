/* Shades a G-buffer on the CPU, and resolves the colours into pixels.

   The GLSL in shaders/Library is the definition. This follows it for PBR's base model with parallax, and for
   Unlit, and each function names the one that it follows. It is written once over the vectors of cpu/lanes.h,
   and built for each width. Every width gives the same bytes, since none uses FMA or an approximate
   instruction. */
#pragma once

#include "cpu/material.h"
#include "raster/gbuffer.h"

typedef struct cpu_lighting {
    const frame_block *frame;
    const image *environment; /* the atlas of render/environment.h */
    const image *brdf_table;
} cpu_lighting;

/* Holds what Library/Output.glsl is given. */
typedef struct cpu_output {
    image target; /* RGBA, as HM_SAMPLE_U8 or HM_SAMPLE_F32 */
    hm_tone_map tone_map;
    bool is_data; /* so it gets no sRGB curve */
    float exposure_scale, checker_side, background[2][4];
    float *sums; /* room for four numbers for each pixel of a G-buffer */
} cpu_output;

/* Gives the linear colour and the straight alpha of each lane of a block. */
typedef void block_shader(const void *user, const gbuffer *gbuffer, size_t block, block_plane colors[4]);

typedef struct cpu_kernels {
    const char *name;
    void (*shade)(const cpu_material *material, const cpu_lighting *lighting, const gbuffer *gbuffer,
                  size_t block, block_plane colors[4]);

    /* Tone maps the lanes, averages them by their weights, and writes the band's rows of the target. */
    void (*resolve)(const cpu_output *output, const gbuffer *gbuffer, block_shader *shade, const void *user);
} cpu_kernels;

/* The wider two are for AVX2 and AVX-512, and may be called only where core/cpu.h finds those. */
extern const cpu_kernels CPU_KERNELS_4, CPU_KERNELS_8, CPU_KERNELS_16;

/* Returns the widest kernels that this processor runs, or NULL in a build with no vector types. */
const cpu_kernels *cpu_kernels_best(void);
