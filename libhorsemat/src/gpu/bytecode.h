/* Keeps the compiled stages of programs in the disk cache. */
#pragma once

#include "gpu/gpu.h"

/* Compiles each stage that the program has into its element of `code`. The buffers start empty. */
typedef hm_status bytecode_compiler(const gpu *gpu, const gpu_program_desc *desc,
                                    buffer code[HM_STAGE_COUNT]);

/* Returns the disk cache key of a program's bytecode. `format` names the kind of bytecode. */
uint64_t bytecode_key(const char *format, const program_source *source);

/* Reads a program's code from the cache, or else compiles and stores it. Free `code` even if this fails. */
hm_status bytecode_find(const gpu *gpu, const gpu_program_desc *desc, uint64_t key,
                        bytecode_compiler *compile, buffer code[HM_STAGE_COUNT]);
