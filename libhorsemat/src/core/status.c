#include "core/status.h"

#include "core/os.h"

#include <string.h>

static _Thread_local char message[STATUS_MESSAGE_SIZE];

void status_set_message(const char *format, ...) {
    char fresh[STATUS_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t length = os_format(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    if (length >= sizeof fresh) { /* The message was cut, and must not end in part of a UTF-8 character. */
        for (size_t end = sizeof fresh - 1; end > 0 && fresh[end - 1] & 0x80; end--)
            fresh[end - 1] = '\0';
    }
    memcpy(message, fresh, strlen(fresh) + 1);
}

const char *status_message(void) {
    return message;
}
