#include "image/texels.h"

#include <string.h>

static const texel_format FORMATS[] = {
    {{9, 15}, {61}, 1, 1, HM_SAMPLE_U8, NULL, "0", BLOCKS_NONE},
    {{16, 22}, {49}, 3, 2, HM_SAMPLE_U8, NULL, "01", BLOCKS_NONE},
    {{23, 29}, {0}, 3, 3, HM_SAMPLE_U8, NULL, "012", BLOCKS_NONE},
    {{30, 36}, {0}, 3, 3, HM_SAMPLE_U8, NULL, "210", BLOCKS_NONE},
    {{37, 43}, {27, 28, 29}, 4, 4, HM_SAMPLE_U8, NULL, "0123", BLOCKS_NONE},
    {{44, 50}, {87, 90, 91}, 4, 4, HM_SAMPLE_U8, NULL, "2103", BLOCKS_NONE},
    {{0}, {88, 92, 93}, 3, 4, HM_SAMPLE_U8, NULL, "210-", BLOCKS_NONE},
    {{70}, {56}, 1, 2, HM_SAMPLE_U16, NULL, "0", BLOCKS_NONE},
    {{77}, {35}, 3, 4, HM_SAMPLE_U16, NULL, "01", BLOCKS_NONE},
    {{91}, {11}, 4, 8, HM_SAMPLE_U16, NULL, "0123", BLOCKS_NONE},
    {{100}, {41}, 1, 4, HM_SAMPLE_F32, NULL, "0", BLOCKS_NONE},
    {{109}, {2}, 4, 16, HM_SAMPLE_F32, NULL, "0123", BLOCKS_NONE},
    {{131, 132}, {0}, 3, 8, HM_SAMPLE_U8, bc1_decode, NULL, BLOCKS_BC1_OPAQUE},
    {{133, 134}, {70, 71, 72}, 4, 8, HM_SAMPLE_U8, bc1_decode, NULL, BLOCKS_BC1},
    {{135, 136}, {73, 74, 75}, 4, 16, HM_SAMPLE_U8, bc2_decode, NULL, BLOCKS_BC2},
    {{137, 138}, {76, 77, 78}, 4, 16, HM_SAMPLE_U8, bc3_decode, NULL, BLOCKS_BC3},
    {{139}, {79, 80}, 1, 8, HM_SAMPLE_U8, bc4_decode, NULL, BLOCKS_BC4},
    {{140}, {81}, 1, 8, HM_SAMPLE_U8, bc4_signed_decode, NULL, BLOCKS_NONE},
    {{141}, {82, 83}, 3, 16, HM_SAMPLE_U8, bc5_decode, NULL, BLOCKS_BC5},
    {{142}, {84}, 3, 16, HM_SAMPLE_U8, bc5_signed_decode, NULL, BLOCKS_NONE},
    {{145, 146}, {97, 98, 99}, 4, 16, HM_SAMPLE_U8, bc7_decode, NULL, BLOCKS_BC7},
};

const texel_format *texels_find_vulkan(uint32_t number) {
    for (const texel_format *each = FORMATS; number && each < FORMATS + COUNT_OF(FORMATS); each++)
        if (each->vulkan[0] == number || each->vulkan[1] == number)
            return each;
    return NULL;
}

const texel_format *texels_find_dxgi(uint32_t number) {
    for (const texel_format *each = FORMATS; number && each < FORMATS + COUNT_OF(FORMATS); each++)
        if (each->dxgi[0] == number || each->dxgi[1] == number || each->dxgi[2] == number)
            return each;
    return NULL;
}

static uint32_t block_side(const texel_level *level) {
    return level->format->decode ? 4 : 1;
}

static uint64_t blocks_along(const texel_level *level, uint64_t length) {
    return (length + block_side(level) - 1) / block_side(level);
}

uint64_t texels_size(const texel_level *level) {
    return blocks_along(level, level->width) * blocks_along(level, level->height) * level->format->size;
}

