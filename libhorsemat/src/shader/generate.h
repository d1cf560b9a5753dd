/* Builds a variant's GLSL: our library, the uniforms, and the author's blocks, as one text for each stage. */
#pragma once

#include "shader/variant.h"

/* Describes the conventions that generated GLSL must follow for a device or an export target. A zeroed one is
   plain GLSL 330, with the clip space that authors write for. */
typedef struct dialect {
    bool is_for_spirv;       /* bindings and locations are declared in the source */
    bool remaps_depth;       /* the device's clip-space depth starts at 0, and not at -w */
    bool flips_y;            /* the device puts row 0 of a target at Y = 1; this needs remaps_depth too */
    bool writes_sample_mask; /* the shader emulates alpha to coverage, for a device with no alpha to one */
} dialect;

/* Holds the GLSL of each stage. A stage that the shader lacks is empty. */
typedef struct program_source {
    source stages[HM_STAGE_COUNT];
} program_source;

/* Generates the GLSL of every stage, and reports one that is too complex to hand to a compiler. Call
   generate_free even if it fails. */
hm_status generate_program(const variant *variant, dialect dialect, report *report, program_source *out);

/* Defines HM_TONE_MAP, and hm_srgb_encode. */
void generate_tone_map(hm_tone_map tone_map, source *out);

void generate_free(program_source *program);

/* Appends only the version line and the macros that all our GLSL starts from. */
void generate_prologue(dialect dialect, hm_stage stage, uint32_t version, source *out);
