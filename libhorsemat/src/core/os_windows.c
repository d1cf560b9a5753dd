/* Implements os.h for Windows 10 and later, on the Universal C Runtime. */
#include "core/os.h"

#include "core/compiler.h"
#include "core/map.h"
#include "core/path.h"

#include <locale.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

#ifndef _UCRT
#error "horsemat needs the Universal C Runtime: msvcrt.dll cannot print or parse numbers as C11 says"
#endif

/* Our threads run shader compilers, and Windows gives a thread 1 MB. */
enum { THREAD_STACK = 8 << 20 };

/* ReadFile and WriteFile take 32-bit sizes, and network drives reject transfers far below that limit. */
enum { MAX_TRANSFER = 16 << 20 };

/* A file cannot be replaced while it is open, and virus scanners and indexers open every new file for a
   moment. So a refused replacement is tried again, for about a second in all. */
enum { LONGEST_RETRY_MILLISECONDS = 512 };

/* ---- Errors ---- */

/* Returns the system's message for an error. Like strerror's, it is valid until this thread's next call. */
static const char *describe_error(DWORD error) {
    enum { LENGTH = 256 };
    static _Thread_local char text[3 * LENGTH];
    wchar_t wide[LENGTH];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, error, 0, wide, LENGTH, NULL);
    while (length && wcschr(L". \r\n", wide[length - 1]))
        wide[--length] = L'\0';
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
        (void)snprintf(text, sizeof text, "Windows error %lu", error);
    return text;
}

/* A name that Windows forbids, such as "a?.png", counts as a file that does not exist. */
static bool is_not_found(DWORD error) {
    return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND || error == ERROR_INVALID_NAME ||
           error == ERROR_BAD_PATHNAME || error == ERROR_INVALID_DRIVE;
}

static hm_status fail_with(DWORD error) {
    return FAIL(is_not_found(error) ? HM_ERROR_NOT_FOUND : HM_ERROR_IO, "%s", describe_error(error));
}

/* ---- Paths ---- */

#define EXTENDED L"\\\\?\\"
#define EXTENDED_UNC L"\\\\?\\UNC\\"
#define DEVICE L"\\\\.\\"

/* Holds an absolute path in the extended form, which is free of the limit of 260 characters. */
typedef struct wide_path {
    wchar_t text[PATH_MAX_LENGTH + COUNT_OF(EXTENDED_UNC)];
} wide_path;

static bool starts_with(const wchar_t *text, const wchar_t *prefix) {
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

static void replace_prefix(wchar_t *text, size_t old_length, const wchar_t *prefix) {
    wmemmove(text + wcslen(prefix), text + old_length, wcslen(text + old_length) + 1);
    wmemcpy(text, prefix, wcslen(prefix));
}

/* Converts a path to the extended form, and returns a Windows error code. The code is ERROR_BAD_DEVICE for
   "NUL", "COM1", a named pipe and the like, which must not be opened. */
static DWORD widen(const char *path, wide_path *out) {
    wchar_t given[PATH_MAX_LENGTH];
    if (!*path)
        return ERROR_PATH_NOT_FOUND;
    if (strlen(path) >= PATH_MAX_LENGTH)
        return ERROR_FILENAME_EXCED_RANGE;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, PATH_MAX_LENGTH))
        return ERROR_NO_UNICODE_TRANSLATION;
    /* Windows takes an extended path literally, so "/", "." and ".." are resolved first. */
    DWORD length = GetFullPathNameW(given, PATH_MAX_LENGTH, out->text, NULL);
    if (length == 0)
        return ERROR_INVALID_NAME;
    if (length >= PATH_MAX_LENGTH)
        return ERROR_FILENAME_EXCED_RANGE;
    if (starts_with(out->text, DEVICE))
        return ERROR_BAD_DEVICE;
    if (!starts_with(out->text, L"\\\\"))
        replace_prefix(out->text, 0, EXTENDED);
    else if (!starts_with(out->text, EXTENDED))
        replace_prefix(out->text, 2, EXTENDED_UNC);
    return ERROR_SUCCESS;
}

