/* Chooses how to compress an 8-bit RGBA image, from a sample of its filtered rows. The aim is the fastest way
   that stays within a tenth of the size that libdeflate's fastest level gives. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum png_strategy {
    PNG_FIND_RUNS,    /* of one pixel, for noisy images, which repeat little else */
    PNG_FIND_MATCHES, /* of several pixels */
    PNG_GENERAL,      /* leave it to libdeflate, since shorter matches would pay */
} png_strategy;

/* Each row is a filter byte and `width` pixels. */
png_strategy png_survey(const uint8_t *rows, size_t width, size_t height);
