/* Exports shaders for other graphics APIs through libhorsemat_compiler, which is loaded when it is first
   needed. */
#pragma once

#include "shader/generate.h"

/* Compiles a variant for a target. Each of `stages` starts empty, and those that the shader has are filled.
   With no `stages`, it only checks that the GLSL compiles. */
hm_status export_variant(const variant *variant, hm_target target, uint32_t version, report *report,
                         buffer stages[HM_STAGE_COUNT]);

/* Compiles GLSL in Vulkan's dialect for a device, to SPIR-V or to HLSL. With `keeps_lines`, #line directives
 * name the GLSL's lines in a file called "0". `file` takes the errors that have no place of their own. */
hm_status export_stages(const host *host, const program_source *program, hm_target target, bool keeps_lines,
                        const char *file, report *report, buffer stages[HM_STAGE_COUNT]);

/* Writes the versions of glslang and SPIRV-Cross. */
hm_status export_describe_compiler(buffer *text);
