#include "image/sink.h"

#include "core/cpu.h"
#include "core/srgb.h"

#include <string.h>

/* The number of steps of linear light in the sRGB encoding table. The darkest 8-bit sRGB step spans five of
   them. */
enum { LINEAR_STEPS = BOX_WHITE / 4 };

/* The weight of a fully transparent texel. It is not zero, so that a fully transparent area keeps its
   colour. */
#define MIN_COVERAGE (1.0f / (1 << 20))

uint32_t sink_side(const sink *sink, uint32_t length) {
    return sink->request.limit ? MIN(length, sink->request.limit) : length;
}

static bool has_alpha(const image *image) {
    return image->channels % 2 == 0;
}

static float full_scale(hm_sample_type type) {
    static const float SCALES[] = {UINT8_MAX, UINT16_MAX, 1};
    return SCALES[type];
}

static hm_status make_decoding_table(sink *sink) {
    float scale = full_scale(sink->source.type);
    sink->linear = host_alloc_raw(sink->host, ((size_t)scale + 1) * sizeof(float));
    if (!sink->linear)
        return FAIL_MEMORY();
    for (size_t i = 0; i <= (size_t)scale; i++)
        sink->linear[i] = srgb_to_linear((float)i / scale);
    return HM_OK;
}

static hm_status make_encoding_table(sink *sink) {
    sink->encoded = host_alloc_raw(sink->host, LINEAR_STEPS + 1);
    if (!sink->encoded)
        return FAIL_MEMORY();
    for (size_t code = 0, start = 0; code <= UINT8_MAX; code++) {
        size_t end = (size_t)(srgb_to_linear(((float)code + 0.5f) / UINT8_MAX) * LINEAR_STEPS) + 1;
        end = MIN(end, LINEAR_STEPS + 1);
        memset(sink->encoded + start, (int)code, end - start);
        start = end;
    }
    return HM_OK;
}

static bool widens_to_16_bits(const sink *sink) {
    return sink->request.deep && !sink->request.srgb && sink->source.type == HM_SAMPLE_U8 &&
           sink->source.channels >= 3;
}

static void choose_box(sink *sink) {
    const image *source = &sink->source, *out = &sink->out;
    uint32_t side = source->width / out->width;
    bool is_square = out->width * side == source->width && out->height * side == source->height;
    bool is_widened = source->channels == 1 && out->channels == 4 && !sink->request.srgb;
    if (!is_square || side > BOX_MAX_SIDE || side & (side - 1) || source->type != HM_SAMPLE_U8 ||
        (out->type != HM_SAMPLE_U8 && !widens_to_16_bits(sink)) || source->channels == 2 ||
        sink->request.cutout || sink->request.normal || is_widened)
        return;
    if (sink->linear)
        for (size_t i = 0; i < COUNT_OF(sink->box_linear); i++)
            sink->box_linear[i] = (uint32_t)lroundf(sink->linear[i] * BOX_WHITE);
    sink->box = (box){.side = side,
                      .channels = source->channels,
                      .width = out->width,
                      .use_avx2 = cpu_has_avx2(),
                      .linear = sink->linear ? sink->box_linear : NULL,
                      .encoded = sink->encoded,
                      .sums = sink->sums,
                      .is_deep = widens_to_16_bits(sink)};
}

static bool is_resized(const sink *sink) {
    return sink->out.width != sink->source.width || sink->out.height != sink->source.height;
}

/* Returns whether every sample comes out as it went in. */
static bool is_plain_copy(const sink *sink) {
    hm_sample_type type = sink->source.type;
    bool becomes_linear = type == HM_SAMPLE_U16 && sink->request.srgb && !sink->is_for_file;
    return !is_resized(sink) && sink->out.type == type && type != HM_SAMPLE_F32 && !becomes_linear &&
           !sink->request.normal;
}

static hm_status prepare_averaging(sink *sink) {
    const image *source = &sink->source;
    sink->request.cutout &= is_resized(sink);
    size_t sum_count = (size_t)source->width * source->channels + 4; /* every pixel is read as four floats */
    sink->sums = host_alloc(sink->host, (sum_count + 4 * (size_t)sink->out.width) * sizeof(float));
    if (!sink->sums)
        return FAIL_MEMORY();
    sink->averages = sink->sums + sum_count;
    if (sink->request.srgb && source->type != HM_SAMPLE_F32)
        TRY(make_decoding_table(sink));
    if (sink->request.srgb && sink->out.type == HM_SAMPLE_U8)
        TRY(make_encoding_table(sink));
    choose_box(sink);
    return HM_OK;
}

