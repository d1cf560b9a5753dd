/* Says what baking makes of a shader, and defines what Library/BakeMain.glsl and the renderer agree on. */
#pragma once

#include "shader/shader.h"

enum { SURFACE_FIELD_COUNT = HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION_COLOR + 1 };

extern const struct surface_field {
    const char *name;
    uint32_t floats;
} SURFACE_FIELDS[SURFACE_FIELD_COUNT];

/* Lists what a baking draw writes. Alpha is 1 wherever it writes. */
typedef enum bake_output {
    BAKE_COVERAGE,    /* 1 in red; the Surface block is not run */
    BAKE_VALUES,      /* the chosen components */
    BAKE_DIFFERENCES, /* in red and green, a bit for each field that differs; in blue, 1 if any is not finite
                       */
} bake_output;

/* This many bits of BAKE_DIFFERENCES are in each channel, since a float holds them exactly. */
enum { BAKE_BITS_PER_CHANNEL = 24 };

/* Follows the frame's block in a baking variant, and matches the std140 layout in Library/Frame.glsl. */
typedef struct bake_block {
    int32_t components[3]; /* each is 3 * field + component, or -1 for none */
    int32_t output;        /* a bake_output */
    float view_direction[4], light_direction[4], light_color[4];
    float reference[SURFACE_FIELD_COUNT][4];
} bake_block;

/* Returns why a shader cannot be baked, or NULL if it can. */
const char *bake_obstacle(const shader *shader);

/* Appends the macros that Library/BakeMain.glsl needs. */
void bake_add_defines(const shader *shader, source *out);

/* Writes what hm_bake_describe gives. */
void bake_describe(const shader *shader, buffer *json);
