/* Every call to the operating system. */
#pragma once

#include "core/arena.h"
#include "core/buffer.h"

#include <stdarg.h>

/* ---- Files ---- */

typedef enum os_file_kind { OS_NOTHING, OS_FILE, OS_FOLDER, OS_SPECIAL } os_file_kind;

typedef struct os_file_info {
    os_file_kind kind;
    uint64_t identity; /* equal for two paths to one file */
    uint64_t stamp;    /* of the identity and the last change */
    uint64_t size;
    int64_t modified;  /* in seconds */
    const char *error; /* why there is nothing, if it is not simply absent */
    bool may_be_stale; /* the stamp can stay the same through a change */
} os_file_info;

/* Follows symbolic links. */
os_file_info os_stat(const char *path);

/* Appends a regular file of at most `limit` bytes. Messages give the cause, and leave the path to the
   caller. */
hm_status os_read_file(const char *path, size_t limit, buffer *contents);

/* Readers see the old file or the new one, never a part. It writes through a link, and refuses what is not a
   regular file. A process that is killed meanwhile leaves a hidden draft that ends in OS_TEMPORARY_SUFFIX. */
#define OS_TEMPORARY_SUFFIX ".hmpart"
hm_status os_replace_file(const host *host, const char *path, const void *data, size_t size);

/* Calls `visit` with each name but "." and "..", in no order, and stops at its first failure. */
hm_status os_list_folder(const char *path, hm_status (*visit)(void *user, const char *name), void *user);

/* Housekeeping, which may fail unseen. */
void os_make_folder(const char *path);
void os_touch_file(const char *path);
void os_remove_file(const char *path);

const char *os_current_folder(arena *arena);

/* ---- Threads and processes ---- */

/* A mutex with a condition. */
typedef struct os_monitor os_monitor;

os_monitor *os_monitor_create(const host *host);
void os_monitor_destroy(const host *host, os_monitor *monitor);
void os_monitor_enter(os_monitor *monitor);
void os_monitor_leave(os_monitor *monitor);
void os_monitor_wait(os_monitor *monitor);
void os_monitor_wake_all(os_monitor *monitor);

/* Returns early once another thread has set *flag and woken it. */
void os_monitor_wait_unless(os_monitor *monitor, uint32_t milliseconds, const bool *flag);

typedef struct os_thread os_thread;

hm_status os_thread_start(const host *host, void (*run)(void *user), void *user, os_thread **out);

/* Wakes a thread that has been told to end, and waits for it outside the monitor. *thread may be NULL, and is
 * then. */
void os_thread_finish(const host *host, os_thread **thread, os_monitor *entered);

long os_process_id(void);

/* An environment variable; NULL if it is unset or empty. */
const char *os_variable(const char *name);

/* Says that a large allocation is about to be filled, so that it may be mapped in a few huge pages and not by
   thousands of faults. */
void os_expect_filling(void *memory, size_t size);

/* ---- Shared libraries, which stay loaded for good: drivers do not survive unloading ---- */

typedef void (*os_function)(void);

#ifdef __APPLE__
#define OS_LIBRARY_NAME(name, version) "lib" name "." version ".dylib"
#else
#define OS_LIBRARY_NAME(name, version) "lib" name ".so." version
#endif

hm_status os_library_open(const char *name, void **library);

/* Looks beside libhorsemat first, and then where the system does. */
hm_status os_library_open_sibling(arena *arena, const char *name, void **library);
os_function os_library_function(void *library, const char *name);

/* ---- Numbers as text, with a decimal point whatever the host's locale ---- */

/* vsnprintf and strtod. */
size_t os_format(char *string, size_t size, const char *format, va_list arguments) PRINTF_LIKE(3, 0);
double os_parse_number(const char *string, const char **end);

/* For other libraries' parsers: puts this thread in the "C" locale until the result is given back. */
void *os_locale_enter(void);
void os_locale_leave(void *previous);
