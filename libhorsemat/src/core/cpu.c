#include "core/cpu.h"

#include "core/os.h"

bool cpu_has_avx2(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           !os_variable("HORSEMAT_PORTABLE");
#else
    return false;
#endif
}
