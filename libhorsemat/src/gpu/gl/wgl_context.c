/* Creates a context through WGL. WGL needs a window, and a window is destroyed when the thread that created
   it exits. So each context has a thread that only owns a hidden window, and any other thread may draw with
   the context or close it. */
#include "gpu/gl/gl_context.h"

#include <windows.h>

#define WINDOW_CLASS L"horsemat OpenGL"

#define WGL_FUNCTIONS(X)                        \
    X(HGLRC, CreateContext, (HDC))              \
    X(BOOL, DeleteContext, (HGLRC))             \
    X(HGLRC, GetCurrentContext, (void))         \
    X(HDC, GetCurrentDC, (void))                \
    X(PROC, GetProcAddress, (const char *name)) \
    X(BOOL, MakeCurrent, (HDC, HGLRC))

/* These are from WGL_ARB_create_context and WGL_ARB_create_context_profile. */
typedef HGLRC(WINAPI *create_context_function)(HDC surface, HGLRC shared, const int *attributes);
enum { MAJOR_VERSION = 0x2091, MINOR_VERSION = 0x2092, PROFILE_MASK = 0x9126, CORE_PROFILE_BIT = 1 };

typedef struct hidden_window {
    os_monitor *monitor;
    os_thread *thread;
    /* The window's thread sets the members below, and sets `is_ready` last. */
    DWORD thread_id, error;
    HDC surface; /* NULL if there is no window */
    bool is_ready;
} hidden_window;

typedef struct wgl_context {
    gl_context base;
    void *library;
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define X(result, name, parameters) result(WINAPI *name) parameters;
    WGL_FUNCTIONS(X)
#undef X
    hidden_window window;
    HGLRC context;
    struct {
        HDC surface;
        HGLRC context;
    } previous;
} wgl_context;

static hm_status fail_at(const char *step, DWORD error) {
    return FAIL(HM_ERROR_NO_DEVICE, "%s (Windows error 0x%lX)", step, error);
}

static HWND create_window(void) {
    const WNDCLASSW class = {.style = CS_OWNDC,
                             .lpfnWndProc = DefWindowProcW,
                             .hInstance = GetModuleHandleW(NULL),
                             .lpszClassName = WINDOW_CLASS};
    if (!RegisterClassW(&class) && GetLastError() != ERROR_CLASS_ALREADY_EXISTS)
        return NULL;
    return CreateWindowW(WINDOW_CLASS, L"horsemat", WS_POPUP | WS_CLIPSIBLINGS | WS_CLIPCHILDREN, 0, 0, 1, 1,
                         NULL, NULL, class.hInstance, NULL);
}

/* Runs the window's thread. Even a hidden window must process messages, or programs that broadcast one will
   hang. */
static void run_window_thread(void *user) {
    hidden_window *window = user;
    HWND handle = create_window();
    HDC surface = handle ? GetDC(handle) : NULL;
    DWORD error = GetLastError();

    os_monitor_enter(window->monitor);
    window->thread_id = GetCurrentThreadId();
    window->error = error;
    window->surface = surface;
    window->is_ready = true;
    os_monitor_wake_all(window->monitor);
    os_monitor_leave(window->monitor);

    for (MSG message; surface && GetMessageW(&message, NULL, 0, 0) > 0;)
        DispatchMessageW(&message);
    if (handle)
        DestroyWindow(handle);
}

/* Opens a window. Close it even if this fails. */
static hm_status open_window(const host *host, hidden_window *window) {
    if (!(window->monitor = os_monitor_create(host)))
        return FAIL_MEMORY();
    TRY(os_thread_start(host, run_window_thread, window, &window->thread));
    os_monitor_enter(window->monitor);
    while (!window->is_ready)
        os_monitor_wait(window->monitor);
    os_monitor_leave(window->monitor);
    return window->surface ? HM_OK : fail_at("a hidden window could not be created", window->error);
}

static void close_window(const host *host, hidden_window *window) {
    if (!window->monitor)
        return;
    if (window->surface)
        PostThreadMessageW(window->thread_id, WM_QUIT, 0, 0);
    os_monitor_enter(window->monitor);
    os_thread_finish(host, &window->thread, window->monitor);
    os_monitor_leave(window->monitor);
    os_monitor_destroy(host, window->monitor);
}

