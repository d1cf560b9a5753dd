/* Builds a variant's GLSL: our library, the uniforms, and the author's blocks, as one text for each stage. */
#pragma once

#include "shader/variant.h"

typedef enum dialect {
    DIALECT_OPENGL,
    DIALECT_VULKAN,
    DIALECT_VULKAN_REMAPPED, /* for a driver that cannot be told that clip space's depth starts at -1 */
    DIALECT_DIRECT3D         /* that too, on its way to HLSL: Y is flipped, and there is no alpha to one */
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
