/* These macros expose madvise, realpath, dladdr and DT_REG. */
#define _GNU_SOURCE      /* NOLINT(bugprone-reserved-identifier) */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "core/os.h"

#include "core/map.h"
#include "core/path.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <xlocale.h>
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define WAITING_CLOCK CLOCK_REALTIME
#else
#define WAITING_CLOCK CLOCK_MONOTONIC
#endif

/* Our threads run shader compilers, and some systems give a thread as little as 128 KB. */
enum { THREAD_STACK = 8 << 20 };

static hm_status fail_with_errno(void) {
    int error = errno;
    return FAIL(error == ENOENT ? HM_ERROR_NOT_FOUND : HM_ERROR_IO, "%s", strerror(error));
}

static os_file_info describe(const struct stat *status, bool is_link) {
    const int64_t change[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                              status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    os_file_info info = {.kind = S_ISREG(status->st_mode) ? OS_FILE : OS_SPECIAL, .is_link = is_link};
    if (S_ISDIR(status->st_mode))
        info.kind = OS_FOLDER;
    info.identity = hash_number(status->st_dev, status->st_ino);
    info.stamp = hash_bytes(info.identity, change, sizeof change);
    info.size = (uint64_t)status->st_size;
    info.modified = status->st_mtim.tv_sec;
    return info;
}

os_file_info os_stat(const char *path) {
    struct stat status;
    bool is_found = lstat(path, &status) == 0, is_link = is_found && S_ISLNK(status.st_mode);
    if (!is_found || (is_link && stat(path, &status) != 0))
        return (os_file_info){.error = errno == ENOENT || errno == ENOTDIR ? NULL : strerror(errno)};
    return describe(&status, is_link);
}

static hm_status read_open_file(int file, const struct stat *status, size_t limit, buffer *contents) {
    if (!S_ISREG(status->st_mode))
        return FAIL(HM_ERROR_IO, S_ISDIR(status->st_mode) ? "it is a folder" : "it is not a regular file");
    if ((uint64_t)status->st_size > limit)
        return FAIL_FILE_TOO_LARGE(limit);

    size_t start = contents->size, size = (size_t)status->st_size, done = 0;
    char *room = buffer_extend(contents, size);
    if (!room)
        return FAIL_MEMORY();
    while (done < size) {
        ssize_t count = read(file, room + done, size - done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return fail_with_errno();
        done += (size_t)MAX(count, 0);
    }
    buffer_truncate(contents, start + done);
    return HM_OK;
}

hm_status os_read_file_and_info(const char *path, size_t limit, buffer *contents, os_file_info *info) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* O_NONBLOCK, or a named pipe would block */
    struct stat status;
    bool is_open = file >= 0 && fstat(file, &status) == 0;
    hm_status result = is_open ? read_open_file(file, &status, limit, contents) : fail_with_errno();
    if (info)
        *info = is_open ? describe(&status, false) : os_stat(path);
    if (file >= 0)
        close(file);
    return result;
}

hm_status os_read_file(const char *path, size_t limit, buffer *contents) {
    return os_read_file_and_info(path, limit, contents, NULL);
}

static hm_status write_all(int file, const char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, data + done, size - done);
        if (count < 0 && errno != EINTR)
            return fail_with_errno();
        done += (size_t)MAX(count, 0);
    }
    return HM_OK;
}

static hm_status write_then_rename(const char *temporary, const char *path, const void *data, size_t size) {
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return fail_with_errno();
    struct stat old;
    if (stat(path, &old) == 0)
        (void)fchmod(file, old.st_mode);
    hm_status status = write_all(file, data, size);
    if (close(file) != 0 && status == HM_OK)
        status = fail_with_errno();
    if (status == HM_OK && rename(temporary, path) != 0)
        status = fail_with_errno();
    if (status != HM_OK)
        unlink(temporary);
    return status;
}

hm_status os_replace_file(const host *host, const char *path, const void *data, size_t size) {
    char real[PATH_MAX];
    os_file_info old = os_stat(path);
    if (old.error || (old.kind != OS_NOTHING && old.kind != OS_FILE))
        return FAIL(HM_ERROR_IO, "%s", old.error ? old.error : "it is not a regular file");
    if (old.kind == OS_FILE && realpath(path, real))
        path = real;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t unique = hash_number(hash_number((uint64_t)getpid(), (uintptr_t)&now), (uint64_t)now.tv_nsec);
    buffer temporary = {.host = host};
    buffer_format(&temporary, "%.*s.%08x" OS_TEMPORARY_SUFFIX, (int)(path_name(path) - path), path,
                  (unsigned)unique);
    hm_status status = temporary.failed ? FAIL_MEMORY() : write_then_rename(temporary.data, path, data, size);
    buffer_free(&temporary);
    return status;
}

hm_status os_list_folder(const char *path, hm_status (*visit)(void *user, os_folder_entry entry),
                         void *user) {
    DIR *folder = opendir(path);
    if (!folder)
        return fail_with_errno();
    hm_status status = HM_OK;
    while (status == HM_OK) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = visit(user, (os_folder_entry){entry->d_name, entry->d_type == DT_REG});
    }
    if (status == HM_OK && errno)
        status = fail_with_errno();
    closedir(folder);
    return status;
}

void os_make_folder(const char *path) {
    (void)mkdir(path, 0777);
}

void os_touch_file(const char *path) {
    (void)utimensat(AT_FDCWD, path, NULL, 0);
}

void os_remove_file(const char *path) {
    (void)unlink(path);
}

const char *os_current_folder(arena *arena) {
    char path[PATH_MAX];
    return getcwd(path, sizeof path) ? arena_string(arena, path) : ".";
}

