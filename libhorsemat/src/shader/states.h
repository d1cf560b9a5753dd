/* Render states, as a shader's States block and a material's "states" give them. */
#pragma once

#include "core/fields.h"

typedef enum cull_mode { CULL_BACK, CULL_FRONT, CULL_NONE } cull_mode;

typedef enum depth_func {
    DEPTH_LESS_EQUAL,
    DEPTH_LESS,
    DEPTH_EQUAL,
    DEPTH_NOT_EQUAL,
    DEPTH_GREATER,
    DEPTH_GREATER_EQUAL,
    DEPTH_ALWAYS,
    DEPTH_NEVER,
} depth_func;

typedef enum blend_mode {
    BLEND_OPAQUE,
    BLEND_MASK,
    BLEND_ALPHA,
    BLEND_PREMULTIPLIED,
    BLEND_ADDITIVE,
    BLEND_MULTIPLY,
} blend_mode;

typedef struct states {
    field_set given;
    cull_mode cull_mode;
    depth_func depth_func;
    blend_mode blend_mode;
    int32_t render_queue; /* lower queues draw first */
    bool depth_test, depth_write, cast_shadows, receive_shadows;
} states;

extern const field STATE_FIELDS[];

const char *states_blend_name(blend_mode mode);

static inline bool states_is_blended(blend_mode mode) {
    return mode >= BLEND_ALPHA;
}

/* Every state: the material's, else the shader's, else the default for the blend mode. */
states states_resolve(const states *of_shader, const states *of_material);
