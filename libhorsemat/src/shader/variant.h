/* One program of a shader, and its GLSL. */
#pragma once

#include "shader/shader.h"

typedef enum stage { STAGE_VERTEX, STAGE_FRAGMENT, STAGE_COUNT } stage;

enum { VIEW_COUNT = HM_VIEW_OPACITY + 1 };

typedef struct variant {
    const shader *shader;
    keyword_set keywords;
    blend_mode blend_mode;
    hm_view view;
} variant;

/* Equal for variants that have the same GLSL, even from two loads of a shader. */
uint64_t variant_key(const variant *variant);

/* Whether the property has a sampler here. The samplers take the material set's slots in property order. */
bool variant_samples(const variant *variant, const property *property);

/* Appends GLSL 330. */
void variant_generate(const variant *variant, stage stage, source *out);

/* Appends only the version line and the macros that all our GLSL starts from. */
void variant_begin_stage(stage stage, source *out);
