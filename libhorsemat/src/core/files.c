#include "core/files.h"

#include "core/map.h"
#include "core/path.h"

#include <string.h>

/* The host is asked by a path with no "." or ".." steps. Returns whether it has the file. */
static bool find(const host *host, const char *path, char plain[PATH_LONGEST], os_file_info *info) {
    size_t length = 0, root = path[0] == '/';
    if (!host->find_file || strlen(path) >= PATH_LONGEST)
        return false;
    plain[0] = '/';
    for (size_t size, depth = 0; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        bool is_up = size == 2 && strncmp(path, "..", 2) == 0;
        if (is_up && depth) {
            while (length && plain[root + --length] != '/')
                continue;
            depth--;
        } else if (size > 1 || (size == 1 && *path != '.')) {
            if (length)
                plain[root + length++] = '/';
            memcpy(plain + root + length, path, size);
            length += size;
            depth += !is_up;
        }
    }
    plain[root + length] = '\0';
    uint64_t version = 0;
    *info = (os_file_info){.kind = OS_FILE, .identity = hash_string(0, plain)};
    bool is_found = host->find_file(host->user, plain, &info->size, &version);
    info->stamp = hash_number(hash_number(info->identity, version), info->size);
    return is_found;
}

os_file_info files_stat(const host *host, const char *path) {
    char plain[PATH_LONGEST];
    os_file_info info;
    return find(host, path, plain, &info) ? info : os_stat(path);
}

hm_status files_read(const char *path, size_t limit, buffer *contents) {
    const host *host = contents->host;
    char plain[PATH_LONGEST];
    os_file_info info;
    if (!find(host, path, plain, &info))
        return os_read_file(path, limit, contents);
    if (info.size > limit)
        return FAIL(HM_ERROR_LIMIT, "it is larger than the limit of %zu MB", limit >> 20);
    void *room = buffer_extend(contents, info.size);
    if (!room)
        return FAIL_MEMORY();
    return host->read_file(host->user, plain, room, info.size)
               ? HM_OK
               : FAIL(HM_ERROR_IO, "the host could not read it");
}
