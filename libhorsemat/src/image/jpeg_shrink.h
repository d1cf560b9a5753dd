/* Decodes a baseline JPEG directly to a half, a quarter or an eighth of its size. libjpeg can do that too,
   but it decodes every coefficient, and this skips those that are too fine to show. */
#pragma once

#include "image/image.h"

#include <stdio.h> /* jpeglib.h needs FILE */

#include <jpeglib.h>

/* Decodes and downscales a JPEG whose header libjpeg has read, and whose sides are multiples of `divisor`.
   `is_color` approximates averaging in linear light. Returns false if libjpeg must decode the file instead:
   it is not baseline, is damaged, or has too much fine contrast. */
bool jpeg_shrink(const host *host, const struct jpeg_decompress_struct *jpeg, uint32_t divisor, bool is_color,
                 image *out);
