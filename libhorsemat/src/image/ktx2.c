/* KTX 2.0 files that are not supercompressed. */
#include "image/codecs.h"
#include "image/texels.h"

#include <string.h>

enum { LEVELS_AT = 80, LEVEL_ENTRY_SIZE = 24, BASIS_LZ = 1 };

static uint32_t field(const uint8_t *data, size_t at) {
    return (uint32_t)little_endian(data + at, 4);
}

/* The key/value list may say that the rows go up. */
static bool is_bottom_up(const uint8_t *data, size_t size) {
    static const char UPWARD[] = "KTXorientation\0ru";
    uint64_t at = field(data, 56), end = MIN(at + field(data, 60), size);
    for (; at + 4 + sizeof UPWARD - 1 <= end; at += 4 + ((uint64_t)field(data, at) + 3) / 4 * 4)
        if (memcmp(data + at + 4, UPWARD, sizeof UPWARD - 1) == 0)
            return true;
    return false;
}

static hm_status read_header(const uint8_t *data, size_t size, texel_level *full) {
    uint32_t format = field(data, 12), supercompression = field(data, 44);
    if (format == 0 || supercompression == BASIS_LZ)
        return FAIL(HM_ERROR_UNSUPPORTED,
                    "the KTX2 file holds Basis Universal (%s), which is not supported; "
                    "transcode it to BC7 or RGBA8 with `ktx transcode`",
                    supercompression == BASIS_LZ ? "ETC1S" : "UASTC");
    if (supercompression)
        return FAIL(HM_ERROR_UNSUPPORTED, "the KTX2 file is supercompressed with %s, which is not supported",
                    supercompression == 2 ? "Zstandard" : "zlib or a vendor's scheme");
    if (field(data, 28) > 1 || field(data, 32) > 1 || field(data, 36) > 1)
        return FAIL_LAYERED("KTX2");
    *full = (texel_level){texels_find_vulkan(format), field(data, 20), MAX(field(data, 24), 1),
                          is_bottom_up(data, size)};
    if (!full->format)
        return FAIL(HM_ERROR_UNSUPPORTED, "the KTX2 file's VkFormat %u is not supported; " TEXEL_FORMATS_READ,
                    format);
    return image_check_size(full->width, full->height);
}

hm_status ktx2_decode(const uint8_t *data, size_t size, sink *sink) {
    if (size < LEVELS_AT || LEVELS_AT + (uint64_t)LEVEL_ENTRY_SIZE * MAX(field(data, 40), 1) > size)
        return FAIL_TRUNCATED("KTX2");
    texel_level full;
    TRY(read_header(data, size, &full));
    texel_level level = full;
    const uint8_t *entry = data + LEVELS_AT;
    for (uint32_t i = 1; i < field(data, 40) && texels_descend(&level, &full, sink); i++)
        entry += LEVEL_ENTRY_SIZE;
    uint64_t at = little_endian(entry, 8);
    if (little_endian(entry + 8, 8) != texels_size(&level))
        return FAIL(HM_ERROR_INVALID_DATA, "the KTX2 file's header is damaged");
    if (at > size || texels_size(&level) > size - at)
        return FAIL_TRUNCATED("KTX2");
    return texels_decode(&level, data + at, sink);
}
