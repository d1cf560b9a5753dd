/* Decodes KTX 2.0 files, plain or supercompressed with Zstandard or zlib. */
#include "image/codecs.h"
#include "image/texels.h"

#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

enum { LEVELS_AT = 80, LEVEL_ENTRY_SIZE = 24 };

enum { NOT_SUPERCOMPRESSED, BASIS_LZ, ZSTANDARD, ZLIB };

enum { VALUE_SIZE = 5 };

/* A Zstandard block of 4 bytes expands to at most 128 KB. Deflate's best ratio is lower. */
enum { BEST_RATIO = 32768 };

/* Copies a key's value from the key/value list. If the key is absent, `value` stays as it is. */
static void find_value(const uint8_t *data, size_t size, const char *key, char value[VALUE_SIZE]) {
    uint64_t at = u32_at(data, 56), end = MIN(at + u32_at(data, 60), size), key_size = strlen(key) + 1;
    for (; at + 4 <= end; at += 4 + ((uint64_t)u32_at(data, at) + 3) / 4 * 4) {
        uint64_t length = MIN(u32_at(data, at), end - at - 4);
        if (length > key_size && memcmp(data + at + 4, key, key_size) == 0)
            memcpy(memset(value, 0, VALUE_SIZE), data + at + 4 + key_size,
                   MIN(length - key_size, VALUE_SIZE - 1));
    }
}

static hm_status read_keys(const uint8_t *data, size_t size, texel_level *full) {
    /* These are the swizzles that change nothing, indexed by the number of channels that the format decodes
       to. */
    static const char *const IDENTITY_SWIZZLES[] = {"", "rgba r001 rrr1", "", "rgba rgb1 rg01", "rgba rgb1"};
    char orientation[VALUE_SIZE] = "rd", swizzle[VALUE_SIZE] = "";
    find_value(data, size, "KTXorientation", orientation);
    find_value(data, size, "KTXswizzle", swizzle);
    full->is_bottom_up = orientation[1] == 'u';
    if (orientation[0] == 'l')
        return FAIL(HM_ERROR_UNSUPPORTED, "the KTX2 file's rows run to the left, which is not supported");
    if (!strstr(IDENTITY_SWIZZLES[full->format->channels], swizzle))
        return FAIL(HM_ERROR_UNSUPPORTED, "the KTX2 file has a KTXswizzle, which is not supported");
    return HM_OK;
}

static hm_status read_header(const uint8_t *data, size_t size, texel_level *full) {
    uint32_t format = u32_at(data, 12), supercompression = u32_at(data, 44);
    if (format == 0 || supercompression == BASIS_LZ)
        return FAIL(HM_ERROR_UNSUPPORTED,
                    "the KTX2 file holds Basis Universal (%s), which is not supported; "
                    "transcode it to BC7 or RGBA8 with `ktx transcode`",
                    supercompression == BASIS_LZ ? "ETC1S" : "UASTC");
    if (supercompression > ZLIB)
        return FAIL(HM_ERROR_UNSUPPORTED, "the KTX2 file is supercompressed by a vendor's scheme");
    if (u32_at(data, 28) > 1 || u32_at(data, 32) > 1 || u32_at(data, 36) > 1)
        return FAIL_LAYERED("KTX2");
    *full = (texel_level){texels_find_vulkan(format), u32_at(data, 20), MAX(u32_at(data, 24), 1), false};
    if (!full->format)
        return FAIL(HM_ERROR_UNSUPPORTED, "the KTX2 file's VkFormat %u is not supported; " TEXEL_FORMATS_READ,
                    format);
    TRY(read_keys(data, size, full));
    return image_check_size(full->width, full->height);
}

