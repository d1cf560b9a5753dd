#include "image/jpeg_scan.h"

#include <string.h>

enum { FIRST_RESTART = 0xD0, END_OF_IMAGE = 0xD9, PADDING = 8 };

static const uint8_t RESTART[JPEG_RESTART_BITS / 8] = {0xFF, 0xFF, 0xFF, 0xFF, 0};

/* Valid codes never produce this many ones in a row, and they would be mistaken for a restart marker. */
static const uint8_t STUFFED_ONES[8] = {0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0};

typedef uint8_t bytes VECTOR(16);

/* Copies the bytes before the first 0xFF, and returns how many there are. It may write more, up to `size`
   bytes. The spans are too short for memchr and memcpy to be faster. */
static size_t copy_plain_bytes(uint8_t *to, const uint8_t *from, size_t size) {
    size_t count = 0;
    for (; count + sizeof(bytes) <= size; count += sizeof(bytes)) {
        bytes chunk;
        memcpy(&chunk, from + count, sizeof chunk);
        memcpy(to + count, &chunk, sizeof chunk);
        const bytes marks = (bytes)(chunk == 0xFF);
        uint64_t halves[2];
        memcpy(halves, &marks, sizeof halves);
        if (halves[0] | halves[1]) {
            const size_t half = !halves[0];
            return count + 8 * half + bits_lowest(halves[0] | (halves[1] & -(uint64_t)half)) / 8;
        }
    }
    for (; count < size && from[count] != 0xFF; count++)
        to[count] = from[count];
    return count;
}

bool jpeg_scan_read(const host *host, const uint8_t *file, size_t size, size_t restarts, jpeg_scan *scan) {
    uint8_t *to = scan->data = host_alloc_raw(host, size + restarts * sizeof RESTART + PADDING);
    if (!to)
        return false;
    size_t found = 0;
    for (const uint8_t *from = file, *end = file + size;; from += 2) {
        const size_t count = copy_plain_bytes(to, from, (size_t)(end - from));
        to += count;
        from += count;
        const size_t left = (size_t)(end - from);
        if (left < 2 || (left >= sizeof STUFFED_ONES && !memcmp(from, STUFFED_ONES, sizeof STUFFED_ONES)))
            return false;
        if (from[1] == 0) {
            *to++ = 0xFF;
        } else if (found < restarts && from[1] == FIRST_RESTART + found % 8) {
            memcpy(to, RESTART, sizeof RESTART);
            to += sizeof RESTART;
            found++;
        } else {
            memset(to, 0, PADDING);
            scan->bit_count = 8 * (size_t)(to - scan->data);
            return found == restarts && from[1] == END_OF_IMAGE;
        }
    }
}

bool jpeg_scan_is_restart(const jpeg_scan *scan, size_t bit) {
    return bit % 8 == 0 && bit >= JPEG_RESTART_ONES &&
           memcmp(scan->data + (bit - JPEG_RESTART_ONES) / 8, RESTART, sizeof RESTART) == 0;
}
