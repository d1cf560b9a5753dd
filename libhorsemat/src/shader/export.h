/* Exports shaders for other graphics APIs through libhorsemat_compiler, which is loaded when it is first
   needed. */
#pragma once

#include "shader/generate.h"

/* Compiles a variant for a target. The buffers in `stages` start empty, and one is filled for each stage that
   the shader has. If `stages` is NULL, this only checks that the GLSL compiles. */
hm_status export_variant(const variant *variant, hm_target target, uint32_t version, report *report,
                         buffer stages[HM_STAGE_COUNT]);

/* Compiles GLSL that was generated for SPIR-V to a device's SPIR-V or HLSL. With `keeps_lines`, #line
   directives refer to the GLSL's lines in a file called "0". Errors with no source location are reported at
   `file`. */
hm_status export_stages(const host *host, const program_source *program, hm_target target, bool keeps_lines,
                        const char *file, report *report, buffer stages[HM_STAGE_COUNT]);

/* Writes the versions of glslang and SPIRV-Cross. */
hm_status export_describe_compiler(buffer *text);
