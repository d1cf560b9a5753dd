#include "core/files.h"

#include "core/map.h"
#include "core/path.h"

/* Looks a path up in the host's virtual file system, and returns whether it is there. `simplified` receives
   the simplified path that the host was asked for. */
static bool find_in_host(const host *host, const char *path, char simplified[PATH_MAX_LENGTH],
                         os_file_info *info) {
    if (!host->find_file || !path_simplify(path, simplified))
        return false;
    uint64_t version = 0;
    *info = (os_file_info){.kind = OS_FILE, .identity = hash_string(0, simplified)};
    bool is_found = host->find_file(host->user, simplified, &info->size, &version);
    info->stamp = hash_number(hash_number(info->identity, version), info->size);
    info->may_be_stale = version == 0;
    return is_found;
}

os_file_info files_stat(const host *host, const char *path) {
    char simplified[PATH_MAX_LENGTH];
    os_file_info info;
    return find_in_host(host, path, simplified, &info) ? info : os_stat(path);
}

const char *files_stable_path(arena *arena, const char *path) {
    char simplified[PATH_MAX_LENGTH];
    os_file_info info;
    return find_in_host(arena->host, path, simplified, &info) ? arena_string(arena, simplified)
                                                              : path_tidy(arena, path_absolute(arena, path));
}

hm_status files_read_and_info(const char *path, size_t limit, buffer *contents, os_file_info *info) {
    const host *host = contents->host;
    char simplified[PATH_MAX_LENGTH];
    os_file_info hosted;
    if (!find_in_host(host, path, simplified, &hosted))
        return os_read_file_and_info(path, limit, contents, info);
    if (info)
        *info = hosted;
    if (hosted.size > limit)
        return FAIL_FILE_TOO_LARGE(limit);
    void *room = buffer_extend(contents, hosted.size);
    if (!room)
        return FAIL_MEMORY();
    return host->read_file(host->user, simplified, room, hosted.size)
               ? HM_OK
               : FAIL(HM_ERROR_IO, "the host could not read it");
}

hm_status files_read(const char *path, size_t limit, buffer *contents) {
    return files_read_and_info(path, limit, contents, NULL);
}