bool texels_next_mip(texel_level *level, const texel_level *full, const sink *sink) {
    uint32_t width = MAX(level->width / 2, 1), height = MAX(level->height / 2, 1);
    if (width < sink_side(sink, full->width) || height < sink_side(sink, full->height) ||
        (width == level->width && height == level->height))
        return false;
    level->width = width;
    level->height = height;
    return true;
}

static void unpack_row(const texel_level *level, const uint8_t *from, uint8_t *to) {
    const texel_format *format = level->format;
    size_t sample = image_sample_size(format->type);
    for (uint32_t x = 0; x < level->width; x++, to += format->channels * sample)
        for (const char *place = format->order; *place; place++, from += sample)
            if (*place != '-')
                memcpy(to + (size_t)(*place - '0') * sample, from, sample);
}

static void unpack_blocks(const texel_level *level, const uint8_t *from, uint8_t *to, size_t pitch) {
    const texel_format *format = level->format;
    uint8_t texels[16][4] = {{0}};
    for (size_t x = 0; x < level->width; x += 4, from += format->size) {
        format->decode(from, texels);
        for (size_t i = 0; i < 16; i++)
            for (size_t c = 0; c < format->channels; c++)
                to[i / 4 * pitch + (x + i % 4) * format->channels + c] = texels[i][c];
    }
}

hm_status texels_decode(const texel_level *level, const uint8_t *data, sink *sink) {
    const texel_format *format = level->format;
    TRY(sink_begin(sink, level->width, level->height, format->channels, format->type));
    size_t side = block_side(level), across = blocks_along(level, level->width), held = SIZE_MAX;
    size_t pitch = across * side * format->channels * image_sample_size(format->type);
    uint8_t *band = host_alloc(sink->host, side * pitch);
    if (!band)
        return FAIL_MEMORY();
    for (size_t i = 0; i < level->height; i++) {
        size_t y = level->is_bottom_up ? level->height - 1 - i : i;
        const uint8_t *from = data + y / side * across * format->size;
        if (!format->decode)
            unpack_row(level, from, band);
        else if (y / side != held)
            unpack_blocks(level, from, band, pitch);
        held = y / side;
        sink_add_row(sink, band + y % side * pitch);
    }
    host_free(sink->host, band);
    return HM_OK;
}

static uint32_t count_mips(const texel_level *level) {
    uint32_t count = 1;
    while (MAX(level->width, level->height) >> count)
        count++;
    return count;
}

bool texels_can_stay_compressed(const texel_level *level, const texel_level *full, uint32_t stored,
                                const sink *sink) {
    const texel_format *format = level->format;
    if (!format->blocks || !(sink->block_formats >> format->blocks & 1) || level->is_bottom_up)
        return false;
    if (sink->block_formats & ONLY_WHOLE_BLOCKS && (level->width % 4 || level->height % 4))
        return false;
    bool is_wanted_size =
        level->width == sink_side(sink, full->width) && level->height == sink_side(sink, full->height);
    /* A file's own mips may not have been weighted by alpha. */
    bool needs_weights = sink->request.cutout && format->channels == 4;
    return is_wanted_size && stored >= count_mips(level) && !needs_weights;
}

hm_status texels_allocate_kept(const texel_level *level, sink *sink) {
    mips *kept = sink->kept;
    *kept = (mips){.count = count_mips(level), .blocks = level->format->blocks};
    for (uint32_t i = 0; i < kept->count; i++) {
        kept->levels[i] = (image){NULL, MAX(level->width >> i, 1), MAX(level->height >> i, 1),
                                  level->format->channels, HM_SAMPLE_U8};
        if (!(kept->levels[i].pixels = host_alloc_raw(sink->host, mips_level_size(kept, i))))
            return FAIL_MEMORY();
    }
    return HM_OK;
}

hm_status texels_decode_kept(const host *host, const mips *mips, uint32_t level, image *out) {
    const image *blocks = &mips->levels[level];
    texel_level stored = {FORMATS, blocks->width, blocks->height, false};
    while (stored.format->blocks != mips->blocks)
        stored.format++;
    sink sink = {.host = host};
    return sink_end(&sink, texels_decode(&stored, blocks->pixels, &sink), out);
}
