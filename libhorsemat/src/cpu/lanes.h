/* Defines vectors of LANES numbers. The operators of C work on them lane by lane, and a comparison gives a
   mask of all ones or all zeros. The file that includes this defines LANES. */
#pragma once

#include "core/compiler.h"
#include "raster/gbuffer.h"

#include <string.h>

typedef float vfloat VECTOR(4 * LANES);
typedef int32_t vint VECTOR(4 * LANES);
typedef uint32_t vuint VECTOR(4 * LANES);

/* Holds one texel of RGBA floats, at any address. */
typedef float float_texel UNALIGNED_VECTOR(16);

#if LANES == 16 && defined(__AVX512F__)
#define X86(operation) _mm512_##operation##_ps
#elif LANES == 8 && defined(__AVX2__)
#define X86(operation) _mm256_##operation##_ps
#elif LANES == 4 && defined(__SSE2__)
#define X86(operation) _mm_##operation##_ps
#endif
#ifdef X86
#include <immintrin.h>
#endif

/* A block's plane is VECTORS vectors long, and each quad corner takes CORNER_VECTORS of them. */
enum { VECTORS = BLOCK_LANES / LANES, CORNER_VECTORS = BLOCK_QUADS / LANES };

/* These hold a number for each lane of a block, for code that accesses them both by vector and by lane. */
typedef union float_lanes {
    vfloat vectors[VECTORS];
    float lanes[BLOCK_LANES];
} float_lanes;

typedef union int_lanes {
    vint vectors[VECTORS];
    int32_t lanes[BLOCK_LANES];
} int_lanes;

static ALWAYS_INLINE vfloat splat(float value) {
    return value - (vfloat){0};
}

static ALWAYS_INLINE vfloat load(const float *numbers, size_t vector) {
    vfloat loaded;
    memcpy(&loaded, numbers + vector * LANES, sizeof loaded);
    return loaded;
}

static ALWAYS_INLINE void store(float *numbers, size_t vector, vfloat value) {
    memcpy(numbers + vector * LANES, &value, sizeof value);
}

static ALWAYS_INLINE vint to_int(vfloat value) {
    return CONVERT_VECTOR(value, vint);
}

static ALWAYS_INLINE vfloat to_float(vint value) {
    return CONVERT_VECTOR(value, vfloat);
}

/* Shifts as unsigned, so that reaching the sign bit is defined behaviour. */
static ALWAYS_INLINE vint shift_left(vint value, int bits) {
    return (vint)((vuint)value << bits);
}

static ALWAYS_INLINE vfloat choose(vint mask, vfloat if_set, vfloat otherwise) {
    return (vfloat)(((vint)if_set & mask) | ((vint)otherwise & ~mask));
}

static ALWAYS_INLINE bool any(vint mask) {
    uint64_t words[LANES / 2], all = 0;
    memcpy(words, &mask, sizeof words);
    for (size_t i = 0; i < LANES / 2; i++)
        all |= words[i];
    return all != 0;
}

/* vmin and vmax return `b` if either argument is NaN. */
static ALWAYS_INLINE vfloat vmin(vfloat a, vfloat b) {
#ifdef X86
    return X86(min)(a, b);
#else
    return choose(a < b, a, b);
#endif
}

static ALWAYS_INLINE vfloat vmax(vfloat a, vfloat b) {
#ifdef X86
    return X86(max)(a, b);
#else
    return choose(a > b, a, b);
#endif
}

static ALWAYS_INLINE vfloat vsqrt(vfloat value) {
#ifdef X86
    return X86(sqrt)(value);
#else
    for (size_t i = 0; i < LANES; i++)
        value[i] = sqrtf(value[i]);
    return value;
#endif
}

/* These return the limit for NaN. clamp returns the lower limit. */
static ALWAYS_INLINE vfloat at_least(vfloat value, float low) {
    return vmax(value, splat(low));
}

static ALWAYS_INLINE vfloat at_most(vfloat value, float high) {
    return vmin(value, splat(high));
}

static ALWAYS_INLINE vfloat clamp(vfloat value, float low, float high) {
    return at_most(at_least(value, low), high);
}

static ALWAYS_INLINE vfloat mix(vfloat from, vfloat to, vfloat amount) {
    return from + (to - from) * amount;
}

static ALWAYS_INLINE vfloat square(vfloat value) {
    return value * value;
}

static ALWAYS_INLINE vfloat vabs(vfloat value) {
    return (vfloat)((vint)value & INT32_MAX);
}

