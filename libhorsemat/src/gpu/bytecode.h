/* Keeps the compiled stages of programs in the disk cache. */
#pragma once

#include "gpu/gpu.h"

/* Fills those of `code` whose stage the program has. Each starts empty. */
typedef hm_status bytecode_compiler(const gpu *gpu, const gpu_program_desc *desc,
                                    buffer code[HM_STAGE_COUNT]);

/* Returns the cache key of a program's code in the format of this name. */
uint64_t bytecode_key(const char *format, const program_source *source);

/* Reads a program's code from the cache, or else compiles and stores it. Free `code` even if this fails. */
hm_status bytecode_find(const gpu *gpu, const gpu_program_desc *desc, uint64_t key,
                        bytecode_compiler *compile, buffer code[HM_STAGE_COUNT]);
