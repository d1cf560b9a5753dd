/* Reads the text of a user's file, which is UTF-8 with or without a byte order mark, and may have any kind of
   line end. */
#pragma once

#include "core/os.h"
#include "core/report.h"

enum { TEXT_FILE_MAX_SIZE = 16 << 20 };

/* Fills the empty `text` from `given`, or from the file at `path` if `given` is NULL. The result is valid
   UTF-8 with no byte order mark and no zero byte, and its lines end in "\n". Returns false after reporting an
   error. `info` is as in os_read_file_and_info, and is not set if the text is given. */
bool text_file_read(const char *path, const char *given, report *report, buffer *text, os_file_info *info);

/* Holds a position in a text, with its line and column. It only moves forward. */
typedef struct text_cursor {
    const char *at, *line_start;
    uint32_t line, column;
} text_cursor;

static inline text_cursor text_cursor_start(const char *text) {
    return (text_cursor){text, text, 1, 1};
}

static inline void text_cursor_advance(text_cursor *cursor, size_t bytes) {
    for (; bytes > 0; bytes--, cursor->at++) {
        if (*cursor->at == '\n') {
            cursor->line++;
            cursor->column = 1;
            cursor->line_start = cursor->at + 1;
        } else if ((*cursor->at & 0xC0) != 0x80) { /* A UTF-8 continuation byte starts no character. */
            cursor->column++;
        }
    }
}

static inline place text_cursor_place(text_cursor cursor, const char *file) {
    return (place){.file = file, .line = cursor.line, .column = cursor.column, .text = cursor.line_start};
}
