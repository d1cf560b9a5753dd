/* Chooses between portable code and its AVX2 version. Both give the same bytes. */
#pragma once

#include <stdbool.h>

#define ALWAYS_INLINE __attribute__((always_inline)) inline

/* Compiles a function for AVX2. It may be called only if cpu_has_avx2(). FMA is left out, since it rounds
   differently. */
#ifdef __x86_64__
#define TARGET_AVX2 __attribute__((target("avx2,bmi2")))
#else
#define TARGET_AVX2
#endif

/* Returns whether the CPU has AVX2 and BMI2. Setting HORSEMAT_PORTABLE makes it return false. */
bool cpu_has_avx2(void);
