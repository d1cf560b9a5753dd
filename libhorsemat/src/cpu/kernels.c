#include "cpu/kernels.h"

#include "core/cpu.h"

const cpu_kernels *cpu_kernels_best(void) {
#ifdef HAS_VECTOR_TYPES
    if (cpu_has_avx512())
        return &CPU_KERNELS_16;
    return cpu_has_avx2() ? &CPU_KERNELS_8 : &CPU_KERNELS_4;
#else
    return NULL;
#endif
}