static hm_status load(wgl_context *self) {
    TRY(os_library_open("opengl32.dll", &self->library));
    bool is_complete = true;
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define X(result, name, parameters) \
    is_complete &=                  \
        (self->name = (result(WINAPI *) parameters)os_library_function(self->library, "wgl" #name)) != NULL;
    /* NOLINTEND(bugprone-macro-parentheses) */
    WGL_FUNCTIONS(X)
#undef X
    return is_complete ? HM_OK : FAIL(HM_ERROR_NO_DEVICE, "opengl32.dll does not have WGL");
}

/* Releases the context, and restores the previous one. */
static void leave(gl_context *base) {
    wgl_context *self = (wgl_context *)base;
    self->MakeCurrent(self->previous.surface, self->previous.context);
}

static bool enter(gl_context *base) {
    wgl_context *self = (wgl_context *)base;
    self->previous.surface = self->GetCurrentDC();
    self->previous.context = self->GetCurrentContext();
    if (self->MakeCurrent(self->window.surface, self->context))
        return true;
    DWORD error = GetLastError();
    leave(base); /* a failed wglMakeCurrent still releases the previous context */
    SetLastError(error);
    return false;
}

/* Finds a function. OpenGL 1.1 functions are in opengl32.dll, and later ones are in the driver. */
static os_function find(gl_context *base, const char *name) {
    wgl_context *self = (wgl_context *)base;
    os_function function = os_library_function(self->library, name);
    return function ? function : (os_function)self->GetProcAddress(name);
}

static void destroy(gl_context *base, const host *host) {
    wgl_context *self = (wgl_context *)base;
    if (self->context)
        self->DeleteContext(self->context);
    close_window(host, &self->window);
    host_free(host, self);
}

/* Creates a legacy context. Nothing is drawn to the window, so any pixel format will do. */
static hm_status create_legacy_context(wgl_context *self) {
    const PIXELFORMATDESCRIPTOR wanted = {.nSize = sizeof wanted,
                                          .nVersion = 1,
                                          .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
                                          .iPixelType = PFD_TYPE_RGBA,
                                          .cColorBits = 24};
    HDC surface = self->window.surface;
    int format = ChoosePixelFormat(surface, &wanted);
    if (!format || !SetPixelFormat(surface, format, &wanted) ||
        !(self->context = self->CreateContext(surface)))
        return fail_at("no OpenGL driver was found", GetLastError());
    return HM_OK;
}

/* Replaces the legacy context with a core profile context, which can be created only while another context is
   current. */
static hm_status upgrade_context(wgl_context *self, HGLRC shared) {
    const int attributes[] = {MAJOR_VERSION, 3, MINOR_VERSION, 3, PROFILE_MASK, CORE_PROFILE_BIT, 0};
    if (!enter(&self->base))
        return fail_at("the context cannot be made current", GetLastError());
    create_context_function create = (create_context_function)find(&self->base, "wglCreateContextAttribsARB");
    HGLRC core = create ? create(self->window.surface, shared, attributes) : NULL;
    DWORD error = GetLastError();
    leave(&self->base);
    self->DeleteContext(self->context);
    self->context = core;
    return core ? HM_OK : fail_at("the driver offers no OpenGL 3.3 core context", error);
}

static hm_status set_up(wgl_context *self, const host *host, HGLRC shared) {
    TRY(load(self));
    TRY(open_window(host, &self->window));
    TRY(create_legacy_context(self));
    return upgrade_context(self, shared);
}

/* Creates a context. It shares the objects of `shared`, unless that is NULL. */
static hm_status create_context(gl_context *shared, const host *host, gl_context **out) {
    wgl_context *self = host_alloc(host, sizeof *self);
    if (!self)
        return FAIL_MEMORY();
    self->base = (gl_context){enter, leave, find, destroy, create_context};
    hm_status status = set_up(self, host, shared ? ((wgl_context *)shared)->context : NULL);
    if (status == HM_OK)
        *out = &self->base;
    else
        destroy(&self->base, host);
    return status;
}

hm_status wgl_context_open(const host *host, gl_context **out) {
    return create_context(NULL, host, out);
}
