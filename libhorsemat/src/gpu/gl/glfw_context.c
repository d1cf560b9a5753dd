#include "gpu/gl/gl_context.h"

#include <string.h>

#define GLFW_LIBRARY OS_LIBRARY_NAME("glfw", "3")

/* This declares the part of GLFW 3.3's stable ABI that we use, so that building needs none of its headers. */
#define GLFW_FUNCTIONS(X)                                                                           \
    X(void, InitHint, (int hint, int value))                                                        \
    X(int, Init, (void))                                                                            \
    X(int, GetError, (const char **description))                                                    \
    X(void, DefaultWindowHints, (void))                                                             \
    X(void, WindowHint, (int hint, int value))                                                      \
    X(void *, CreateWindow, (int width, int height, const char *title, void *monitor, void *share)) \
    X(void, DestroyWindow, (void *window))                                                          \
    X(void *, GetCurrentContext, (void))                                                            \
    X(void, MakeContextCurrent, (void *window))                                                     \
    X(os_function, GetProcAddress, (const char *name))

static const int WINDOW_HINTS[][2] = {
    {0x20004, 0},       /* GLFW_VISIBLE */
    {0x22002, 3},       /* GLFW_CONTEXT_VERSION_MAJOR */
    {0x22003, 3},       /* GLFW_CONTEXT_VERSION_MINOR */
    {0x22006, 1},       /* GLFW_OPENGL_FORWARD_COMPAT */
    {0x22008, 0x32001}, /* GLFW_OPENGL_PROFILE: GLFW_OPENGL_CORE_PROFILE */
};

typedef struct glfw_context {
    gl_context base;
#define X(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    GLFW_FUNCTIONS(X)
#undef X
    void *window, *previous;
} glfw_context;

static hm_status load(glfw_context *self) {
    void *library;
    TRY(os_library_open(GLFW_LIBRARY, &library));
    bool is_complete = true;
#define X(result, name, parameters) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
    is_complete &= (self->name = (result(*) parameters)os_library_function(library, "glfw" #name)) != NULL;
    GLFW_FUNCTIONS(X)
#undef X
    return is_complete ? HM_OK : FAIL(HM_ERROR_NO_DEVICE, GLFW_LIBRARY " is older than GLFW 3.3");
}

static bool enter(gl_context *base) {
    glfw_context *self = (glfw_context *)base;
    self->previous = self->GetCurrentContext();
    self->MakeContextCurrent(self->window);
    return self->GetCurrentContext() == self->window;
}

static void leave(gl_context *base) {
    glfw_context *self = (glfw_context *)base;
    self->MakeContextCurrent(self->previous);
}

static os_function find(gl_context *base, const char *name) {
    return ((glfw_context *)base)->GetProcAddress(name);
}

/* Destroys the window. GLFW is never terminated, since the host may be using it too. */
static void destroy(gl_context *base, const host *host) {
    glfw_context *self = (glfw_context *)base;
    self->DestroyWindow(self->window);
    host_free(host, self);
}

static hm_status fail_with_error(const glfw_context *self) {
    const char *description = NULL;
    self->GetError(&description);
    return FAIL(HM_ERROR_NO_DEVICE, "%s", description ? description : "GLFW failed, and gave no reason");
}

hm_status glfw_context_open(const host *host, gl_context **out) {
    glfw_context self = {.base = {enter, leave, find, destroy, NULL}};
    TRY(load(&self));
    /* Turn off GLFW_COCOA_CHDIR_RESOURCES, which would change the host's working folder. */
    self.InitHint(0x51001, 0);
    if (!self.Init())
        return fail_with_error(&self);
    self.DefaultWindowHints();
    for (size_t i = 0; i < COUNT_OF(WINDOW_HINTS); i++)
        self.WindowHint(WINDOW_HINTS[i][0], WINDOW_HINTS[i][1]);
    self.window = self.CreateWindow(1, 1, "horsemat", NULL, NULL);
    hm_status status = self.window ? HM_OK : fail_with_error(&self);
    self.DefaultWindowHints();
    TRY(status);
    if (!(*out = host_alloc(host, sizeof self))) {
        self.DestroyWindow(self.window);
        return FAIL_MEMORY();
    }
    memcpy(*out, &self, sizeof self);
    return HM_OK;
}