static hm_status decompress(uint32_t scheme, const uint8_t *data, size_t size, uint8_t *out,
                            size_t out_size) {
    bool is_whole;
    if (scheme == ZSTANDARD) {
        is_whole = ZSTD_decompress(out, out_size, data, size) == out_size;
    } else {
        struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
        if (!inflater)
            return FAIL_MEMORY();
        is_whole =
            libdeflate_zlib_decompress(inflater, data, size, out, out_size, NULL) == LIBDEFLATE_SUCCESS;
        libdeflate_free_decompressor(inflater);
    }
    return is_whole ? HM_OK : FAIL(HM_ERROR_INVALID_DATA, "the KTX2 file's compressed data is damaged");
}

/* One mip level as it is stored in the file. */
typedef struct stored_level {
    uint32_t scheme;
    const uint8_t *data;
    size_t size;
} stored_level;

/* Finds a level, which must have `texels_size` bytes once it is decompressed. */
static hm_status find_level(const uint8_t *data, size_t size, size_t index, uint64_t texels_size,
                            stored_level *out) {
    const uint8_t *entry = data + LEVELS_AT + index * LEVEL_ENTRY_SIZE;
    uint32_t scheme = u32_at(data, 44);
    uint64_t at = little_endian(entry, 8), length = little_endian(entry + 8, 8);
    if ((scheme == NOT_SUPERCOMPRESSED ? length : little_endian(entry + 16, 8)) != texels_size)
        return FAIL(HM_ERROR_INVALID_DATA, "the KTX2 file's header is damaged");
    if (at > size || length > size - at)
        return FAIL_TRUNCATED("KTX2");
    if (texels_size / BEST_RATIO > length)
        return FAIL_TOO_LITTLE_DATA("KTX2");
    *out = (stored_level){scheme, data + at, length};
    return HM_OK;
}

static hm_status unpack_level(const stored_level *stored, uint8_t *out, size_t size) {
    if (stored->scheme != NOT_SUPERCOMPRESSED)
        return decompress(stored->scheme, stored->data, stored->size, out, size);
    memcpy(out, stored->data, size);
    return HM_OK;
}

static hm_status decode_level(const texel_level *level, const stored_level *stored, sink *sink) {
    if (stored->scheme == NOT_SUPERCOMPRESSED)
        return texels_decode(level, stored->data, sink);
    uint8_t *texels = host_alloc_raw(sink->host, texels_size(level));
    hm_status status = texels ? unpack_level(stored, texels, texels_size(level)) : FAIL_MEMORY();
    if (status == HM_OK)
        status = texels_decode(level, texels, sink);
    host_free(sink->host, texels);
    return status;
}

/* Copies `level`, which has the index `first` in the file, and its mips to the sink, still
   block-compressed. */
static hm_status keep_levels(const texel_level *level, const uint8_t *data, size_t size, uint32_t first,
                             sink *sink) {
    const mips *kept = sink->kept;
    TRY(texels_allocate_kept(level, sink));
    for (uint32_t i = 0; i < kept->count; i++) {
        stored_level stored;
        TRY(find_level(data, size, first + i, mips_level_size(kept, i), &stored));
        TRY(unpack_level(&stored, kept->levels[i].pixels, mips_level_size(kept, i)));
    }
    return HM_OK;
}

hm_status ktx2_decode(const uint8_t *data, size_t size, sink *sink) {
    if (size < LEVELS_AT || LEVELS_AT + (uint64_t)LEVEL_ENTRY_SIZE * MAX(u32_at(data, 40), 1) > size)
        return FAIL_TRUNCATED("KTX2");
    texel_level full;
    TRY(read_header(data, size, &full));
    texel_level level = full;
    uint32_t count = MAX(u32_at(data, 40), 1), index = 0;
    while (index + 1 < count && texels_next_mip(&level, &full, sink))
        index++;
    stored_level stored;
    TRY(find_level(data, size, index, texels_size(&level), &stored));
    if (texels_can_stay_compressed(&level, &full, count - index, sink)) {
        hm_status status = keep_levels(&level, data, size, index, sink);
        if (status != HM_ERROR_INVALID_DATA)
            return status;
        mips_free(sink->host, sink->kept); /* the damage may be in a mip that decoding does not need */
    }
    return decode_level(&level, &stored, sink);
}
