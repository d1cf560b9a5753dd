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
typedef struct route {
    const char *name;
    EGLenum platform; /* 0 for the default display */
    void *device;
} route;

typedef struct routes {
    route items[MAX_DEVICES + 2];
    uint32_t count;
} routes;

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
    } before;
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

static void add_devices(const egl *egl, bool software, routes *routes) {
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)egl->GetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC describe =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)egl->GetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!query || !describe || !query(MAX_DEVICES, devices, &count))
        return;
    for (EGLint i = 0; i < count; i++)
        if (has_extension(describe(devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software") == software)
            routes->items[routes->count++] =
                (route){software ? "EGL software device" : "EGL device", EGL_PLATFORM_DEVICE_EXT, devices[i]};
}

/* Lists the ways to get a display, hardware first. Mesa's surfaceless platform comes between the hardware and
   software devices: it finds hardware that is not listed, as under WSL, and falls back to software by
   itself. */
static void find_routes(const egl *egl, routes *routes) {
    const char *extensions = egl->QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    bool has_devices = has_extension(extensions, "EGL_EXT_platform_device");
    routes->count = 0;
    if (has_devices)
        add_devices(egl, false, routes);
    if (has_extension(extensions, "EGL_MESA_platform_surfaceless"))
        routes->items[routes->count++] = (route){"EGL surfaceless", EGL_PLATFORM_SURFACELESS_MESA, NULL};
    if (has_devices)
        add_devices(egl, true, routes);
    if (routes->count == 0)
        routes->items[routes->count++] = (route){"EGL default display", 0, NULL};
}

uint32_t egl_context_count(void) {
    egl egl;
    routes routes = {.count = 1};
    if (load(&egl) == HM_OK)
        find_routes(&egl, &routes);
    return routes.count;
}

static bool enter(gl_context *base) {
    egl_context *self = (egl_context *)base;
    const egl *egl = &self->egl;
    self->before.api = egl->QueryAPI();
    self->before.display = egl->GetCurrentDisplay();
    self->before.context = egl->GetCurrentContext();
    self->before.draw = egl->GetCurrentSurface(EGL_DRAW);
    self->before.read = egl->GetCurrentSurface(EGL_READ);
    egl->BindAPI(EGL_OPENGL_API);
    if (egl->MakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, self->context))
        return true;
    egl->BindAPI(self->before.api);
    return false;
}

/* Releases the context, and restores the previous one. A context left current on a thread that then exits
   could never be used again. */
static void leave(gl_context *base) {
    egl_context *self = (egl_context *)base;
    const egl *egl = &self->egl;
    egl->MakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    egl->BindAPI(self->before.api);
    if (self->before.context != EGL_NO_CONTEXT)
        egl->MakeCurrent(self->before.display, self->before.draw, self->before.read, self->before.context);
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

static hm_status open_display(egl_context *self, const route *route) {
    const egl *egl = &self->egl;
    PFNEGLGETPLATFORMDISPLAYEXTPROC platform_display =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)egl->GetProcAddress("eglGetPlatformDisplayEXT");
    self->display = route->platform ? platform_display(route->platform, route->device, NULL)
                                    : egl->GetDisplay(EGL_DEFAULT_DISPLAY);
    if (self->display == EGL_NO_DISPLAY || !egl->Initialize(self->display, NULL, NULL))
        return fail_at(egl, "no driver answers");

    const EGLint attributes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                 EGL_NONE};
    EGLint count = 0;
    if (!egl->ChooseConfig(self->display, attributes, &self->config, 1, &count) || count == 0)
        return fail_at(egl, "the driver offers no desktop OpenGL");
    return HM_OK;
}

/* Creates a context on the display of `base`. If `base` has a context, the new one shares its objects. */
static hm_status create_context(gl_context *base, const host *host, gl_context **out) {
    const egl_context *model = (const egl_context *)base;
    const egl *egl = &model->egl;
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 3,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 EGL_NONE};
    EGLenum api = egl->QueryAPI();
    egl->BindAPI(EGL_OPENGL_API);
    EGLContext context = egl->CreateContext(model->display, model->config, model->context, attributes);
    hm_status status = context ? HM_OK : fail_at(egl, "the driver offers no OpenGL 3.3 core context");
    egl->BindAPI(api);
    TRY(status);
    egl_context *self = host_alloc(host, sizeof *self);
    if (!self) {
        egl->DestroyContext(model->display, context);
        return FAIL_MEMORY();
    }
    *self = *model;
    self->context = context;
    *out = &self->base;
    return HM_OK;
}

hm_status egl_context_open(const host *host, uint32_t index, const char **platform, gl_context **out) {
    *platform = "EGL";
    egl_context model = {.base = {enter, leave, find, destroy, create_context}, .context = EGL_NO_CONTEXT};
    TRY(load(&model.egl));
    routes routes;
    find_routes(&model.egl, &routes);
    const route *route = &routes.items[MIN(index, routes.count - 1)];
    *platform = route->name;
    TRY(open_display(&model, route));
    return create_context(&model.base, host, out);
}
