#include "core/status.h"

#include "core/os.h"

#include <string.h>

enum { MESSAGE_SIZE = 4096 };

static _Thread_local char message[MESSAGE_SIZE];

void status_set_message(const char *format, ...) {
    char fresh[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    os_format(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
}

const char *status_message(void) {
    return message;
}
