/* Wraps every compiler extension that the library uses.

   GCC and Clang, including clang-cl, support them all. Any other compiler, such as Microsoft's, gets standard
   C11, and so does a build that defines HM_STANDARD_C. Such a build lacks the two parts that use vector
   types: the CPU backend, and the downscaling JPEG decoder. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "horsemat needs a little-endian processor"
#endif

#if (defined(__GNUC__) || defined(__clang__)) && !defined(HM_STANDARD_C)

#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define NEVER_INLINE __attribute__((noinline))
#define INLINE_ALL_CALLS __attribute__((flatten))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PREFETCH(address) __builtin_prefetch(address)
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(count) PRAGMA(GCC unroll count)

#if defined(__MINGW32__) && !defined(__clang__) /* where plain printf means Microsoft's, which has no %zu */
#define PRINTF_LIKE(string, first) __attribute__((format(gnu_printf, string, first)))
#else
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#endif

/* Put these at the end of a typedef to declare a vector, on which C's operators work lane by lane. An
   unaligned vector may be loaded from an array of its element type. */
#define HAS_VECTOR_TYPES
#define VECTOR(bytes) __attribute__((vector_size(bytes)))
#define UNALIGNED_VECTOR(bytes) __attribute__((vector_size(bytes), aligned(4), may_alias))
#define CONVERT_VECTOR(value, type) __builtin_convertvector(value, type)

static inline unsigned bits_count(uint64_t bits) {
    return (unsigned)__builtin_popcountll(bits);
}

/* These two return the index of the lowest and of the highest set bit. `bits` must not be 0. */
static inline unsigned bits_lowest(uint64_t bits) {
    return (unsigned)__builtin_ctzll(bits);
}

static inline unsigned bits_highest(uint64_t bits) {
    return 63 ^ (unsigned)__builtin_clzll(bits);
}

static inline uint64_t bits_swap_bytes(uint64_t bits) {
    return __builtin_bswap64(bits);
}

#else

#define ALWAYS_INLINE inline
#define NEVER_INLINE
#define UNLIKELY(condition) (condition)
#define UNROLL(count)
#define PRINTF_LIKE(string, first)

static inline unsigned bits_count(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (unsigned)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

static inline unsigned bits_lowest(uint64_t bits) {
    return bits_count(~bits & (bits - 1));
}

static inline unsigned bits_highest(uint64_t bits) {
    for (unsigned shift = 1; shift < 64; shift *= 2)
        bits |= bits >> shift;
    return bits_count(bits) - 1;
}

static inline uint64_t bits_swap_bytes(uint64_t bits) {
    uint64_t swapped = 0;
    for (unsigned i = 0; i < 8; i++, bits >>= 8)
        swapped = swapped << 8 | (bits & 0xFF);
    return swapped;
}

#endif

#if defined(HAS_VECTOR_TYPES) && defined(__x86_64__)

#define HAS_X86_INTRINSICS

/* Compiles a function for AVX2. It may be called only if cpu_has_avx2(). FMA is left out, since it rounds
   differently. */
#define TARGET_AVX2 __attribute__((target("avx2,bmi2")))

typedef struct x86_registers {
    uint32_t eax, ebx, ecx, edx;
} x86_registers;

static inline x86_registers x86_cpuid(uint32_t leaf) {
    x86_registers out;
    __asm__("cpuid" : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx) : "a"(leaf), "c"(0));
    return out;
}

/* Returns XCR0, whose bits say which registers the operating system saves. Call it only if CPUID reports
   OSXSAVE. */
static inline uint32_t x86_saved_registers(void) {
    uint32_t low;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}

#else
#define TARGET_AVX2
#endif