/* Converts a path to the library's form, "C:/a" or "//server/share/a". It overwrites `path`. */
static const char *narrow(arena *arena, wide_path *path) {
    wchar_t *text = path->text;
    if (starts_with(text, EXTENDED_UNC))
        replace_prefix(text, wcslen(EXTENDED_UNC), L"//");
    else if (starts_with(text, EXTENDED) && text[4] && text[5] == L':')
        text += wcslen(EXTENDED);
    for (wchar_t *at = text; (at = wcschr(at, L'\\'));)
        *at = L'/';
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *result = arena_alloc(arena, (size_t)size + 1);
    if (!result)
        return "";
    WideCharToMultiByte(CP_UTF8, 0, text, -1, result, size, NULL, NULL);
    return result;
}

/* Opens a file or folder, and lets other processes write, rename and delete it meanwhile. */
static DWORD open_existing(const char *path, DWORD access, DWORD flags, HANDLE *file) {
    wide_path wide;
    DWORD error = widen(path, &wide);
    if (error)
        return error;
    *file = CreateFileW(wide.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                        OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return *file == INVALID_HANDLE_VALUE ? GetLastError() : ERROR_SUCCESS;
}

const char *os_current_folder(arena *arena) {
    return os_absolute_path(arena, ".");
}

const char *os_absolute_path(arena *arena, const char *path) {
    wide_path wide;
    return widen(*path ? path : ".", &wide) ? arena_string(arena, path) : narrow(arena, &wide);
}

const char *os_real_path(arena *arena, const char *path) {
    HANDLE file;
    if (open_existing(path, FILE_READ_ATTRIBUTES, 0, &file))
        return NULL;
    wide_path real;
    DWORD length = GetFinalPathNameByHandleW(file, real.text, COUNT_OF(real.text), FILE_NAME_NORMALIZED);
    CloseHandle(file);
    return length && length < COUNT_OF(real.text) ? narrow(arena, &real) : NULL;
}

/* ---- Files ---- */

static os_file_info describe_failure(DWORD error) {
    if (error == ERROR_BAD_DEVICE)
        return (os_file_info){.kind = OS_SPECIAL};
    return (os_file_info){.error = is_not_found(error) ? NULL : describe_error(error)};
}

static uint64_t identity_of(HANDLE file, const BY_HANDLE_FILE_INFORMATION *details) {
    FILE_ID_INFO id; /* ReFS needs these 128 bits, and FAT does not have them */
    if (GetFileInformationByHandleEx(file, FileIdInfo, &id, sizeof id))
        return hash_bytes(id.VolumeSerialNumber, &id.FileId, sizeof id.FileId);
    return hash_number(details->dwVolumeSerialNumber,
                       (uint64_t)details->nFileIndexHigh << 32 | details->nFileIndexLow);
}

static os_file_info describe(HANDLE file) {
    const int64_t ticks_per_second = 10000000, seconds_from_1601_to_1970 = 11644473600;
    BY_HANDLE_FILE_INFORMATION details;
    FILE_BASIC_INFO times;
    if (GetFileType(file) != FILE_TYPE_DISK)
        return (os_file_info){.kind = OS_SPECIAL};
    if (!GetFileInformationByHandle(file, &details) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return describe_failure(GetLastError());
    os_file_info info = {.kind = details.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE};
    info.identity = identity_of(file, &details);
    info.size = (uint64_t)details.nFileSizeHigh << 32 | details.nFileSizeLow;
    const int64_t change[] = {(int64_t)info.size, times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart};
    info.stamp = hash_bytes(info.identity, change, sizeof change);
    info.modified = times.LastWriteTime.QuadPart / ticks_per_second - seconds_from_1601_to_1970;
    return info;
}

/* Returns a file's reparse tag, or 0 if it is not a reparse point. */
static DWORD reparse_tag_of(HANDLE file) {
    FILE_ATTRIBUTE_TAG_INFO info;
    bool is_known = GetFileInformationByHandleEx(file, FileAttributeTagInfo, &info, sizeof info);
    return is_known && info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT ? info.ReparseTag : 0;
}

os_file_info os_stat(const char *path) {
    HANDLE file;
    DWORD error = open_existing(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT, &file);
    DWORD tag = error ? 0 : reparse_tag_of(file);
    if (tag) {
        CloseHandle(file);
        error = open_existing(path, FILE_READ_ATTRIBUTES, 0, &file);
    }
    if (error)
        return describe_failure(error);
    os_file_info info = describe(file);
    info.is_link = IsReparseTagNameSurrogate(tag); /* links and junctions, but not OneDrive files */
    CloseHandle(file);
    return info;
}

static hm_status check_is_file(const os_file_info *info) {
    if (info->error)
        return FAIL(HM_ERROR_IO, "%s", info->error);
    if (info->kind != OS_FILE)
        return FAIL(HM_ERROR_IO, info->kind == OS_FOLDER ? "it is a folder" : "it is not a regular file");
    return HM_OK;
}

static hm_status read_open_file(HANDLE file, const os_file_info *info, size_t limit, buffer *contents) {
    TRY(check_is_file(info));
    if (info->size > limit)
        return FAIL_FILE_TOO_LARGE(limit);

    size_t start = contents->size, done = 0;
    char *room = buffer_extend(contents, info->size);
    if (!room)
        return FAIL_MEMORY();
    for (DWORD count = 1; count && done < info->size; done += count)
        if (!ReadFile(file, room + done, (DWORD)MIN(info->size - done, MAX_TRANSFER), &count, NULL))
            return fail_with(GetLastError());
    buffer_truncate(contents, start + done);
    return HM_OK;
}

hm_status os_read_file_and_info(const char *path, size_t limit, buffer *contents, os_file_info *info) {
    HANDLE file;
    DWORD error = open_existing(path, GENERIC_READ, FILE_FLAG_SEQUENTIAL_SCAN, &file);
    const os_file_info found = error ? os_stat(path) : describe(file);
    if (info)
        *info = found;
    if (error)
        return found.kind == OS_SPECIAL ? check_is_file(&found) : fail_with(error);
    hm_status status = read_open_file(file, &found, limit, contents);
    CloseHandle(file);
    return status;
}

hm_status os_read_file(const char *path, size_t limit, buffer *contents) {
    return os_read_file_and_info(path, limit, contents, NULL);
}

static DWORD write_all(HANDLE file, const char *data, size_t size) {
    DWORD count;
    for (size_t done = 0; done < size; done += count)
        if (!WriteFile(file, data + done, (DWORD)MIN(size - done, MAX_TRANSFER), &count, NULL))
            return GetLastError();
    return ERROR_SUCCESS;
}

static DWORD rename_with_retries(const wide_path *from, const wide_path *to) {
    for (DWORD pause = 1; !MoveFileExW(from->text, to->text, MOVEFILE_REPLACE_EXISTING); pause *= 2) {
        DWORD error = GetLastError();
        if ((error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION) ||
            pause > LONGEST_RETRY_MILLISECONDS)
            return error;
        Sleep(pause);
    }
    return ERROR_SUCCESS;
}

static hm_status write_then_rename(const char *temporary, const char *path, const void *data, size_t size) {
    wide_path from, to;
    DWORD error = widen(temporary, &from);
    if (error || (error = widen(path, &to)))
        return fail_with(error);
    HANDLE file = CreateFileW(from.text, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return fail_with(GetLastError());
    error = write_all(file, data, size);
    if (!CloseHandle(file) && !error)
        error = GetLastError();
    if (!error)
        error = rename_with_retries(&from, &to);
    if (!error)
        return HM_OK;
    DeleteFileW(from.text);
    if (error == ERROR_ACCESS_DENIED)
        return FAIL(HM_ERROR_IO, "it is read-only, or open in another program");
    return fail_with(error);
}

hm_status os_replace_file(const host *host, const char *path, const void *data, size_t size) {
    os_file_info old = os_stat(path);
    if (old.error || old.kind != OS_NOTHING)
        TRY(check_is_file(&old));
    arena arena = {.host = host};
    const char *real = old.is_link ? os_real_path(&arena, path) : NULL;
    path = real ? real : path;
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    uint64_t unique = hash_number(GetCurrentThreadId(), (uint64_t)now.QuadPart);
    const char *temporary = arena_format(&arena, "%.*s.%08x" OS_TEMPORARY_SUFFIX,
                                         (int)(path_name(path) - path), path, (unsigned)unique);
    hm_status status = arena.failed ? FAIL_MEMORY() : write_then_rename(temporary, path, data, size);
    arena_free(&arena);
    return status;
}

static hm_status visit_found(const WIN32_FIND_DATAW *found,
                             hm_status (*visit)(void *user, os_folder_entry entry), void *user) {
    const DWORD not_plain = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_DEVICE;
    char name[3 * COUNT_OF(found->cFileName)];
    if (!WideCharToMultiByte(CP_UTF8, 0, found->cFileName, -1, name, sizeof name, NULL, NULL))
        return fail_with(GetLastError());
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return HM_OK;
    return visit(user, (os_folder_entry){name, !(found->dwFileAttributes & not_plain)});
}

/* This is a separate function so that its large path buffer is not on the stack during recursion into
   subfolders. */
static NEVER_INLINE DWORD start_listing(const char *path, WIN32_FIND_DATAW *first, HANDLE *search) {
    wide_path pattern;
    DWORD error = widen(path, &pattern);
    if (error)
        return error;
    wcscat(pattern.text, pattern.text[wcslen(pattern.text) - 1] == L'\\' ? L"*" : L"\\*");
    *search = FindFirstFileExW(pattern.text, FindExInfoBasic, first, FindExSearchNameMatch, NULL,
                               FIND_FIRST_EX_LARGE_FETCH);
    return *search == INVALID_HANDLE_VALUE ? GetLastError() : ERROR_SUCCESS;
}

hm_status os_list_folder(const char *path, hm_status (*visit)(void *user, os_folder_entry entry),
                         void *user) {
    WIN32_FIND_DATAW found;
    HANDLE search;
    DWORD error = start_listing(path, &found, &search);
    if (error == ERROR_FILE_NOT_FOUND && os_stat(path).kind == OS_FOLDER)
        return HM_OK; /* the root of an empty drive has no entries, not even "." */
    if (error)
        return fail_with(error);
    hm_status status;
    do
        status = visit_found(&found, visit, user);
    while (status == HM_OK && FindNextFileW(search, &found));
    if (status == HM_OK && GetLastError() != ERROR_NO_MORE_FILES)
        status = fail_with(GetLastError());
    FindClose(search);
    return status;
}

void os_make_folder(const char *path) {
    wide_path wide;
    if (!widen(path, &wide))
        CreateDirectoryW(wide.text, NULL);
}

void os_touch_file(const char *path) {
    HANDLE file;
    if (open_existing(path, FILE_WRITE_ATTRIBUTES, 0, &file))
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, &now, &now);
    CloseHandle(file);
}

void os_remove_file(const char *path) {
    wide_path wide;
    if (!widen(path, &wide))
        DeleteFileW(wide.text);
}

/* ---- Threads and processes ---- */

struct os_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
};

os_monitor *os_monitor_create(const host *host) {
    os_monitor *monitor = host_alloc(host, sizeof *monitor);
    if (monitor) {
        InitializeSRWLock(&monitor->lock);
        InitializeConditionVariable(&monitor->condition);
    }
    return monitor;
}

void os_monitor_destroy(const host *host, os_monitor *monitor) {
    host_free(host, monitor);
}

void os_monitor_enter(os_monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->lock);
}

