/* Builds the kernels for SSE2 and NEON. */
#define LANES 4

#include "cpu/resolve.h"
#include "cpu/shading.h"

const cpu_kernels CPU_KERNELS_4 = {"4 lanes", shade_block, resolve_band};
