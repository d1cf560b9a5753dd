#include "render/uniform_buffer.h"

#include <string.h>

/* Changes that are closer together than MIN_GAP bytes are uploaded as one, since each upload has its own
   cost. */
enum { ROW = 16, MIN_GAP = 256, PAGE_SIZE = 256 << 10 };

void uniform_buffer_free(gpu *gpu, uniform_buffer *uniforms) {
    gpu->api->destroy(gpu, uniforms->buffer);
    host_free(gpu->host, uniforms->bytes);
    *uniforms = (struct uniform_buffer){0};
}

hm_status uniform_buffer_reserve(gpu *gpu, uniform_buffer *uniforms, size_t size) {
    if (size <= uniforms->size)
        return HM_OK;
    size = MAX(size, 2 * uniforms->size);
    uniform_buffer_free(gpu, uniforms);
    if (!(uniforms->bytes = host_alloc(gpu->host, size)))
        return FAIL_MEMORY();
    TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, size, uniforms->bytes, &uniforms->buffer));
    uniforms->size = size;
    return HM_OK;
}

size_t uniform_buffer_write(gpu *gpu, uniform_buffer *uniforms, size_t offset, size_t size,
                            const void *data) {
    char *known = uniforms->bytes + offset;
    const char *given = data;
    size_t uploaded = 0, start = 0, end = 0;
    for (size_t at = 0; at <= size; at += ROW) {
        if (at < size && memcmp(known + at, given + at, ROW) != 0) {
            start = start == end ? at : start;
            end = at + ROW;
        } else if (start < end && (at == size || at - end >= MIN_GAP)) {
            gpu->api->buffer_write(gpu, uniforms->buffer, offset + start, end - start,
                                   memcpy(known + start, given + start, end - start));
            uploaded += end - start;
            start = end;
        }
    }
    return uploaded;
}

hm_status uniform_pool_allocate(gpu *gpu, uniform_pool *pool, size_t size, uniform_range *out) {
    size = gpu_aligned(gpu, size);
    for (size_t i = pool->spare.count; i-- > 0;) {
        if (pool->spare.items[i].size == size) {
            *out = pool->spare.items[i];
            pool->spare.items[i] = pool->spare.items[--pool->spare.count];
            return HM_OK;
        }
    }
    if (!ARRAY_RESERVE(gpu->host, pool->spare,
                       (size_t)pool->taken + 1)) /* so that releasing a range cannot fail */
        return FAIL_MEMORY();
    if (!pool->pages.count || pool->used + size > PAGE_SIZE) {
        uniform_buffer page = {0};
        hm_status status = uniform_buffer_reserve(gpu, &page, PAGE_SIZE);
        if (status != HM_OK || !ARRAY_PUSH(gpu->host, pool->pages, page)) {
            uniform_buffer_free(gpu, &page);
            return status == HM_OK ? FAIL_MEMORY() : status;
        }
        pool->used = 0;
    }
    *out = (uniform_range){(uint32_t)pool->pages.count - 1, pool->used, (uint32_t)size};
    pool->used += (uint32_t)size;
    pool->taken++;
    return HM_OK;
}

void uniform_pool_release(uniform_pool *pool, uniform_range *range) {
    if (range->size)
        pool->spare.items[pool->spare.count++] = *range;
    *range = (uniform_range){0};
}

void uniform_pool_free(gpu *gpu, uniform_pool *pool) {
    for (size_t i = 0; i < pool->pages.count; i++)
        uniform_buffer_free(gpu, &pool->pages.items[i]);
    host_free(gpu->host, pool->pages.items);
    host_free(gpu->host, pool->spare.items);
}
