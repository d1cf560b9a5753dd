/* Builds the kernels for AVX2. */
#define LANES 8

#include "cpu/resolve.h"
#include "cpu/shading.h"

const cpu_kernels CPU_KERNELS_8 = {"AVX2", shade_block, resolve_band};
