/* Decodes JPEG with libjpeg-turbo, a row at a time. */
#include "image/codecs.h"

#include "image/jpeg_shrink.h"

#include <jerror.h>
#include <setjmp.h>

/* Encoders write about ten scans. Each scan visits the whole image, so a small file with thousands of scans
   would take minutes. */
enum { MAX_SCANS = 256 };

typedef struct decoder {
    struct jpeg_decompress_struct jpeg; /* first, so that callbacks can find the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
} decoder;

static void on_error(j_common_ptr jpeg) {
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    if (jpeg->err->msg_code == JWRN_JPEG_EOF)
        (void)FAIL_TRUNCATED("JPEG");
    else
        status_set_message("the JPEG file cannot be decoded: %s", cause);
    longjmp(((decoder *)jpeg)->escape, 1);
}

/* Treats missing pixel data as an error. libjpeg only warns, and fills the gap. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    if (((decoder *)jpeg)->jpeg.input_scan_number > MAX_SCANS) {
        status_set_message("the JPEG file has more than %d scans", MAX_SCANS);
        longjmp(((decoder *)jpeg)->escape, 1);
    }
}

static unsigned choose_divisor(const struct jpeg_decompress_struct *jpeg, const sink *sink) {
    uint32_t width = jpeg->image_width, height = jpeg->image_height;
    unsigned divisor = sink->request.exact ? 1 : 8;
    /* If a side did not divide evenly, the result would gain a partial pixel and no longer tile. */
    while (divisor > 1 && (width % divisor || height % divisor || width / divisor < sink_side(sink, width) ||
                           height / divisor < sink_side(sink, height)))
        divisor /= 2;
    return divisor;
}

/* Tries our own downscaling decoder. Colour that has too much contrast for one scale is tried again at the
   next finer scale. */
static bool shrink(const struct jpeg_decompress_struct *jpeg, const sink *sink, unsigned divisor,
                   image *out) {
#ifdef HAS_VECTOR_TYPES
    const unsigned finest = sink->request.srgb ? 2 : MAX(divisor, 2);
    for (; divisor >= finest; divisor /= 2)
        if (jpeg_shrink(sink->host, jpeg, divisor, sink->request.srgb, out))
            return true;
#else
    (void)jpeg, (void)sink, (void)divisor, (void)out;
#endif
    return false;
}

/* Converts a row from CMYK to RGB in place. The samples are stored inverted, which is Adobe's convention and
   the de facto standard. */
static void cmyk_to_rgb(uint8_t *row, size_t width) {
    for (size_t x = 0; x < width; x++) {
        unsigned black = row[4 * x + 3];
        for (size_t c = 0; c < 3; c++)
            row[3 * x + c] = (uint8_t)((row[4 * x + c] * black + 127) / 255);
    }
}

static hm_status read_rows(struct jpeg_decompress_struct *jpeg, sink *sink) {
    jpeg_read_header(jpeg, TRUE);
    TRY(image_check_size(jpeg->image_width, jpeg->image_height));
    bool is_cmyk = jpeg->out_color_space == JCS_CMYK;
    if (!is_cmyk && jpeg->out_color_space != JCS_RGB && jpeg->out_color_space != JCS_GRAYSCALE)
        return FAIL(HM_ERROR_UNSUPPORTED, "the JPEG file is not grey, RGB or CMYK");
    unsigned divisor = choose_divisor(jpeg, sink);
    sink->request.deep &= divisor == 1; /* a scaled decode is not accurate to a fraction of an 8-bit step */
    image shrunk;
    if (shrink(jpeg, sink, divisor, &shrunk))
        return sink_take_image(sink, &shrunk);
    /* libjpeg would average sRGB values, so colour is decoded at full size, and the sink averages it in
       linear light. */
    jpeg->scale_denom = sink->request.srgb ? 1 : divisor;
    /* Downscaling by 4 or more hides the chroma filter, and libjpeg is much faster without it. */
    jpeg->do_fancy_upsampling =
        sink->request.exact || sink_side(sink, jpeg->image_width) > jpeg->image_width / 4;
    jpeg_start_decompress(jpeg);

    uint32_t channels = (uint32_t)jpeg->output_components;
    TRY(sink_begin(sink, jpeg->output_width, jpeg->output_height, MIN(channels, 3), HM_SAMPLE_U8));
    JSAMPARRAY row =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * channels, 1);
    while (jpeg_read_scanlines(jpeg, row, 1)) {
        if (is_cmyk)
            cmyk_to_rgb(row[0], jpeg->output_width);
        sink_add_row(sink, row[0]);
    }
    return HM_OK;
}

static hm_status run(decoder *decoder, const uint8_t *data, size_t size, sink *sink) {
    if (setjmp(decoder->escape))
        return HM_ERROR_INVALID_DATA;
    jpeg_create_decompress(&decoder->jpeg);
    decoder->jpeg.progress = &decoder->progress;
    jpeg_mem_src(&decoder->jpeg, data, (uint32_t)size); /* IMAGE_MAX_FILE_SIZE fits in 32 bits */
    return read_rows(&decoder->jpeg, sink);
}

hm_status jpeg_decode(const uint8_t *data, size_t size, sink *sink) {
    decoder decoder = {.progress.progress_monitor = on_progress};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    hm_status status = run(&decoder, data, size, sink);
    jpeg_destroy_decompress(&decoder.jpeg);
    return status;
}
