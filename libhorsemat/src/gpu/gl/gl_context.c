#include "gpu/gl/gl_context.h"

#ifdef _WIN32
uint32_t gl_context_count(void) {
    return 1;
}

hm_status gl_context_open(const host *host, uint32_t index, const char **platform, gl_context **out) {
    (void)index;
    *platform = "WGL hidden window";
    return wgl_context_open(host, out);
}
#else
uint32_t gl_context_count(void) {
    return egl_context_count() + 1;
}

hm_status gl_context_open(const host *host, uint32_t index, const char **platform, gl_context **out) {
    if (index < egl_context_count())
        return egl_context_open(host, index, platform, out);
    *platform = "GLFW hidden window";
    return glfw_context_open(host, out);
}
#endif