hm_status sink_begin(sink *sink, uint32_t width, uint32_t height, uint32_t channels, hm_sample_type type) {
    TRY(image_check_size(width, height));
    sink->source = (image){NULL, width, height, channels, type};
    sink->request.cutout &= has_alpha(&sink->source);
    image *out = &sink->out;
    if (!out->width) {
        out->width = sink_side(sink, width);
        out->height = sink_side(sink, height);
    }
    bool needs_rgba =
        sink->request.srgb || sink->request.normal || sink->request.widen || type == HM_SAMPLE_F32;
    out->channels = channels > 1 || needs_rgba ? 4 : 1;
    if (sink->request.as_is && type != HM_SAMPLE_F32)
        out->channels = channels;
    if (!sink->is_for_file)
        out->type = widens_to_16_bits(sink) ? HM_SAMPLE_U16 : type;
    out->pixels = host_alloc_raw(sink->host, image_size(out));
    if (!out->pixels)
        return FAIL_MEMORY();
    return is_plain_copy(sink) ? HM_OK : prepare_averaging(sink);
}

static void *next_output_row(sink *sink) {
    return (char *)sink->out.pixels + sink->rows_out++ * image_row_size(&sink->out);
}

/* Widens integer pixels to RGBA. Inlined, so that each depth gets its own loop. */
static inline void widen_row(const char *from, char *to, const image *source, size_t sample) {
    size_t channels = source->channels, step = channels >= 3 ? sample : 0;
    for (uint32_t x = 0; x < source->width; x++, from += channels * sample, to += 4 * sample) {
        for (size_t c = 0; c < 3; c++)
            memcpy(to + c * sample, from + c * step, sample);
        if (channels == 2)
            memcpy(to + 3 * sample, from + sample, sample);
        else
            memset(to + 3 * sample, 0xFF, sample);
    }
}

static void copy_row(sink *sink, const void *row) {
    const image source = sink->source;
    if (source.channels == sink->out.channels)
        memcpy(next_output_row(sink), row, image_row_size(&source));
    else if (source.type == HM_SAMPLE_U8)
        widen_row(row, next_output_row(sink), &source, 1);
    else
        widen_row(row, next_output_row(sink), &source, 2);
}

static inline float sample_at(const sink *sink, const void *row, size_t index, bool is_color) {
    if (sink->source.type == HM_SAMPLE_F32) {
        float value = ((const float *)row)[index];
        return isnan(value) ? 0 : MAX(MIN(value, SINK_MAX_SAMPLE), -SINK_MAX_SAMPLE);
    }
    size_t code =
        sink->source.type == HM_SAMPLE_U8 ? ((const uint8_t *)row)[index] : ((const uint16_t *)row)[index];
    return is_color && sink->linear ? sink->linear[code] : (float)code / full_scale(sink->source.type);
}

/* Reconstructs a normal's blue from its red and green, for a two-channel map such as BC5, whose blue is 0. */
static float rebuilt_blue(float red, float green) {
    float x = 2 * red - 1, y = 2 * green - 1;
    return 0.5f + 0.5f * sqrtf(MAX(1 - x * x - y * y, 0));
}

static void accumulate_any_row(sink *sink, const void *row, float weight) {
    size_t channels = sink->source.channels, colors = has_alpha(&sink->source) ? channels - 1 : channels;
    for (size_t i = 0; i < sink->source.width * channels; i += channels) {
        float color_weight = weight;
        if (colors < channels) {
            float alpha = sample_at(sink, row, i + colors, false);
            sink->sums[i + colors] += weight * alpha;
            if (sink->request.cutout)
                color_weight *= MAX(alpha, 0) + MIN_COVERAGE;
        }
        for (size_t c = 0; c < colors; c++)
            sink->sums[i + c] += color_weight * sample_at(sink, row, i + c, true);
        if (sink->request.normal && colors == 3 && sample_at(sink, row, i + 2, false) == 0)
            sink->sums[i + 2] += color_weight * rebuilt_blue(sample_at(sink, row, i, false),
                                                             sample_at(sink, row, i + 1, false));
    }
}

