#include "image/png_filter.h"

#include "core/cpu.h"

#include <string.h>

enum { VECTOR_BYTES = 32 }; /* bytes */

/* Returns the Paeth predictor: the neighbour that is nearest to left + up - corner. The arithmetic is
   rearranged so that little of it depends on `left`, which is computed last. */
static inline int paeth(int left, int up, int corner) {
    int threshold = 3 * corner - up - left;
    int low = left < up ? left : up, high = left < up ? up : left;
    int not_high = high <= threshold ? low : corner;
    return threshold <= low ? high : not_high;
}

static inline uint8_t distance_between(uint8_t a, uint8_t b) {
    return (uint8_t)((a > b ? a : b) - (a < b ? a : b));
}

/* Returns the same as paeth(), by arithmetic that stays within a byte, so that a loop over it vectorises
   well. */
static inline uint8_t paeth_of_bytes(uint8_t left, uint8_t up, uint8_t corner) {
    uint8_t to_left = distance_between(up, corner), to_up = distance_between(left, corner);
    /* The corner can be the nearest only if it lies between the other two. */
    uint8_t to_corner = (uint8_t)(distance_between(to_left, to_up) | -((left < corner) == (up < corner)));
    uint8_t nearer = to_left <= to_up ? left : up, to_nearer = to_left <= to_up ? to_left : to_up;
    return to_nearer <= to_corner ? nearer : corner;
}

static ALWAYS_INLINE void filter_bytes(const uint8_t *row, const uint8_t *above, size_t start, size_t end,
                                       size_t step, uint8_t *restrict out) {
    for (size_t i = start; i < end; i++)
        out[i] = (uint8_t)(row[i] - paeth_of_bytes(row[i - step], above[i], above[i - step]));
}

static ALWAYS_INLINE void filter_row(const uint8_t *row, const uint8_t *above, size_t size, size_t step,
                                     uint8_t *restrict out) {
    for (size_t i = 0; i < step; i++)
        out[i] = (uint8_t)(row[i] - above[i]);
    const size_t whole = step + (size - step) / VECTOR_BYTES * VECTOR_BYTES;
    filter_bytes(row, above, step, whole, step, out);
    /* The last vector overlaps the one before, which is faster than single bytes. */
    if (whole > step)
        filter_bytes(row, above, size - VECTOR_BYTES, size, step, out);
    else
        filter_bytes(row, above, step, size, step, out);
}

static ALWAYS_INLINE void filter_rows(const uint8_t *pixels, size_t size, size_t step, size_t height,
                                      uint8_t *out) {
    *out++ = PNG_FILTER_PAETH;
    for (size_t i = 0; i < size; i++)
        *out++ = (uint8_t)(pixels[i] - (i < step ? 0 : pixels[i - step]));
    for (size_t y = 1; y < height; y++, out += size) {
        *out++ = PNG_FILTER_PAETH;
        filter_row(pixels + y * size, pixels + (y - 1) * size, size, step, out);
    }
}

TARGET_AVX2 static void filter_rows_avx2(const uint8_t *pixels, size_t size, size_t step, size_t height,
                                         uint8_t *out) {
    filter_rows(pixels, size, step, height, out);
}

void png_filter_paeth(const uint8_t *pixels, size_t size, size_t step, size_t height, uint8_t *out) {
    if (cpu_has_avx2())
        filter_rows_avx2(pixels, size, step, height, out);
    else
        filter_rows(pixels, size, step, height, out);
}

/* Unfilters a row one channel at a time, so that the neighbours stay in registers. */
static ALWAYS_INLINE void unfilter_channels(int filter, uint8_t *restrict row, const uint8_t *restrict above,
                                            size_t size, size_t step) {
    for (size_t channel = 0; channel < step; channel++) {
        int left = 0, corner = 0;
        for (size_t i = channel; i < size; i += step) {
            int predicted = left;
            if (filter == PNG_FILTER_AVERAGE)
                predicted = (left + above[i]) / 2;
            if (filter == PNG_FILTER_PAETH)
                predicted = paeth(left, above[i], corner);
            left = row[i] = (uint8_t)(row[i] + predicted);
            corner = above[i];
        }
    }
}

static void unfilter_row(int filter, uint8_t *restrict row, const uint8_t *restrict above, size_t size,
                         size_t step) {
    if (filter == PNG_FILTER_UP)
        for (size_t i = 0; i < size; i++)
            row[i] = (uint8_t)(row[i] + above[i]);
    if (filter == PNG_FILTER_SUB)
        unfilter_channels(PNG_FILTER_SUB, row, above, size, step);
    if (filter == PNG_FILTER_AVERAGE)
        unfilter_channels(PNG_FILTER_AVERAGE, row, above, size, step);
    if (filter == PNG_FILTER_PAETH)
        unfilter_channels(PNG_FILTER_PAETH, row, above, size, step);
}

#ifdef HAS_X86_INTRINSICS

/* Each byte depends on its neighbours to the left and above, so a row cannot be unfiltered in parallel, but a
   diagonal can. Each row gets one vector lane, and runs one pixel behind the row above. */
#include <immintrin.h>

