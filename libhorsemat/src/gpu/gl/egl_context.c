#include "gpu/gl/gl_context.h"

#include <glad/egl.h>
#include <string.h>

#define EGL_FUNCTIONS(X)                    \
    X(BINDAPI, BindAPI)                     \
    X(CHOOSECONFIG, ChooseConfig)           \
    X(CREATECONTEXT, CreateContext)         \
    X(DESTROYCONTEXT, DestroyContext)       \
    X(GETCURRENTCONTEXT, GetCurrentContext) \
    X(GETCURRENTDISPLAY, GetCurrentDisplay) \
    X(GETCURRENTSURFACE, GetCurrentSurface) \
    X(GETDISPLAY, GetDisplay)               \
    X(GETERROR, GetError)                   \
    X(GETPROCADDRESS, GetProcAddress)       \
    X(INITIALIZE, Initialize)               \
    X(MAKECURRENT, MakeCurrent)             \
    X(QUERYAPI, QueryAPI)                   \
    X(QUERYSTRING, QueryString)

enum { MAX_DEVICES = 32 };

typedef struct egl {
#define X(type, name) PFNEGL##type##PROC name;
    EGL_FUNCTIONS(X)
#undef X
} egl;

/* Describes one way to get an EGL display. */
typedef struct display_source {
    const char *name;
    EGLenum platform; /* 0 for the default display */
    void *device;
} display_source;

typedef struct display_sources {
    display_source items[MAX_DEVICES + 2];
    uint32_t count;
} display_sources;

typedef struct egl_context {
    gl_context base;
    egl egl;
    EGLDisplay display;
    EGLConfig config;
    EGLContext context;
    struct {
        EGLenum api;
        EGLDisplay display;
        EGLContext context;
        EGLSurface draw, read;
    } previous;
} egl_context;