/* Adds a row of 8-bit RGBA to the sums, with its colour weighted by its alpha. */
static void accumulate_cutout_row(const sink *sink, const uint8_t *restrict bytes, float weight) {
    const float *restrict linear = sink->linear;
    float *restrict sums = sink->sums;
    for (size_t i = 0, count = 4 * (size_t)sink->source.width; i < count; i += 4) {
        float alpha = (float)bytes[i + 3] * (1.0f / UINT8_MAX), share = alpha + MIN_COVERAGE;
        float pixel[4] = {[3] = alpha};
        for (size_t c = 0; c < 3; c++)
            pixel[c] = share * (linear ? linear[bytes[i + c]] : (float)bytes[i + c] * (1.0f / UINT8_MAX));
        for (size_t c = 0; c < 4; c++)
            sums[i + c] += weight * pixel[c];
    }
}

/* Adds a row to the sums, times `weight`. Nearly all maps are 8-bit, so those have specialised loops. */
static void accumulate_row(sink *sink, const void *row, float weight) {
    const uint8_t *restrict bytes = row;
    const float *restrict linear = sink->linear;
    float *restrict sums = sink->sums;
    size_t count = (size_t)sink->source.width * sink->source.channels;
    if (sink->source.type == HM_SAMPLE_U8 && sink->request.cutout && !sink->request.normal &&
        sink->source.channels == 4) {
        accumulate_cutout_row(sink, row, weight);
    } else if (sink->source.type != HM_SAMPLE_U8 || sink->request.cutout || sink->request.normal ||
               (linear && sink->source.channels == 2)) {
        accumulate_any_row(sink, row, weight);
    } else if (!linear) {
        for (size_t i = 0; i < count; i++)
            sums[i] += weight / UINT8_MAX * (float)bytes[i];
    } else if (sink->source.channels == 4) {
        for (size_t i = 0; i < count; i += 4) {
            const float pixel[4] = {linear[bytes[i]], linear[bytes[i + 1]], linear[bytes[i + 2]],
                                    (float)bytes[i + 3] * (1.0f / UINT8_MAX)};
            for (size_t c = 0; c < 4; c++)
                sums[i + c] += weight * pixel[c];
        }
    } else {
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * linear[bytes[i]];
    }
}

/* Averages the sums horizontally, to RGBA. To avoid rounding errors, lengths are integers on a scale where a
   source pixel is out.width long and an output pixel is source.width long. */
static inline void average_horizontally(const sink *sink, size_t channels) {
    const uint32_t short_length = sink->out.width, long_length = sink->source.width;
    const uint32_t whole_ratio = long_length % short_length ? 0 : long_length / short_length;
    const float *restrict from = sink->sums;
    float *restrict to = sink->averages;
    for (uint32_t x = 0, left = short_length; x < short_length; x++, to += sink->out.channels) {
        float sum[4] = {0};
        for (uint32_t i = 0; i < whole_ratio; i++, from += channels)
            for (size_t c = 0; c < 4; c++)
                sum[c] += from[c];
        for (uint32_t needed = whole_ratio ? 0 : long_length, taken; needed > 0; needed -= taken) {
            taken = MIN(needed, left);
            for (size_t c = 0; c < 4; c++)
                sum[c] += (float)taken * from[c];
            left -= taken;
            from += left ? 0 : channels;
            left = left ? left : short_length;
        }
        float scale = 1 / (float)(whole_ratio ? whole_ratio : long_length);
        for (size_t c = 0; c < 3; c++)
            to[c] = scale * sum[channels >= 3 ? c : 0];
        to[3] = channels % 2 ? 1 : scale * sum[channels - 1];
    }
}

static void normalize_row(float *texels, uint32_t width) {
    for (float *texel = texels; texel < texels + 4 * (size_t)width; texel += 4) {
        float x = texel[0] - 0.5f, y = texel[1] - 0.5f, z = texel[2] - 0.5f;
        float length = sqrtf(x * x + y * y + z * z);
        if (length < 1e-6f) { /* Normals that cancel out have no direction, so they become flat. */
            texel[2] = 1;
            continue;
        }
        float scale = 0.5f / length;
        for (size_t c = 0; c < 3; c++)
            texel[c] = 0.5f + scale * (texel[c] - 0.5f);
    }
}

/* Clamps a row to the range from 0 to 1, and encodes 16-bit colour as sRGB. 8-bit colour is encoded later, by
   a table. */
