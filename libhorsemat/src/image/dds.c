/* Decodes DirectDraw Surface files, with the old header or the Direct3D 10 one. */
#include "image/codecs.h"
#include "image/texels.h"

#include <string.h>

enum { HEADER_SIZE = 128, DX10_HEADER_SIZE = 148 };
enum { HAS_ALPHA = 1, HAS_FOURCC = 4, IS_LUMINANCE = 0x20000 };
enum { IS_YUV = 0x200, IS_SIGNED = 0xC0000 }; /* the second is DDPF_BUMPLUMINANCE and DDPF_BUMPDUDV */
enum { IS_CUBE_OR_VOLUME = 0x200200, DX10_IS_CUBE = 4, DX10_VOLUME = 4 };

static const struct {
    char code[5];
    uint32_t dxgi;
} FOURCCS[] = {{"DXT1", 71}, {"DXT3", 74}, {"DXT5", 77}, {"ATI1", 80}, {"BC4U", 80}, {"BC4S", 81},
               {"ATI2", 83}, {"BC5U", 83}, {"BC5S", 84}, {"\x24", 11}, {"\x72", 41}, {"\x74", 2}};

/* Derives the format of uncompressed texels from the legacy header's channel masks. Returns false unless each
   channel is a whole number of bytes. */
static bool describe_masks(const uint8_t *data, texel_format *format, char order[5]) {
    uint32_t depth = u32_at(data, 88), alpha = u32_at(data, 80) & HAS_ALPHA ? u32_at(data, 104) : 0;
    uint32_t masks[4] = {u32_at(data, 92), u32_at(data, 96), u32_at(data, 100), alpha};
    if (u32_at(data, 80) & IS_LUMINANCE && depth == (alpha ? 16 : 8)) /* some writers get these masks wrong */
        memcpy(masks, (uint32_t[]){0xFF, 0, 0, alpha ? 0xFF00 : 0}, sizeof masks);
    bool is_grey = !masks[1] || masks[1] == masks[0], is_deep = masks[0] == 0xFFFF;
    size_t width = is_deep ? 16 : 8, count = depth / width;
    if (depth % width || count < 1 || depth > 32 || !masks[0])
        return false;
    *format = (texel_format){.channels = (uint8_t)((is_grey ? 1 : 3) + (alpha != 0)),
                             .type = is_deep ? HM_SAMPLE_U16 : HM_SAMPLE_U8,
                             .size = (uint8_t)(depth / 8),
                             .order = memset(order, '-', count)};
    for (size_t c = 0; c < 4; c += is_grey ? 3 : 1) {
        size_t i = 0;
        while (i < count && masks[c] != (((uint64_t)1 << width) - 1) << (i * width))
            i++;
        if (i < count)
            order[i] = "0123"[MIN(c, format->channels - 1u)];
        else if (masks[c])
            return false;
    }
    return true;
}

static hm_status find_format(const uint8_t *data, bool is_dx10, const texel_format **out) {
    uint32_t dxgi = is_dx10 ? u32_at(data, HEADER_SIZE) : 0;
    for (size_t i = 0; i < COUNT_OF(FOURCCS); i++)
        if (memcmp(data + 84, FOURCCS[i].code, 4) == 0)
            dxgi = FOURCCS[i].dxgi;
    if ((*out = texels_find_dxgi(dxgi)))
        return HM_OK;
    if (dxgi >= 94 && dxgi <= 96)
        return FAIL(HM_ERROR_UNSUPPORTED, "the DDS file holds BC6H, which is not supported; use EXR or HDR");
    return FAIL(HM_ERROR_UNSUPPORTED, "the DDS file's %s %u is not supported; " TEXEL_FORMATS_READ,
                is_dx10 ? "DXGI format" : "format code", is_dx10 ? dxgi : u32_at(data, 84));
}

/* Copies `level` and its mips, which are consecutive in `data`, to the sink. It keeps none if the file ends
   early. */
static hm_status keep_levels(const texel_level *level, const uint8_t *data, size_t size, sink *sink) {
    mips *kept = sink->kept;
    TRY(texels_allocate_kept(level, sink));
    size_t at = 0;
    for (uint32_t i = 0; i < kept->count; i++) {
        size_t length = mips_level_size(kept, i);
        if (length > size - at) {
            mips_free(sink->host, kept);
            break;
        }
        memcpy(kept->levels[i].pixels, data + at, length);
        at += length;
    }
    return HM_OK;
}

hm_status dds_decode(const uint8_t *data, size_t size, sink *sink) {
    bool has_code = size >= HEADER_SIZE && u32_at(data, 80) & HAS_FOURCC;
    bool is_dx10 = has_code && memcmp(data + 84, "DX10", 4) == 0;
    uint64_t at = is_dx10 ? DX10_HEADER_SIZE : HEADER_SIZE;
    if (size < at)
        return FAIL_TRUNCATED("DDS");
    if (u32_at(data, 112) & IS_CUBE_OR_VOLUME ||
        (is_dx10 &&
         (u32_at(data, 132) == DX10_VOLUME || u32_at(data, 136) & DX10_IS_CUBE || u32_at(data, 140) > 1)))
        return FAIL_LAYERED("DDS");
    char order[5] = "";
    texel_format plain;
    texel_level full = {&plain, u32_at(data, 16), u32_at(data, 12), false};
    TRY(image_check_size(full.width, full.height));
    if (has_code)
        TRY(find_format(data, is_dx10, &full.format));
    else if (u32_at(data, 80) & (IS_YUV | IS_SIGNED))
        return FAIL(HM_ERROR_UNSUPPORTED, "the DDS file's channels are signed or YUV; " TEXEL_FORMATS_READ);
    else if (!describe_masks(data, &plain, order))
        return FAIL(HM_ERROR_UNSUPPORTED, "the DDS file's channels are not whole bytes; " TEXEL_FORMATS_READ);

    texel_level level = full;
    uint32_t stored = MAX(u32_at(data, 28), 1);
    for (; stored > 1; stored--) {
        uint64_t skipped = texels_size(&level);
        if (!texels_next_mip(&level, &full, sink))
            break;
        at += skipped;
    }
    if (at + texels_size(&level) > size)
        return FAIL_TRUNCATED("DDS");
    if (texels_can_stay_compressed(&level, &full, stored, sink)) {
        TRY(keep_levels(&level, data + at, size - at, sink));
        if (sink->kept->blocks)
            return HM_OK;
    }
    return texels_decode(&level, data + at, sink);
}