const char *os_absolute_path(arena *arena, const char *path) {
    return path_join(arena, path_is_absolute(path) ? "" : os_current_folder(arena), path);
}

const char *os_real_path(arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? arena_string(arena, real) : NULL;
}

struct os_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
};

os_monitor *os_monitor_create(const host *host) {
    os_monitor *monitor = host_alloc(host, sizeof *monitor);
    if (monitor) {
        pthread_mutex_init(&monitor->mutex, NULL);
        pthread_condattr_t attributes;
        pthread_condattr_init(&attributes);
#ifndef __APPLE__
        pthread_condattr_setclock(&attributes, WAITING_CLOCK);
#endif
        pthread_cond_init(&monitor->condition, &attributes);
        pthread_condattr_destroy(&attributes);
    }
    return monitor;
}

void os_monitor_destroy(const host *host, os_monitor *monitor) {
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    host_free(host, monitor);
}

void os_monitor_enter(os_monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

void os_monitor_leave(os_monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

void os_monitor_wait(os_monitor *monitor) {
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void os_monitor_wake_all(os_monitor *monitor) {
    pthread_cond_broadcast(&monitor->condition);
}

void os_monitor_wait_unless(os_monitor *monitor, uint32_t milliseconds, const bool *flag) {
    struct timespec until;
    clock_gettime(WAITING_CLOCK, &until);
    int64_t nanoseconds = until.tv_nsec + (int64_t)milliseconds * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    while (!*flag && pthread_cond_timedwait(&monitor->condition, &monitor->mutex, &until) == 0)
        continue;
}

struct os_thread {
    pthread_t handle;
    long process;
    void (*run)(void *user);
    void *user;
};

static void *run_thread(void *self) {
    ((os_thread *)self)->run(((os_thread *)self)->user);
    return NULL;
}

static bool start_thread(os_thread *thread) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    int error = pthread_create(&thread->handle, &attributes, run_thread, thread);
    pthread_attr_destroy(&attributes);
    return !error;
}

hm_status os_thread_start(const host *host, void (*run)(void *user), void *user, os_thread **out) {
    os_thread *thread = host_alloc(host, sizeof *thread);
    if (!thread)
        return FAIL_MEMORY();
    *thread = (os_thread){.process = os_process_id(), .run = run, .user = user};
    if (!start_thread(thread)) {
        host_free(host, thread);
        return FAIL(HM_ERROR_OUT_OF_MEMORY, "a thread cannot be started");
    }
    *out = thread;
    return HM_OK;
}

void os_thread_finish(const host *host, os_thread **thread, os_monitor *entered) {
    os_thread *own = *thread;
    *thread = NULL;
    if (own && own->process == os_process_id()) { /* a forked child has no such thread */
        os_monitor_wake_all(entered);
        os_monitor_leave(entered);
        pthread_join(own->handle, NULL);
        os_monitor_enter(entered);
    }
    host_free(host, own);
}

void os_run_together(void (*here)(void *user), void (*beside)(void *user), void *user) {
    os_thread thread = {.run = beside, .user = user};
    bool is_started = start_thread(&thread);
    here(user);
    if (is_started)
        pthread_join(thread.handle, NULL);
    else
        beside(user);
}

long os_process_id(void) {
    return getpid();
}

const char *os_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static hm_status check_render_node(void *is_found, os_folder_entry entry) {
    *(bool *)is_found |= strncmp(entry.name, "renderD", strlen("renderD")) == 0;
    return HM_OK;
}

bool os_may_have_gpu(void) {
    /* These drivers have no render node: NVIDIA's, WSL's, Tegra's, Mali's and Adreno's. */
    static const char *const NODES[] = {"/dev/nvidiactl", "/dev/dxg", "/dev/nvmap", "/dev/mali0",
                                        "/dev/kgsl-3d0"};
    bool is_found = false;
#ifndef __linux__
    is_found = true;
#endif
    for (size_t i = 0; i < COUNT_OF(NODES); i++)
        is_found |= access(NODES[i], F_OK) == 0;
    (void)os_list_folder("/dev/dri", check_render_node, &is_found);
    return is_found;
}

void os_expect_filling(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    const size_t huge_page = (size_t)2 << 20, skipped = -(uintptr_t)memory % huge_page;
    if (size >= skipped + huge_page)
        (void)madvise((char *)memory + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
#else
    (void)memory;
    (void)size;
#endif
}

hm_status os_library_open(const char *name, void **library) {
    *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    return *library ? HM_OK : FAIL(HM_ERROR_NOT_FOUND, "%s", dlerror());
}

hm_status os_library_open_sibling(arena *arena, const char *name, void **library) {
    static const char INSIDE = 0;
    Dl_info own;
    const char *beside =
        dladdr(&INSIDE, &own) ? path_join(arena, path_folder(arena, own.dli_fname), name) : name;
    return os_library_open(os_stat(beside).kind == OS_FILE ? beside : name, library);
}

os_function os_library_function(void *library, const char *name) {
    void *address = dlsym(library, name);
    os_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

/* Switches this thread to the "C" locale. Pass the result to leave_locale to switch back. */
static void *enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

static void leave_locale(void *previous) {
    if (previous)
        freelocale(uselocale(previous));
}

size_t os_format(char *string, size_t size, const char *format, va_list arguments) {
    void *locale = enter_c_locale();
    int length = vsnprintf(string, size, format, arguments);
    leave_locale(locale);
    return (size_t)MAX(length, 0);
}

double os_parse_number(const char *string, const char **end) {
    void *locale = enter_c_locale();
    char *stop;
    double number = strtod(string, &stop);
    leave_locale(locale);
    if (end)
        *end = stop;
    return number;
}
