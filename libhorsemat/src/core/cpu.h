/* Detects the processor's vector extensions. The portable and the SIMD versions of any code give identical
   results. */
#pragma once

#include "core/compiler.h"

/* These return whether the CPU has AVX2 with BMI2, and whether it also has AVX-512 F, BW, DQ and VL. Setting
   HORSEMAT_PORTABLE makes both return false. */
bool cpu_has_avx2(void);
bool cpu_has_avx512(void);
