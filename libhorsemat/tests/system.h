/* Wraps the system calls that the tests need, where POSIX and Windows differ. */
#pragma once

#include "check.h"

#include <sys/stat.h>
#include <unistd.h>

static inline void make_folder(const char *path) {
#ifdef _WIN32
    CHECK(mkdir(path) == 0);
#else
    CHECK(mkdir(path, 0777) == 0);
#endif
}

/* Makes a folder and enters it. The "XXXXXX" that ends `name` is replaced, so that the folder is new. */
static inline void enter_new_folder(char *name) {
#ifdef _WIN32
    CHECK(_mktemp(name));
    make_folder(name);
#else
    CHECK(mkdtemp(name));
#endif
    CHECK(chdir(name) == 0);
}

static inline void set_variable(const char *name, const char *value) {
#ifdef _WIN32
    CHECK(_putenv_s(name, value) == 0);
#else
    CHECK(setenv(name, value, 1) == 0);
#endif
}
