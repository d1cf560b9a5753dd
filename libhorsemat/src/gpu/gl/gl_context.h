/* An OpenGL context with no window to show, from EGL or from GLFW. */
#pragma once

#include "core/os.h"

typedef struct gl_context {
    /* Makes it current on this thread; and puts back the context of its own kind that was current before. */
    bool (*enter)(struct gl_context *self);
    void (*leave)(struct gl_context *self);
    os_function (*find)(struct gl_context *self, const char *name);
    void (*destroy)(struct gl_context *self, const host *host);
} gl_context;

/* EGL's ways to a display, hardware first. At least 1, even without EGL: opening that says what is wrong. */
uint32_t egl_context_count(void);
hm_status egl_context_open(const host *host, uint32_t index, const char **platform, gl_context **out);

/* Behind a hidden window, so it needs a display. */
hm_status glfw_context_open(const host *host, gl_context **out);
