/* Removes the byte stuffing from a JPEG scan (ITU-T T.81, section B.1.1.5), so that it can be read as plain
   bits. Each restart marker becomes four bytes of ones and a zero byte. That is an invalid Huffman code, so
   the decoder finds it on its slow path, and needs no check on its fast path. */
#pragma once

#include "core/host.h"

#include <stdint.h>

enum {
    JPEG_RESTART_ONES = 32,
    JPEG_RESTART_BITS = 40,
};

typedef struct jpeg_scan {
    uint8_t *data; /* followed by 8 zero bytes; release it with host_free */
    size_t bit_count;
} jpeg_scan;

/* Reads the rest of a file, which must have `restarts` restart markers in order, and then the end marker.
   Returns false if it does not, or if memory runs out. Release scan->data in either case. */
bool jpeg_scan_read(const host *host, const uint8_t *file, size_t size, size_t restarts, jpeg_scan *scan);

/* Returns whether a restart marker's ones end just before `bit`. */
bool jpeg_scan_is_restart(const jpeg_scan *scan, size_t bit);
