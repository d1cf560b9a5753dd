/* Describes how a shader is baked, and defines the data that the renderer passes to Library/BakeMain.glsl. */
#pragma once

#include "shader/shader.h"

enum { SURFACE_FIELD_COUNT = HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION_COLOR + 1 };

extern const struct surface_field {
    const char *name;
    uint32_t floats;
} SURFACE_FIELDS[SURFACE_FIELD_COUNT];

/* Lists the outputs of a baking draw. Alpha is 1 for every fragment that is written. */
typedef enum bake_output {
    BAKE_COVERAGE, /* 1 in red; the Surface block is not run */
    BAKE_VALUES,   /* the chosen components */
    /* Red and green have a bit for each field that differs from the reference. Blue is 1 if any field is not
       finite. */
    BAKE_DIFFERENCES,
} bake_output;

/* Each channel of BAKE_DIFFERENCES holds this many bits, which a float represents exactly. */
enum { BAKE_BITS_PER_CHANNEL = 24 };

/* Follows the frame's block in a baking variant, and matches the std140 layout in Library/Frame.glsl. */
typedef struct bake_block {
    int32_t components[3]; /* each is 3 * field + component, or -1 for none */
    int32_t output;        /* a bake_output */
    float view_direction[4], light_direction[4], light_color[4];
    float reference[SURFACE_FIELD_COUNT][4];
} bake_block;

/* Returns why a shader cannot be baked, or NULL if it can. */
const char *bake_unsupported_reason(const shader *shader);

/* Appends the macros that Library/BakeMain.glsl needs. */
void bake_add_defines(const shader *shader, source *out);

/* Writes the JSON of hm_bake_describe. */
void bake_describe(const shader *shader, buffer *json);
