#include "shader/builtin.h"

#include <string.h>

const builtin_file *builtin_find(const char *path) {
    for (const builtin_file *file = builtin_files(); file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
