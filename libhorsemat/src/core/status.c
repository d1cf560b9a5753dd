#include "core/status.h"

#include "core/os.h"

#include <string.h>

static _Thread_local char message[STATUS_MESSAGE_SIZE];

void status_format(char text[STATUS_MESSAGE_SIZE], const char *format, va_list arguments) {
    size_t end = STATUS_MESSAGE_SIZE - 1;
    if (os_format(text, STATUS_MESSAGE_SIZE, format, arguments) <= end)
        return;
    /* The last character may be incomplete, so remove it. */
    do
        end--;
    while (end > 0 && (text[end] & 0xC0) == 0x80);
    text[end] = '\0';
}

void status_set_message(const char *format, ...) {
    char text[STATUS_MESSAGE_SIZE]; /* the arguments may point into `message` */
    va_list arguments;
    va_start(arguments, format);
    status_format(text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *status_message(void) {
    return message;
}
