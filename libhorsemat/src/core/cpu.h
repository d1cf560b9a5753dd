/* Choosing between portable code and its twin for wider instructions. Both give the same bytes. */
#pragma once

#include <stdbool.h>

#define ALWAYS_INLINE __attribute__((always_inline)) inline

/* A function with this may be called only if cpu_has_avx2(). It leaves out FMA, which rounds differently. */
#ifdef __x86_64__
#define TARGET_AVX2 __attribute__((target("avx2,bmi2")))
#else
#define TARGET_AVX2
#endif

/* False with HORSEMAT_PORTABLE set. */
bool cpu_has_avx2(void);
