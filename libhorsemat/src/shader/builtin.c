#include "shader/builtin.h"

#include "core/names.h"

#include <string.h>

bool builtin_is_shader(const char *name) {
    return names_find(builtin_shader_names(), name) >= 0;
}

bool builtin_is_library_file(const char *path) {
    static const char PREFIX[] = BUILTIN_FOLDER "/Library/";
    return strncmp(path, PREFIX, sizeof PREFIX - 1) == 0;
}

const builtin_file *builtin_find(const char *path) {
    for (const builtin_file *file = builtin_files(); file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
