/* Builds the kernels for AVX-512. */
#define LANES 16

#include "cpu/resolve.h"
#include "cpu/shading.h"

const cpu_kernels CPU_KERNELS_16 = {"AVX-512", shade_block, resolve_band};
