#include "core/cpu.h"

#include "core/os.h"

typedef enum cpu_level { LEVEL_UNKNOWN, LEVEL_PORTABLE, LEVEL_AVX2, LEVEL_AVX512 } cpu_level;

#ifdef HAS_X86_INTRINSICS
static bool has_all(uint32_t bits, uint32_t wanted) {
    return (bits & wanted) == wanted;
}

static cpu_level detect_level(void) {
    const uint32_t osxsave_avx = 1u << 27 | 1u << 28, avx2_bmi2 = 1u << 5 | 1u << 8;
    const uint32_t avx512_f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
    const uint32_t ymm_state = 0x06, zmm_state = 0xE0;
    if (x86_cpuid(0).eax < 7 || !has_all(x86_cpuid(1).ecx, osxsave_avx))
        return LEVEL_PORTABLE;
    const uint32_t features = x86_cpuid(7).ebx, saved = x86_saved_registers();
    if (!has_all(features, avx2_bmi2) || !has_all(saved, ymm_state))
        return LEVEL_PORTABLE;
    return has_all(features, avx512_f_dq_bw_vl) && has_all(saved, zmm_state) ? LEVEL_AVX512 : LEVEL_AVX2;
}
#else
static cpu_level detect_level(void) {
    return LEVEL_PORTABLE;
}
#endif

static cpu_level level(void) {
    static _Atomic cpu_level known; /* cached, since CPUID is slow in a virtual machine */
    if (known == LEVEL_UNKNOWN)
        known = detect_level();
    return os_variable("HORSEMAT_PORTABLE") ? LEVEL_PORTABLE : known;
}

bool cpu_has_avx2(void) {
    return level() >= LEVEL_AVX2;
}

bool cpu_has_avx512(void) {
    return level() >= LEVEL_AVX512;
}