enum { CHUNK = 16, MAX_STEP = 8 };

/* Transposes two 16 x 16 blocks of bytes: one in the low halves of the vectors, and one in the high
   halves. */
TARGET_AVX2 static ALWAYS_INLINE void transpose(__m256i square[CHUNK]) {
    UNROLL(4)
    for (size_t round = 0; round < 4; round++) {
        __m256i mixed[CHUNK];
        UNROLL(8)
        for (size_t i = 0; i < CHUNK / 2; i++) {
            mixed[2 * i] = _mm256_unpacklo_epi8(square[i], square[i + CHUNK / 2]);
            mixed[2 * i + 1] = _mm256_unpackhi_epi8(square[i], square[i + CHUNK / 2]);
        }
        UNROLL(16)
        for (size_t i = 0; i < CHUNK; i++)
            square[i] = mixed[i];
    }
}

TARGET_AVX2 static ALWAYS_INLINE __m256i distance(__m256i a, __m256i b) {
    return _mm256_sub_epi8(_mm256_max_epu8(a, b), _mm256_min_epu8(a, b));
}

TARGET_AVX2 static ALWAYS_INLINE __m256i is_at_most(__m256i a, __m256i b) {
    return _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), a);
}

/* Predicts each lane's byte by that lane's filter. `uses` has a mask of the lanes for each filter. */
TARGET_AVX2 static ALWAYS_INLINE __m256i predict(__m256i left, __m256i up, __m256i corner,
                                                 const __m256i uses[5]) {
    __m256i to_left = distance(up, corner), to_up = distance(left, corner);
    /* If left and up are on the same side of the corner, the corner is never the nearest. */
    __m256i is_outside = _mm256_cmpeq_epi8(is_at_most(left, corner), is_at_most(up, corner));
    __m256i to_corner = _mm256_or_si256(distance(to_left, to_up), is_outside);
    __m256i nearer = _mm256_blendv_epi8(up, left, is_at_most(to_left, to_up));
    __m256i nearest =
        _mm256_blendv_epi8(corner, nearer, is_at_most(_mm256_min_epu8(to_left, to_up), to_corner));
    __m256i odd = _mm256_and_si256(_mm256_xor_si256(left, up), _mm256_set1_epi8(1));
    __m256i average = _mm256_sub_epi8(_mm256_avg_epu8(left, up), odd);
    __m256i plain = _mm256_or_si256(_mm256_and_si256(left, uses[PNG_FILTER_SUB]),
                                    _mm256_and_si256(up, uses[PNG_FILTER_UP]));
    plain = _mm256_or_si256(plain, _mm256_and_si256(average, uses[PNG_FILTER_AVERAGE]));
    return _mm256_or_si256(plain, _mm256_and_si256(nearest, uses[PNG_FILTER_PAETH]));
}

TARGET_AVX2 static void unfilter_diagonals(const png_band *band) {
    const size_t step = band->step, lane_pitch = band->pitch - step;
    const uint8_t *above = band->rows - band->pitch;
    /* `done` and `ups` each start with the last few vectors of the previous chunk. */
    __m256i done[MAX_STEP + CHUNK] = {{0}}, ups[MAX_STEP + CHUNK] = {{0}}, uses[5], square[CHUNK];
    for (size_t filter = 0; filter < 5; filter++)
        uses[filter] = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)band->filters),
                                         _mm256_set1_epi8((char)filter));
    for (size_t at = 0; at < band->size + (PNG_BAND_ROWS - 1) * step; at += CHUNK) {
        uint8_t *low = band->rows + at, *high = low + CHUNK * lane_pitch;
        for (size_t i = 0; i < CHUNK; i++)
            square[i] =
                _mm256_loadu2_m128i((__m128i *)(high + i * lane_pitch), (__m128i *)(low + i * lane_pitch));
        transpose(square);
        for (size_t i = 0, now = MAX_STEP; i < CHUNK; i++, now++) {
            __m256i left = done[now - step];
            __m256i entering = _mm256_permute2x128_si256(_mm256_set1_epi8((char)above[at + i]), left, 0x20);
            ups[now] = _mm256_alignr_epi8(left, entering, 15);
            square[i] = done[now] =
                _mm256_add_epi8(square[i], predict(left, ups[now], ups[now - step], uses));
        }
        for (size_t i = 0; i < MAX_STEP; i++) {
            done[i] = done[CHUNK + i];
            ups[i] = ups[CHUNK + i];
        }
        transpose(square);
        for (size_t i = 0; i < CHUNK; i++)
            _mm256_storeu2_m128i((__m128i *)(high + i * lane_pitch), (__m128i *)(low + i * lane_pitch),
                                 square[i]);
    }
}

#endif

void png_unfilter(const png_band *band, bool use_avx2) {
#ifdef HAS_X86_INTRINSICS
    if (use_avx2) {
        unfilter_diagonals(band);
        return;
    }
#endif
    (void)use_avx2;
    for (size_t y = 0; y < PNG_BAND_ROWS; y++) {
        uint8_t *row = band->rows + y * band->pitch;
        unfilter_row(band->filters[y], row, row - band->pitch, band->size, band->step);
    }
}
