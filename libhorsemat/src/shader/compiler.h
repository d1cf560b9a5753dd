/* Declares the interface of libhorsemat_compiler, which wraps glslang and SPIRV-Cross. It is a separate
   library because those are many times the size of libhorsemat. The interface is private, since the two
   libraries ship together. */
#pragma once

#include "shader/interface.h"

#ifdef _WIN32
#define COMPILER_LIBRARY "horsemat_compiler.dll"
#else
#define COMPILER_LIBRARY "libhorsemat_compiler.so"
#endif
#define COMPILER_ENTRY "hm_compiler_entry"

enum { COMPILER_INTERFACE_VERSION = 2 };

typedef struct compiler_job {
    /* For HM_TARGET_SOURCE, these are plain GLSL and are only checked. For other targets, they are GLSL for
       SPIR-V. */
    const char *sources[HM_STAGE_COUNT];
    hm_target target;
    uint32_t glsl_version;
    bool keeps_lines; /* emit #line directives */
    uint32_t first_units[SET_COUNT];
    void *user;
    void (*emit)(void *user, hm_stage stage, const void *data, size_t size);
    /* `stage` is -1 if the log does not refer to one stage's lines. */
    void (*report_errors)(void *user, int stage, const char *log);
} compiler_job;

typedef struct compiler {
    uint32_t interface_version;
    const char *glslang_version;
    void (*cross_version)(unsigned *major, unsigned *minor, unsigned *patch);
    bool (*run)(const compiler_job *job);
} compiler;

typedef const compiler *compiler_entry(void);
