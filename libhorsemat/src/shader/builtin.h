/* Gives access to the files under shaders/, which are embedded at build time. */
#pragma once

#include <stdbool.h>

/* The paths of built-in files start with this, in messages and line maps. */
#define BUILTIN_FOLDER "<built-in>"

typedef struct builtin_file {
    const char *path; /* starts with BUILTIN_FOLDER */
    const char *text;
} builtin_file;

/* Returns all the files, ending with a zeroed row. The build generates this function. */
const builtin_file *builtin_files(void);

/* Returns the built-in shaders' names, such as "PBR", ending with NULL. The build generates this function. */
const char *const *builtin_shader_names(void);

bool builtin_is_shader(const char *name);

/* Returns whether a path is in shaders/Library, which surrounds every author's code. */
bool builtin_is_library_file(const char *path);

/* Finds a file by its path. Returns NULL if there is none. */
const builtin_file *builtin_find(const char *path);