/* Rounds down. The value must fit in a 32-bit integer. */
static ALWAYS_INLINE vfloat vfloor(vfloat value) {
    vint truncated = to_int(value);
    return to_float(truncated + (to_float(truncated) > value));
}

static ALWAYS_INLINE vfloat fract(vfloat value) {
    value = clamp(value, -1e9f, 1e9f);
    return value - vfloor(value);
}

/* Returns log2 of a positive number, to within 1e-7. It sums the series of atanh for a mantissa near 1. */
static ALWAYS_INLINE vfloat vlog2(vfloat value) {
    const int32_t root_of_half = 0x3f3504f3;
    vint exponent = ((vint)value - root_of_half) >> 23;
    vfloat mantissa = (vfloat)((vint)value - shift_left(exponent, 23));
    vfloat z = (mantissa - 1) / (mantissa + 1), zz = z * z;
    return to_float(exponent) + z * (2.8853901f + zz * (0.9617967f + zz * (0.5770780f + zz * 0.4121986f)));
}

/* Returns 2 to a power, by a fitted polynomial that is accurate to 1e-6. */
static ALWAYS_INLINE vfloat vexp2(vfloat value) {
    value = clamp(value, -126, 126);
    vfloat whole = vfloor(value), f = value - whole;
    vfloat rest = 0.69314799f + f * (0.24020255f + f * (0.05566894f + f * (0.00919046f + f * 0.00178922f)));
    return (1 + f * rest) * (vfloat)shift_left(to_int(whole) + 127, 23);
}

static ALWAYS_INLINE vfloat vpow(vfloat base, vfloat exponent) {
    return vexp2(vlog2(base) * exponent);
}

/* These return a plane's screen-space derivatives within each quad, like dFdx and dFdy. */
static ALWAYS_INLINE vfloat derivative_x(const vfloat plane[VECTORS], size_t vector) {
    return plane[vector | CORNER_VECTORS] - plane[vector & ~(size_t)CORNER_VECTORS];
}

static ALWAYS_INLINE vfloat derivative_y(const vfloat plane[VECTORS], size_t vector) {
    const size_t row = (size_t)2 * CORNER_VECTORS;
    return plane[vector | row] - plane[vector & ~row];
}

static ALWAYS_INLINE void transpose(float_texel rows[4]) {
    const float_texel a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    const float_texel low[2] = {{a[0], b[0], a[1], b[1]}, {c[0], d[0], c[1], d[1]}};
    const float_texel high[2] = {{a[2], b[2], a[3], b[3]}, {c[2], d[2], c[3], d[3]}};
    rows[0] = (float_texel){low[0][0], low[0][1], low[1][0], low[1][1]};
    rows[1] = (float_texel){low[0][2], low[0][3], low[1][2], low[1][3]};
    rows[2] = (float_texel){high[0][0], high[0][1], high[1][0], high[1][1]};
    rows[3] = (float_texel){high[0][2], high[0][3], high[1][2], high[1][3]};
}

typedef struct vfloat3 {
    vfloat x, y, z;
} vfloat3;

static ALWAYS_INLINE vfloat3 splat3(const float value[3]) {
    return (vfloat3){splat(value[0]), splat(value[1]), splat(value[2])};
}

static ALWAYS_INLINE vfloat3 load3(block_plane *planes, size_t vector) {
    return (vfloat3){load(planes[0], vector), load(planes[1], vector), load(planes[2], vector)};
}

static ALWAYS_INLINE vfloat3 choose3(vint mask, vfloat3 a, vfloat3 b) {
    return (vfloat3){choose(mask, a.x, b.x), choose(mask, a.y, b.y), choose(mask, a.z, b.z)};
}

static ALWAYS_INLINE vfloat3 scale(vfloat3 a, vfloat factor) {
    return (vfloat3){a.x * factor, a.y * factor, a.z * factor};
}

/* Returns a + b * factor. */
static ALWAYS_INLINE vfloat3 add_scaled(vfloat3 a, vfloat3 b, vfloat factor) {
    return (vfloat3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static ALWAYS_INLINE vfloat dot(vfloat3 a, vfloat3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static ALWAYS_INLINE vfloat3 cross(vfloat3 a, vfloat3 b) {
    return (vfloat3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static ALWAYS_INLINE vfloat3 normalize(vfloat3 a) {
    return scale(a, 1 / vsqrt(at_least(dot(a, a), 1e-30f)));
}
