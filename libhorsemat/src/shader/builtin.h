/* The files under shaders/, embedded at build time. */
#pragma once

#include <stdbool.h>

/* What their paths start with, in messages and line maps. */
#define BUILTIN_FOLDER "<built-in>"

typedef struct builtin_file {
    const char *path; /* starts with BUILTIN_FOLDER */
    const char *text;
} builtin_file;

/* Ends with a zeroed row. Generated. */
const builtin_file *builtin_files(void);

/* The built-in shaders' names, such as "PBR". Ends with NULL. Generated. */
const char *const *builtin_shader_names(void);

bool builtin_is_shader(const char *name);

/* NULL if there is no such file. */
const builtin_file *builtin_find(const char *path);
