#include "image/png_filter.h"

#include <stdlib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Whichever of the three is nearest to left + up - corner, rearranged so that little waits on `left`. */
static inline int paeth(int left, int up, int corner) {
    int threshold = 3 * corner - up - left;
    int low = left < up ? left : up, high = left < up ? up : left;
    int not_high = high <= threshold ? low : corner;
    return threshold <= low ? high : not_high;
}

/* One channel at a time, so that the neighbours stay in registers. */
static inline void unfilter_channels(int filter, const uint8_t *restrict row, const uint8_t *restrict above,
                                     uint8_t *restrict out, size_t size, size_t step) {
    for (size_t channel = 0; channel < step; channel++) {
        int left = 0, corner = 0;
        for (size_t i = channel; i < size; i += step) {
            int predicted = left;
            if (filter == PNG_FILTER_AVERAGE)
                predicted = (left + above[i]) / 2;
            if (filter == PNG_FILTER_PAETH)
                predicted = paeth(left, above[i], corner);
            left = out[i] = (uint8_t)(row[i] + predicted);
            corner = above[i];
        }
    }
}

bool png_unfilter_portable(int filter, const uint8_t *restrict row, const uint8_t *restrict above,
                           uint8_t *restrict out, size_t size, size_t step) {
    switch (filter) {
    case PNG_FILTER_NONE:
        memcpy(out, row, size);
        return true;
    case PNG_FILTER_UP:
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(row[i] + above[i]);
        return true;
    case PNG_FILTER_SUB:
        unfilter_channels(PNG_FILTER_SUB, row, above, out, size, step);
        return true;
    case PNG_FILTER_AVERAGE:
        unfilter_channels(PNG_FILTER_AVERAGE, row, above, out, size, step);
        return true;
    case PNG_FILTER_PAETH:
        unfilter_channels(PNG_FILTER_PAETH, row, above, out, size, step);
        return true;
    default:
        return false;
    }
}

#ifdef __SSE2__

static inline __m128i load_lanes(const uint8_t *bytes) {
    return _mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i *)bytes), _mm_setzero_si128());
}

static inline __m128i choose(__m128i mask, __m128i if_set, __m128i if_clear) {
    return _mm_or_si128(_mm_and_si128(mask, if_set), _mm_andnot_si128(mask, if_clear));
}

static inline __m128i paeth_lanes(__m128i left, __m128i up, __m128i corner) {
    __m128i threshold = _mm_sub_epi16(_mm_sub_epi16(_mm_mullo_epi16(corner, _mm_set1_epi16(3)), up), left);
    __m128i low = _mm_min_epi16(left, up), high = _mm_max_epi16(left, up);
    return choose(_mm_cmpgt_epi16(threshold, low), choose(_mm_cmpgt_epi16(high, threshold), corner, low),
                  high);
}

/* One pixel at a time, with a 16-bit lane for each of its bytes. The next pixel overwrites the spare lanes.
 */
static inline void unfilter_pixels(int filter, const uint8_t *row, const uint8_t *above, uint8_t *out,
                                   size_t size, size_t step) {
    __m128i left = _mm_setzero_si128(), corner = left;
    for (size_t i = 0; i < size; i += step) {
        __m128i up = load_lanes(above + i), predicted = left;
        if (filter == PNG_FILTER_AVERAGE)
            predicted = _mm_srli_epi16(_mm_add_epi16(left, up), 1);
        if (filter == PNG_FILTER_PAETH)
            predicted = paeth_lanes(left, up, corner);
        left = _mm_add_epi8(load_lanes(row + i), predicted);
        corner = up;
        _mm_storel_epi64((__m128i *)(out + i), _mm_packus_epi16(left, left));
    }
}

#endif

bool png_unfilter(int filter, const uint8_t *row, const uint8_t *above, uint8_t *out, size_t size,
                  size_t step) {
#ifdef __SSE2__
    if (step > 1 &&
        (filter == PNG_FILTER_SUB || filter == PNG_FILTER_AVERAGE || filter == PNG_FILTER_PAETH)) {
        unfilter_pixels(filter, row, above, out, size, step);
        return true;
    }
#endif
    return png_unfilter_portable(filter, row, above, out, size, step);
}