static void fit_row_to_file(const sink *sink, size_t count) {
    bool encodes = sink->request.srgb && sink->out.type == HM_SAMPLE_U16;
    for (size_t i = 0; i < count; i++) {
        float clipped = MIN(MAX(sink->averages[i], 0), 1);
        sink->averages[i] = encodes && i % 4 < 3 ? srgb_from_linear(clipped) : clipped;
    }
}

static void store_row(const sink *sink, void *row) {
    size_t count = (size_t)sink->out.width * sink->out.channels;
    float *restrict averages = sink->averages;
    uint8_t *restrict bytes = row;
    const uint8_t *restrict encoded = sink->encoded;
    if (sink->request.cutout)
        for (size_t i = 0; i < count; i++)
            if (i % 4 < 3)
                averages[i] /= MAX(averages[i | 3], 0) + MIN_COVERAGE;
    if (sink->request.normal && is_resized(sink))
        normalize_row(averages, sink->out.width);
    if (sink->is_for_file && sink->out.type != HM_SAMPLE_F32)
        fit_row_to_file(sink, count);
    if (sink->out.type == HM_SAMPLE_F32) {
        memcpy(row, averages, count * sizeof *averages);
    } else if (sink->out.type == HM_SAMPLE_U16) {
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)row)[i] = (uint16_t)MIN((int)(averages[i] * UINT16_MAX + 0.5f), UINT16_MAX);
    } else {
        for (size_t i = 0; i < count; i++)
            bytes[i] = (uint8_t)MIN((int)(averages[i] * UINT8_MAX + 0.5f), UINT8_MAX);
        if (encoded)
            for (size_t i = 0; i < count; i += 4)
                for (size_t c = i; c < i + 3; c++)
                    bytes[c] = encoded[MIN((int)(averages[c] * LINEAR_STEPS + 0.5f), LINEAR_STEPS)];
    }
}

static void emit_row(sink *sink) {
    if (sink->source.channels == 1) /* a constant count lets the compiler keep the sums in registers */
        average_horizontally(sink, 1);
    else if (sink->source.channels == 2)
        average_horizontally(sink, 2);
    else if (sink->source.channels == 3)
        average_horizontally(sink, 3);
    else
        average_horizontally(sink, 4);
    store_row(sink, next_output_row(sink));
    memset(sink->sums, 0, (size_t)sink->source.width * sink->source.channels * sizeof(float));
}

void sink_add_row(sink *sink, const void *row) {
    if (!sink->sums) {
        copy_row(sink, row);
        return;
    }
    if (sink->box.side) {
        box_add_row(&sink->box, row);
        if (++sink->rows_in % sink->box.side == 0)
            box_emit_row(&sink->box, next_output_row(sink));
        return;
    }
    /* Heights are on the same scale as the widths in average_horizontally. */
    uint32_t top = sink->rows_in++ * sink->out.height, bottom = top + sink->out.height;
    uint32_t border = (sink->rows_out + 1) * sink->source.height;
    accumulate_row(sink, row, (float)(MIN(bottom, border) - top) / (float)sink->source.height);
    if (bottom >= border)
        emit_row(sink);
    if (bottom > border)
        accumulate_row(sink, row, (float)(bottom - border) / (float)sink->source.height);
}

static void add_rows(sink *sink, const image *source) {
    for (uint32_t y = 0; y < source->height; y++)
        sink_add_row(sink, (const char *)source->pixels + y * image_row_size(source));
}

hm_status sink_add_image(sink *sink, const image *source) {
    TRY(sink_begin(sink, source->width, source->height, source->channels, source->type));
    add_rows(sink, source);
    return HM_OK;
}

hm_status sink_take_image(sink *sink, image *source) {
    const hm_status status = sink_begin(sink, source->width, source->height, source->channels, source->type);
    if (status == HM_OK && is_plain_copy(sink) && sink->out.channels == source->channels) {
        void *unused = sink->out.pixels;
        sink->out.pixels = source->pixels;
        source->pixels = unused;
    } else if (status == HM_OK) {
        add_rows(sink, source);
    }
    image_free(sink->host, source);
    return status;
}

hm_status sink_end(sink *sink, hm_status status, image *out) {
    host_free(sink->host, sink->sums);
    host_free(sink->host, sink->linear);
    host_free(sink->host, sink->encoded);
    if (status == HM_OK)
        *out = sink->out;
    else
        image_free(sink->host, &sink->out);
    return status;
}
