#include "core/cpu.h"

#include <stdlib.h>

bool cpu_is_wide(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && !getenv("HORSEMAT_PORTABLE");
#else
    return false;
#endif
}
