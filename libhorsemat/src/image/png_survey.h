/* Chooses how to compress an 8-bit RGBA image, from a sample of its filtered rows. It picks the fastest
   method whose output is within 10% of the size that libdeflate's fastest level gives. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum png_strategy {
    PNG_FIND_RUNS,    /* match only runs of one pixel; for noisy images, which repeat little else */
    PNG_FIND_MATCHES, /* match any sequence of several pixels */
    PNG_GENERAL,      /* use libdeflate, since matches shorter than ours would save space */
} png_strategy;

/* Each row is a filter byte and `width` pixels. */
png_strategy png_survey(const uint8_t *rows, size_t width, size_t height);
