/* Decodes a baseline JPEG straight to a half, a quarter or an eighth of its size. libjpeg can too, but it
   works out every coefficient, where this steps over those that are too fine to show. */
#pragma once

#include "image/image.h"

#include <stdio.h> /* jpeglib.h needs FILE */

#include <jpeglib.h>

/* Decodes and shrinks a JPEG whose header libjpeg has read, and whose sides are multiples of `divisor`.
   `is_color` averages as if in linear light. Returns false to leave the file to libjpeg, if it is of another
   kind, is damaged, or has too much fine contrast. */
bool jpeg_shrink(const host *host, const struct jpeg_decompress_struct *jpeg, uint32_t divisor, bool is_color,
                 image *out);
