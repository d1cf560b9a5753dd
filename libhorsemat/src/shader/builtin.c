#include "shader/builtin.h"

#include "core/names.h"

#include <string.h>

bool builtin_is_shader(const char *name) {
    return names_find(builtin_shader_names(), name) >= 0;
}

const builtin_file *builtin_find(const char *path) {
    for (const builtin_file *file = builtin_files(); file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
