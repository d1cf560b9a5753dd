#include "core/text_file.h"

#include "core/files.h"

#include <string.h>

/* Returns the length of the well-formed UTF-8 sequence at `at` (Unicode, table 3-7), or 0. */
static size_t sequence_length(const unsigned char *at) {
    if (at[0] < 0x80)
        return at[0] != 0;
    if (at[0] < 0xC2 || at[0] > 0xF4)
        return 0;
    size_t length = 2U + (at[0] >= 0xE0) + (at[0] >= 0xF0);
    int lowest = at[0] == 0xE0 ? 0xA0 : (at[0] == 0xF0 ? 0x90 : 0x80);
    int highest = at[0] == 0xED ? 0x9F : (at[0] == 0xF4 ? 0x8F : 0xBF);
    if (at[1] < lowest || at[1] > highest)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

static void strip_bom_and_carriage_returns(buffer *text) {
    size_t start = strncmp(text->data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0, kept = 0;
    if (start == 0 && !memchr(text->data, '\r', text->size))
        return;
    for (size_t i = start; i < text->size; i++) {
        if (text->data[i] != '\r')
            text->data[kept++] = text->data[i];
        else if (text->data[i + 1] != '\n')
            text->data[kept++] = '\n';
    }
    buffer_truncate(text, kept);
}

/* Counts the leading bytes that are non-zero ASCII, eight at a time. It may stop up to seven bytes early. */
static size_t count_ascii_words(const buffer *text) {
    size_t count = 0;
    for (uint64_t word, end = strlen(text->data); count + sizeof word <= end; count += sizeof word) {
        memcpy(&word, text->data + count, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    return count;
}

static bool check_encoding(const char *path, const buffer *text, report *report) {
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t valid = count_ascii_words(text);
    for (size_t length; (length = sequence_length(bytes + valid));)
        valid += length;
    if (valid == text->size)
        return true;

    text_cursor cursor = text_cursor_start(text->data);
    text_cursor_advance(&cursor, valid);
    place place = {.file = path, .line = cursor.line, .column = cursor.column};
    if (text->size >= 2 && (bytes[0] + bytes[1] == 0xFF + 0xFE || !bytes[0] != !bytes[1]))
        report_add(report, DIAGNOSTIC_ENCODING, place, "the file is UTF-16 or UTF-32, not UTF-8");
    else
        report_add(report, DIAGNOSTIC_ENCODING, place, "the byte 0x%02X is not UTF-8 text", bytes[valid]);
    report_hint(report, "save the file as UTF-8");
    return false;
}

bool text_file_read(const char *path, const char *given, report *report, buffer *text, os_file_info *info) {
    hm_status status = HM_OK;
    if (!given)
        status = files_read_and_info(path, TEXT_FILE_MAX_SIZE, text, info);
    else if (strlen(given) > TEXT_FILE_MAX_SIZE)
        status = FAIL_FILE_TOO_LARGE(TEXT_FILE_MAX_SIZE);
    else
        buffer_add(text, given);
    if (status == HM_OK)
        status = buffer_status(text);
    if (status != HM_OK) {
        report_unreadable(report, status, path);
        return false;
    }
    strip_bom_and_carriage_returns(text);
    return check_encoding(path, text, report);
}
