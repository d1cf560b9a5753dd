/* One program of a shader. */
#pragma once

#include "shader/shader.h"

enum { VIEW_COUNT = HM_VIEW_OPACITY + 1 };

typedef struct variant {
    const shader *shader;
    keyword_set keywords;
    blend_mode blend_mode;
    hm_view view;
} variant;

/* From the names in a descriptor. Those that are unknown go to the report. */
variant variant_from_names(const shader *shader, const hm_variant_desc *desc, report *report);

/* Equal for variants that have the same GLSL, even from two loads of a shader. */
uint64_t variant_key(const variant *variant);

/* Whether the property has a sampler here. The samplers take the material set's slots in property order. */
bool variant_samples(const variant *variant, const property *property);

/* Writes the names of `keywords` as a JSON array. */
void variant_write_keywords(const shader *shader, keyword_set keywords, const char *key, buffer *json);