void os_monitor_leave(os_monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->lock);
}

void os_monitor_wait(os_monitor *monitor) {
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0);
}

void os_monitor_wake_all(os_monitor *monitor) {
    WakeAllConditionVariable(&monitor->condition);
}

void os_monitor_wait_unless(os_monitor *monitor, uint32_t milliseconds, const bool *flag) {
    const uint64_t until = GetTickCount64() + milliseconds;
    for (uint64_t now; !*flag && (now = GetTickCount64()) < until;)
        SleepConditionVariableSRW(&monitor->condition, &monitor->lock, (DWORD)(until - now), 0);
}

struct os_thread {
    HANDLE handle;
    void (*run)(void *user);
    void *user;
};

static unsigned __stdcall run_thread(void *self) {
    ((os_thread *)self)->run(((os_thread *)self)->user);
    return 0;
}

static bool start_thread(os_thread *thread) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime returns the handle as an integer */
    thread->handle = (HANDLE)_beginthreadex(NULL, THREAD_STACK, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

static void join_thread(const os_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

hm_status os_thread_start(const host *host, void (*run)(void *user), void *user, os_thread **out) {
    os_thread *thread = host_alloc(host, sizeof *thread);
    if (!thread)
        return FAIL_MEMORY();
    *thread = (os_thread){.run = run, .user = user};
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
    if (own) {
        os_monitor_wake_all(entered);
        os_monitor_leave(entered);
        join_thread(own);
        os_monitor_enter(entered);
    }
    host_free(host, own);
}

void os_run_together(void (*here)(void *user), void (*beside)(void *user), void *user) {
    os_thread thread = {.run = beside, .user = user};
    bool is_started = start_thread(&thread);
    here(user);
    if (is_started)
        join_thread(&thread);
    else
        beside(user);
}

long os_process_id(void) {
    return (long)GetCurrentProcessId();
}

const char *os_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool os_may_have_gpu(void) {
    return true;
}

void os_expect_filling(void *memory, size_t size) {
    (void)memory; /* large pages need a privilege, and must be requested at allocation */
    (void)size;
}

/* ---- Shared libraries ---- */

/* Loads a DLL. It never searches the current folder or PATH, which may hold untrusted downloads. */
static hm_status load_library(const wchar_t *path, DWORD flags, const char *name, void **library) {
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* a damaged DLL would otherwise open a dialog */
    *library = LoadLibraryExW(path, NULL, flags | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    DWORD error = GetLastError();
    SetThreadErrorMode(mode, NULL);
    return *library ? HM_OK : FAIL(HM_ERROR_NOT_FOUND, "%s: %s", name, describe_error(error));
}

hm_status os_library_open(const char *name, void **library) {
    wchar_t wide[MAX_PATH];
    if (!MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, MAX_PATH))
        return fail_with(GetLastError());
    return load_library(wide, 0, name, library);
}

hm_status os_library_open_system(const char *name, void **library) {
    wchar_t path[2 * MAX_PATH];
    const UINT length = GetSystemDirectoryW(path, MAX_PATH);
    if (!length || length >= MAX_PATH ||
        !MultiByteToWideChar(CP_UTF8, 0, name, -1, path + length + 1, MAX_PATH))
        return fail_with(GetLastError());
    path[length] = L'\\';
    return load_library(path, 0, name, library);
}

/* Returns the folder of the DLL or program that holds this code, or NULL. */
static const char *own_folder(arena *arena) {
    static const wchar_t INSIDE = 0;
    const DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    wide_path path;
    if (!GetModuleHandleExW(flags, &INSIDE, &module))
        return NULL;
    DWORD length = GetModuleFileNameW(module, path.text, COUNT_OF(path.text));
    return length && length < COUNT_OF(path.text) ? path_folder(arena, narrow(arena, &path)) : NULL;
}

hm_status os_library_open_sibling(arena *arena, const char *name, void **library) {
    const char *folder = own_folder(arena), *beside = folder ? path_join(arena, folder, name) : "";
    wide_path wide;
    if (os_stat(beside).kind != OS_FILE || widen(beside, &wide))
        return os_library_open(name, library);
    return load_library(wide.text, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, beside, library);
}

os_function os_library_function(void *library, const char *name) {
    return (os_function)GetProcAddress(library, name);
}

/* ---- Numbers as text ---- */

static BOOL CALLBACK create_c_locale(INIT_ONCE *once, void *unused, void **locale) {
    (void)once;
    (void)unused;
    return (*locale = _create_locale(LC_ALL, "C")) != NULL;
}

/* Returns the "C" locale. It is created once, since creating a locale is slow. */
static _locale_t c_locale(void) {
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    void *locale = NULL;
    InitOnceExecuteOnce(&once, create_c_locale, NULL, &locale);
    return locale;
}

size_t os_format(char *string, size_t size, const char *format, va_list arguments) {
    /* Unlike vsnprintf, _vsnprintf_l neither measures nor terminates a text that does not fit. */
    va_list measured;
    va_copy(measured, arguments);
    int needed = _vscprintf_l(format, c_locale(), measured);
    va_end(measured);
    size_t length = (size_t)MAX(needed, 0);
    if (size) {
        _vsnprintf_l(string, size, format, c_locale(), arguments);
        string[MIN(length, size - 1)] = '\0';
    }
    return length;
}

double os_parse_number(const char *string, const char **end) {
    char *stop;
    double number = _strtod_l(string, &stop, c_locale());
    if (end)
        *end = stop;
    return number;
}
