/* Holds a uniform buffer with a copy in main memory, so that a write uploads only the bytes that have
   changed. */
#pragma once

#include "gpu/gpu.h"

typedef struct uniform_buffer {
    gpu_buffer *buffer;
    char *bytes;
    size_t size;
} uniform_buffer;

/* Makes the buffer at least this large. Growing resets its contents to zeros. A zeroed struct is a valid
   empty buffer. */
hm_status uniform_buffer_reserve(gpu *gpu, uniform_buffer *uniforms, size_t size);
void uniform_buffer_free(gpu *gpu, uniform_buffer *uniforms);

/* Uploads the parts of `data` that have changed, and returns how many bytes that was. Offset and size are
   multiples of 16. */
size_t uniform_buffer_write(gpu *gpu, uniform_buffer *uniforms, size_t offset, size_t size, const void *data);

/* Locates a range that a uniform_pool has allocated from one of its large buffers, at the device's
   alignment. */
typedef struct uniform_range {
    uint32_t page, offset, size;
} uniform_range;

typedef struct uniform_pool {
    ARRAY(uniform_buffer) pages;
    ARRAY(uniform_range) spare;
    uint32_t used;  /* the bytes used in the last page */
    uint32_t taken; /* the number of ranges ever created, including spare ones */
} uniform_pool;

hm_status uniform_pool_allocate(gpu *gpu, uniform_pool *pool, size_t size, uniform_range *out);

/* Returns a range to the pool, and empties it. The range may be empty already. */
void uniform_pool_release(uniform_pool *pool, uniform_range *range);
void uniform_pool_free(gpu *gpu, uniform_pool *pool);
