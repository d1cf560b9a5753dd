/* Defines render states, as a shader's States block and a material's "states" give them. */
#pragma once

#include "core/fields.h"

typedef struct states {
    field_set given;
    hm_cull_mode cull_mode;
    hm_depth_func depth_func;
    hm_blend_mode blend_mode;
    int32_t render_queue; /* lower queues draw first */
    bool depth_test, depth_write, cast_shadows, receive_shadows;
} states;

extern const field STATE_FIELDS[];

const char *states_blend_name(hm_blend_mode mode);

static inline bool states_is_blended(hm_blend_mode mode) {
    return mode >= HM_BLEND_MODE_ALPHA;
}

/* Resolves every state: the material's value if it has one, else the shader's, else the default for the blend
   mode. */
states states_resolve(const states *of_shader, const states *of_material);
