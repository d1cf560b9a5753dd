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

bool cpu_has_avx512(void) {
#ifdef __x86_64__
    return cpu_has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#else
    return false;
#endif
}
