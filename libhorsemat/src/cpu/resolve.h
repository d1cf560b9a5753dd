/* Converts the colours of a G-buffer's lanes to rows of the image, as Library/Output.glsl does with
   samples. */
#pragma once

#include "cpu/kernels.h"
#include "cpu/tone_maps.h"

/* Follows hm_expose_sample, and premultiplies by each lane's alpha and weight. */
static void expose(const cpu_output *output, const float *weights, block_plane colors[4]) {
    const bool is_float = output->target.type == HM_SAMPLE_F32;
    for (size_t i = 0; i < VECTORS; i++) {
        vfloat color[3];
        for (size_t c = 0; c < 3; c++)
            color[c] = clamp(load(colors[c], i) * output->exposure_scale, 0, is_float ? 1e30f : 1e9f);
        if (!is_float)
            tone_map(output->tone_map, color);
        const vfloat alpha = clamp(load(colors[3], i), 0, 1) * load(weights, i);
        for (size_t c = 0; c < 3; c++)
            store(colors[c], i, color[c] * alpha);
        store(colors[3], i, alpha);
    }
}

static void accumulate(const gbuffer *gbuffer, size_t block, block_plane colors[4], float *sums) {
    for (size_t c = 0; c < 4; c++) {
        for (size_t quad = 0; quad < BLOCK_QUADS; quad++) {
            float *first = sums + c * gbuffer->pixel_count + gbuffer->blocks[block].pixels[quad];
            for (size_t corner = 0; corner < QUAD_CORNERS; corner++)
                first[corner / 2 * gbuffer->pitch + corner % 2] += colors[c][corner * BLOCK_QUADS + quad];
        }
    }
}

/* Composites LANES pixels over the background, starting at (x, y) from the top left. */
static ALWAYS_INLINE void add_background(const cpu_output *output, size_t x, size_t y, vfloat color[4]) {
    static const float STEPS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const vint column = to_int((load(STEPS, 0) + (float)x + 0.5f) / output->checker_side);
    const vint is_first = ((column + (int32_t)(((float)y + 0.5f) / output->checker_side)) & 1) == 0;
    const vfloat uncovered = 1 - color[3];
    for (size_t c = 0; c < 4; c++) {
        vfloat behind = choose(is_first, splat(output->background[0][c]), splat(output->background[1][c]));
        if (c < 3 && output->is_data && output->target.type != HM_SAMPLE_F32)
            behind = encode_srgb(at_most(behind, 1));
        color[c] += behind * uncovered;
    }
}

static ALWAYS_INLINE void write_pixels(const cpu_output *output, vfloat color[4], size_t count,
                                       uint8_t *out) {
    const vfloat inverse = 1 / at_least(color[3], 1e-20f);
    for (size_t c = 0; c < 3; c++)
        color[c] *= inverse;
    if (output->target.type == HM_SAMPLE_F32) {
        for (size_t i = 0; i < 4 * count; i++)
            memcpy(out + i * sizeof(float), (const float *)&color[i % 4] + i / 4, sizeof(float));
        return;
    }
    vint packed = {0};
    for (int c = 0; c < 4; c++) {
        const vfloat linear = clamp(color[c], 0, 1);
        const vfloat encoded = c == 3 || output->is_data ? linear : encode_srgb(linear);
        packed |= shift_left(to_int(encoded * UINT8_MAX + 0.5f), 8 * c);
    }
    if (count == LANES)
        memcpy(out, &packed, sizeof packed);
    else
        memcpy(out, &packed, count * sizeof(int32_t));
}

static void write_row(const cpu_output *output, const gbuffer *gbuffer, size_t row) {
    const image *target = &output->target;
    const size_t y = target->height - 1 - (gbuffer->first_row + row),
                 pixel_size = 4 * image_sample_size(target->type);
    const bool has_background = output->background[0][3] > 0;
    uint8_t *pixels = (uint8_t *)target->pixels + y * image_row_size(target);
    memset(pixels, 0, image_row_size(target));
    for (size_t x = 0, at = row * gbuffer->pitch; x < target->width; x += LANES, at += LANES) {
        vfloat color[4];
        for (size_t c = 0; c < 4; c++)
            color[c] = load(output->sums + c * gbuffer->pixel_count + at, 0);
        if (!has_background && !any(color[3] > 0))
            continue;
        if (has_background)
            add_background(output, x, y, color);
        write_pixels(output, color, MIN(target->width - x, LANES), pixels + x * pixel_size);
    }
}

static void resolve_band(const cpu_output *output, const gbuffer *gbuffer, block_shader *shade,
                         const void *user) {
    memset(output->sums, 0, 4 * gbuffer->pixel_count * sizeof(float));
    for (size_t block = 0; block < gbuffer->block_count; block++) {
        block_plane colors[4];
        shade(user, gbuffer, block, colors);
        expose(output, gbuffer_planes(gbuffer, block)[PLANE_WEIGHT], colors);
        accumulate(gbuffer, block, colors, output->sums);
    }
    for (size_t row = 0; row < gbuffer->rows; row++)
        write_row(output, gbuffer, row);
}
