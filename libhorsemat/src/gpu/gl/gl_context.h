/* Creates an OpenGL context with no visible window, through EGL or GLFW, or on Windows through WGL. */
#pragma once

#include "core/os.h"

typedef struct gl_context {
    /* `enter` makes the context current on this thread. `leave` restores the context of the same kind that
       was current before. */
    bool (*enter)(struct gl_context *self);
    void (*leave)(struct gl_context *self);
    os_function (*find)(struct gl_context *self, const char *name);
    void (*destroy)(struct gl_context *self, const host *host);
    /* Opens a context that shares this one's objects. It is NULL if the platform allows that only on the main
       thread. */
    hm_status (*share)(struct gl_context *self, const host *host, struct gl_context **out);
} gl_context;

/* Returns the number of ways that this system has to create a context, which are numbered best first. */
uint32_t gl_context_count(void);

/* Opens a context. It sets `platform` to the name of the platform even when it fails. */
hm_status gl_context_open(const host *host, uint32_t index, const char **platform, gl_context **out);

/* ---- Platforms ---- */

/* Returns the number of ways to get an EGL display, hardware first. It returns 1 if EGL is missing, so that
   egl_context_open can report why. */
uint32_t egl_context_count(void);
hm_status egl_context_open(const host *host, uint32_t index, const char **platform, gl_context **out);

/* Opens a context on a hidden window, which needs a display. */
hm_status glfw_context_open(const host *host, gl_context **out);

/* Opens a context on a hidden window. This is the only platform on Windows. */
hm_status wgl_context_open(const host *host, gl_context **out);
