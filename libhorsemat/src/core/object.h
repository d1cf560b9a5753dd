/* Implements reference counting. A counted struct starts with an `object`. The counts are atomic, since hot
   reload and library loading work without the context's lock.

   A strong reference keeps the contents alive. A weak reference keeps only the address, so that a cache can
   use it as a key and later find out that the object has died. */
#pragma once

#include "core/host.h"

typedef struct object {
    const host *host;
    void (*finalize)(void *self); /* frees what the struct owns; may be NULL */
    _Atomic uint32_t strong;
    _Atomic uint32_t weak;
} object;

/* Allocates a zeroed struct of `size` bytes with one strong reference. Returns NULL when memory runs out. */
void *object_create(const host *host, size_t size, void (*finalize)(void *self));

/* These add and drop a strong reference. Both accept NULL. */
void *object_retain(void *self);
void object_release(void *self);

/* These add and drop a weak reference. */
void *object_retain_weak(void *self);
void object_release_weak(void *self);
bool object_is_alive(const void *self);

/* Releases an object. Use it as the callback of map_drop, for a map of strong references. */
bool object_drop(void *self, void *unused);
