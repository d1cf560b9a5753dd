#include "core/object.h"

void *object_create(const host *host, size_t size, void (*finalize)(void *self)) {
    object *self = host_alloc(host, size);
    if (self) /* All strong references together hold one weak reference. */
        *self = (object){.host = host, .finalize = finalize, .strong = 1, .weak = 1};
    return self;
}

void *object_retain(void *self) {
    if (self)
        ((object *)self)->strong++;
    return self;
}

void object_release(void *self) {
    object *base = self;
    if (!base || --base->strong > 0)
        return;
    if (base->finalize)
        base->finalize(self);
    object_release_weak(self);
}

void *object_retain_weak(void *self) {
    ((object *)self)->weak++;
    return self;
}

void object_release_weak(void *self) {
    object *base = self;
    if (--base->weak == 0)
        host_free(base->host, self);
}

bool object_is_alive(const void *self) {
    return ((const object *)self)->strong > 0;
}

bool object_drop(void *self, void *unused) {
    (void)unused;
    object_release(self);
    return true;
}
