/* Defines how a function fails: it returns a status, and leaves a message on its thread. */
#pragma once

#include "core/compiler.h"

#include <horsemat.h>
#include <stdarg.h>
#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Returns from the calling function if `call` fails. */
#define TRY(call)                 \
    do {                          \
        hm_status tried = (call); \
        if (tried != HM_OK)       \
            return tried;         \
    } while (0)

/* Sets the thread's message, and evaluates to the status: `return FAIL(HM_ERROR_IO, "cannot read %s", path)`.
   The arguments may include status_message(), to add context to a callee's message. */
#define FAIL(status, ...) (status_set_message(__VA_ARGS__), (status))
#define FAIL_MEMORY() FAIL(HM_ERROR_OUT_OF_MEMORY, "out of memory")

enum { STATUS_MESSAGE_SIZE = 4096 };

/* Formats a message. One that is too long is truncated at the end of a UTF-8 character. */
void status_format(char text[STATUS_MESSAGE_SIZE], const char *format, va_list arguments) PRINTF_LIKE(2, 0);

void status_set_message(const char *format, ...) PRINTF_LIKE(1, 2);
const char *status_message(void);
