/* Chooses between portable code and its AVX2 version. Both give the same bytes. */
#pragma once

#include <stdbool.h>

#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define NEVER_INLINE __attribute__((noinline))

/* Compiles a function for AVX2. It may be called only if cpu_has_avx2(). FMA is left out, since it rounds
   differently. */
#ifdef __x86_64__
#define TARGET_AVX2 __attribute__((target("avx2,bmi2")))
#else
#define TARGET_AVX2
#endif

/* These return whether the CPU has AVX2 with BMI2, and whether it also has AVX-512 F, BW, DQ and VL. Setting
   HORSEMAT_PORTABLE makes both return false. */
bool cpu_has_avx2(void);
bool cpu_has_avx512(void);
