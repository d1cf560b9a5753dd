/* Translates SPIR-V to GLSL, GLSL ES, HLSL and MSL with SPIRV-Cross. */
#pragma once

#include "shader/compiler.h"

/* Translates one stage and passes it to the job's `emit`. On failure, it reports the errors and returns
   false. */
bool cross_translate(const compiler_job *job, hm_stage stage, const uint32_t *words, size_t count);
