/* SPIR-V to GLSL, GLSL ES, HLSL and MSL, on SPIRV-Cross. */
#pragma once

#include "shader/compiler.h"

/* Emits the stage, or complains and returns false. */
bool cross_translate(const compiler_job *job, hm_stage stage, const uint32_t *words, size_t count);
