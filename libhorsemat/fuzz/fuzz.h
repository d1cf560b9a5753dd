/* What the fuzz targets share. tools/fuzz.py links each with libFuzzer, and the tests with replay.c. */
#pragma once

#include "../tests/check.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An input is several files, with a zero byte between each and the next. The first is the one that is loaded.
   A path that it names leads to one of them by its suffix, so that inputs can hold chains and cycles. */
typedef struct fuzz_files {
    const uint8_t *data;
    size_t size;
} fuzz_files;

#define FUZZ_FOLDER "/horsemat-fuzz/"

static inline const uint8_t *fuzz_find(const fuzz_files *files, const char *path, size_t *size) {
    static const char *const PARTS[] = {"/first.", ".json", ".matershader", ".glsl", ".png"};
    const uint8_t *at = files->data, *end = at + files->size;
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++) {
        const uint8_t *stop = memchr(at, 0, (size_t)(end - at));
        *size = (size_t)((stop ? stop : end) - at);
        if (strstr(path, PARTS[i]))
            return at;
        at = stop ? stop + 1 : end;
    }
    return NULL;
}

static inline int fuzz_find_file(void *files, const char *path, uint64_t *size, uint64_t *version) {
    size_t length;
    const uint8_t *found = fuzz_find(files, path, &length);
    *size = length;
    *version = 0;
    return found != NULL;
}

static inline int fuzz_read_file(void *files, const char *path, void *bytes, size_t size) {
    size_t length;
    const uint8_t *found = fuzz_find(files, path, &length);
    CHECK(found && length == size);
    memcpy(bytes, found, size);
    return 1;
}

static inline hm_context *fuzz_open(fuzz_files *files) {
    hm_context *context;
    OK(hm_context_create(
        DESC(context_desc, .find_file = fuzz_find_file, .read_file = fuzz_read_file, .user = files),
        &context));
    return context;
}

/* A load fails exactly if its report has an error, and each diagnostic says what and where. */
static inline void fuzz_check_report(hm_context *context, hm_report report, hm_status status) {
    size_t count, errors = 0;
    OK(hm_report_count(context, report, &count));
    for (size_t i = 0; i < count; i++) {
        hm_diagnostic found = {.struct_size = sizeof found};
        OK(hm_report_get(context, report, i, &found));
        CHECK(*found.code && *found.message && found.file);
        errors += found.severity == HM_SEVERITY_ERROR;
    }
    CHECK((status == HM_OK) == (errors == 0));
}

static inline const char *fuzz_text(hm_context *context, hm_blob blob) {
    const char *text;
    OK(hm_blob_get(context, blob, &text, NULL));
    return text;
}
