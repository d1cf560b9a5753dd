/* Wraps every call to the operating system. Paths are UTF-8, and those returned have forward slashes. */
#pragma once

#include "core/arena.h"
#include "core/buffer.h"

#include <stdarg.h>

/* ---- Files ---- */

typedef enum os_file_kind { OS_NOTHING, OS_FILE, OS_FOLDER, OS_SPECIAL } os_file_kind;

typedef struct os_file_info {
    os_file_kind kind;
    uint64_t identity; /* equal for two paths to one file */
    uint64_t stamp;    /* a hash of the identity and the time of the last change */
    uint64_t size;
    int64_t modified;  /* in seconds */
    const char *error; /* why the file could not be examined; NULL if it simply does not exist */
    bool may_be_stale; /* the file may change without its stamp changing */
    bool is_link;      /* the path's last component is a symbolic link */
} os_file_info;

/* Describes a file, following symbolic links. */
os_file_info os_stat(const char *path);

#define FAIL_FILE_TOO_LARGE(limit) \
    FAIL(HM_ERROR_LIMIT, "it is larger than the limit of %zu MB", (size_t)(limit) >> 20)

/* Appends a regular file of at most `limit` bytes to `contents`. An error message gives the cause, and the
   caller adds the path. */
hm_status os_read_file(const char *path, size_t limit, buffer *contents);

/* Works like os_read_file, and saves a call of os_stat. Even after a failure, `info` describes the file as it
   was before the read, except for `is_link`. `info` may be NULL. */
hm_status os_read_file_and_info(const char *path, size_t limit, buffer *contents, os_file_info *info);

/* os_replace_file writes a file atomically: readers see the old file or the new one, never a partial one. It
   follows a symbolic link, and refuses to replace anything but a regular file. If the process is killed, it
   may leave a hidden temporary file that ends in OS_TEMPORARY_SUFFIX. */
#define OS_TEMPORARY_SUFFIX ".hmpart"
hm_status os_replace_file(const host *host, const char *path, const void *data, size_t size);

typedef struct os_folder_entry {
    const char *name;
    bool is_plain_file; /* true if it is known to be a regular file and not a link; otherwise use os_stat */
} os_folder_entry;

/* Calls `visit` with each entry except "." and "..", in no particular order. It stops when `visit` fails. */
hm_status os_list_folder(const char *path, hm_status (*visit)(void *user, os_folder_entry entry), void *user);

/* These maintain the disk cache, and ignore any failure. */
void os_make_folder(const char *path);
void os_touch_file(const char *path);
void os_remove_file(const char *path);

const char *os_current_folder(arena *arena);

/* Returns the absolute path of a file, which need not exist. Links are not resolved. */
const char *os_absolute_path(arena *arena, const char *path);

/* Returns the absolute path of an existing file with every link resolved, or NULL. */
const char *os_real_path(arena *arena, const char *path);

/* ---- Threads and processes ---- */

/* A monitor is a mutex with a condition variable. */
typedef struct os_monitor os_monitor;

os_monitor *os_monitor_create(const host *host);
void os_monitor_destroy(const host *host, os_monitor *monitor);
void os_monitor_enter(os_monitor *monitor);
void os_monitor_leave(os_monitor *monitor);
void os_monitor_wait(os_monitor *monitor);
void os_monitor_wake_all(os_monitor *monitor);

/* Waits for the given time, or until another thread has set *flag and woken the monitor. */
void os_monitor_wait_unless(os_monitor *monitor, uint32_t milliseconds, const bool *flag);

typedef struct os_thread os_thread;

hm_status os_thread_start(const host *host, void (*run)(void *user), void *user, os_thread **out);

/* Wakes a thread that has been told to stop, and joins it. The caller holds the monitor, which is released
   during the wait. *thread may be NULL, and is set to NULL. */
void os_thread_finish(const host *host, os_thread **thread, os_monitor *entered);

/* Runs `here` on this thread and `beside` on a new one, and waits for both. If no thread can be started, it
   runs them in turn. */
void os_run_together(void (*here)(void *user), void (*beside)(void *user), void *user);

long os_process_id(void);

/* Returns an environment variable, or NULL if it is unset or empty. */
const char *os_variable(const char *name);

/* Returns false only if this process certainly has no access to a GPU. It loads no driver. */
bool os_may_have_gpu(void);

/* Advises the system that a large allocation is about to be filled, so that it can use a few huge pages and
   avoid thousands of page faults. */
void os_expect_filling(void *memory, size_t size);

/* ---- Shared libraries. They are never unloaded, since drivers do not survive that. ---- */

typedef void (*os_function)(void);

#if defined(_WIN32)
#define OS_LIBRARY_NAME(name, version) name "-" version ".dll"
#elif defined(__APPLE__)
#define OS_LIBRARY_NAME(name, version) "lib" name "." version ".dylib"
#else
#define OS_LIBRARY_NAME(name, version) "lib" name ".so." version
#endif

hm_status os_library_open(const char *name, void **library);

#ifdef _WIN32
/* Opens one of Windows's own DLLs, even if the process has another of that name. */
hm_status os_library_open_system(const char *name, void **library);
#endif

/* Opens a library from libhorsemat's own folder or, if it is not there, from the system's search path. */
hm_status os_library_open_sibling(arena *arena, const char *name, void **library);
os_function os_library_function(void *library, const char *name);

/* ---- Numbers as text, with a decimal point in every locale ---- */

/* These work like vsnprintf and strtod in the "C" locale. */
size_t os_format(char *string, size_t size, const char *format, va_list arguments) PRINTF_LIKE(3, 0);
double os_parse_number(const char *string, const char **end);