static hm_status load(egl *egl) {
    void *library;
    TRY(os_library_open(OS_LIBRARY_NAME("EGL", "1"), &library));
    bool is_complete = true;
#define X(type, name) \
    is_complete &= (egl->name = (PFNEGL##type##PROC)os_library_function(library, "egl" #name)) != NULL;
    EGL_FUNCTIONS(X)
#undef X
    return is_complete ? HM_OK : FAIL(HM_ERROR_NO_DEVICE, "libEGL.so.1 is older than EGL 1.4");
}

static bool has_extension(const char *extensions, const char *name) {
    return extensions && strstr(extensions, name);
}

static void add_devices(const egl *egl, bool software, display_sources *display_sources) {
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)egl->GetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC describe =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)egl->GetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!query || !describe || !query(MAX_DEVICES, devices, &count))
        return;
    for (EGLint i = 0; i < count; i++)
        if (has_extension(describe(devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software") == software)
            display_sources->items[display_sources->count++] = (display_source){
                software ? "EGL software device" : "EGL device", EGL_PLATFORM_DEVICE_EXT, devices[i]};
}

/* Lists the ways to get a display, hardware first. Mesa's surfaceless platform comes between the hardware and
   software devices: it finds hardware that is not listed, as under WSL, and falls back to software by
   itself. */
static void list_display_sources(const egl *egl, display_sources *display_sources) {
    const char *extensions = egl->QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    bool has_devices = has_extension(extensions, "EGL_EXT_platform_device");
    display_sources->count = 0;
    if (has_devices)
        add_devices(egl, false, display_sources);
    if (has_extension(extensions, "EGL_MESA_platform_surfaceless"))
        display_sources->items[display_sources->count++] =
            (display_source){"EGL surfaceless", EGL_PLATFORM_SURFACELESS_MESA, NULL};
    if (has_devices)
        add_devices(egl, true, display_sources);
    if (display_sources->count == 0)
        display_sources->items[display_sources->count++] = (display_source){"EGL default display", 0, NULL};
}

uint32_t egl_context_count(void) {
    egl egl;
    display_sources display_sources = {.count = 1};
    if (load(&egl) == HM_OK)
        list_display_sources(&egl, &display_sources);
    return display_sources.count;
}

static bool enter(gl_context *base) {
    egl_context *self = (egl_context *)base;
    const egl *egl = &self->egl;
    self->previous.api = egl->QueryAPI();
    self->previous.display = egl->GetCurrentDisplay();
    self->previous.context = egl->GetCurrentContext();
    self->previous.draw = egl->GetCurrentSurface(EGL_DRAW);
    self->previous.read = egl->GetCurrentSurface(EGL_READ);
    egl->BindAPI(EGL_OPENGL_API);
    if (egl->MakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, self->context))
        return true;
    egl->BindAPI(self->previous.api);
    return false;
}

/* Releases the context, and restores the previous one. A context left current on a thread that then exits
   could never be used again. */
static void leave(gl_context *base) {
    egl_context *self = (egl_context *)base;
    const egl *egl = &self->egl;
    egl->MakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    egl->BindAPI(self->previous.api);
    if (self->previous.context != EGL_NO_CONTEXT)
        egl->MakeCurrent(self->previous.display, self->previous.draw, self->previous.read,
                         self->previous.context);
}

static os_function find(gl_context *base, const char *name) {
    return ((egl_context *)base)->egl.GetProcAddress(name);
}

/* Destroys the context. The display is never terminated, since the whole process shares it and every other
   context would end too. */
static void destroy(gl_context *base, const host *host) {
    egl_context *self = (egl_context *)base;
    self->egl.DestroyContext(self->display, self->context);
    host_free(host, self);
}

static hm_status fail_at(const egl *egl, const char *step) {
    return FAIL(HM_ERROR_NO_DEVICE, "%s (EGL error 0x%X)", step, (unsigned)egl->GetError());
}

static hm_status open_display(egl_context *self, const display_source *display_source) {
    const egl *egl = &self->egl;
    PFNEGLGETPLATFORMDISPLAYEXTPROC platform_display =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)egl->GetProcAddress("eglGetPlatformDisplayEXT");
    self->display = display_source->platform
                        ? platform_display(display_source->platform, display_source->device, NULL)
                        : egl->GetDisplay(EGL_DEFAULT_DISPLAY);
    if (self->display == EGL_NO_DISPLAY || !egl->Initialize(self->display, NULL, NULL))
        return fail_at(egl, "no OpenGL driver was found");

    const EGLint attributes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                 EGL_NONE};
    EGLint count = 0;
    if (!egl->ChooseConfig(self->display, attributes, &self->config, 1, &count) || count == 0)
        return fail_at(egl, "the driver offers no desktop OpenGL");
    return HM_OK;
}

/* Creates a context on the display of `base`. If `base` has a context, the new one shares its objects. */
static hm_status create_context(gl_context *base, const host *host, gl_context **out) {
    const egl_context *prototype = (const egl_context *)base;
    const egl *egl = &prototype->egl;
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 3,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 EGL_NONE};
    EGLenum api = egl->QueryAPI();
    egl->BindAPI(EGL_OPENGL_API);
    EGLContext context =
        egl->CreateContext(prototype->display, prototype->config, prototype->context, attributes);
    hm_status status = context ? HM_OK : fail_at(egl, "the driver offers no OpenGL 3.3 core context");
    egl->BindAPI(api);
    TRY(status);
    egl_context *self = host_alloc(host, sizeof *self);
    if (!self) {
        egl->DestroyContext(prototype->display, context);
        return FAIL_MEMORY();
    }
    *self = *prototype;
    self->context = context;
    *out = &self->base;
    return HM_OK;
}

hm_status egl_context_open(const host *host, uint32_t index, const char **platform, gl_context **out) {
    *platform = "EGL";
    egl_context prototype = {.base = {enter, leave, find, destroy, create_context},
                             .context = EGL_NO_CONTEXT};
    TRY(load(&prototype.egl));
    display_sources display_sources;
    list_display_sources(&prototype.egl, &display_sources);
    const display_source *display_source = &display_sources.items[MIN(index, display_sources.count - 1)];
    *platform = display_source->name;
    TRY(open_display(&prototype, display_source));
    return create_context(&prototype.base, host, out);
}
