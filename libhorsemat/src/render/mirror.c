#include "render/mirror.h"

#include <string.h>

/* Changes that are closer than this go up together, since each upload has its own cost. */
enum { ROW = 16, SMALLEST_GAP = 256, PAGE_SIZE = 256 << 10 };

void mirror_free(gpu *gpu, mirror *mirror) {
    gpu->api->destroy(gpu, mirror->buffer);
    host_free(gpu->host, mirror->bytes);
    *mirror = (struct mirror){0};
}

hm_status mirror_reserve(gpu *gpu, mirror *mirror, size_t size) {
    if (size <= mirror->size)
        return HM_OK;
    size = MAX(size, 2 * mirror->size);
    mirror_free(gpu, mirror);
    if (!(mirror->bytes = host_alloc(gpu->host, size)))
        return FAIL_MEMORY();
    TRY(gpu->api->buffer_create(gpu, GPU_UNIFORMS, size, mirror->bytes, &mirror->buffer));
    mirror->size = size;
    return HM_OK;
}

size_t mirror_write(gpu *gpu, mirror *mirror, size_t offset, size_t size, const void *data) {
    char *known = mirror->bytes + offset;
    const char *given = data;
    size_t uploaded = 0, start = 0, end = 0;
    for (size_t at = 0; at <= size; at += ROW) {
        if (at < size && memcmp(known + at, given + at, ROW) != 0) {
            start = start == end ? at : start;
            end = at + ROW;
        } else if (start < end && (at == size || at - end >= SMALLEST_GAP)) {
            gpu->api->buffer_write(gpu, mirror->buffer, offset + start, end - start,
                                   memcpy(known + start, given + start, end - start));
            uploaded += end - start;
            start = end;
        }
    }
    return uploaded;
}

hm_status block_pool_take(gpu *gpu, block_pool *pool, size_t size, block_range *out) {
    size = gpu_aligned(gpu, size);
    for (size_t i = pool->spare.count; i-- > 0;) {
        if (pool->spare.items[i].size == size) {
            *out = pool->spare.items[i];
            pool->spare.items[i] = pool->spare.items[--pool->spare.count];
            return HM_OK;
        }
    }
    if (!ARRAY_RESERVE(gpu->host, pool->spare, (size_t)pool->taken + 1)) /* so that giving back cannot fail */
        return FAIL_MEMORY();
    if (!pool->pages.count || pool->used + size > PAGE_SIZE) {
        mirror page = {0};
        hm_status status = mirror_reserve(gpu, &page, PAGE_SIZE);
        if (status != HM_OK || !ARRAY_PUSH(gpu->host, pool->pages, page)) {
            mirror_free(gpu, &page);
            return status == HM_OK ? FAIL_MEMORY() : status;
        }
        pool->used = 0;
    }
    *out = (block_range){(uint32_t)pool->pages.count - 1, pool->used, (uint32_t)size};
    pool->used += (uint32_t)size;
    pool->taken++;
    return HM_OK;
}

void block_pool_give_back(block_pool *pool, block_range *range) {
    if (range->size)
        pool->spare.items[pool->spare.count++] = *range;
    *range = (block_range){0};
}

void block_pool_free(gpu *gpu, block_pool *pool) {
    for (size_t i = 0; i < pool->pages.count; i++)
        mirror_free(gpu, &pool->pages.items[i]);
    host_free(gpu->host, pool->pages.items);
    host_free(gpu->host, pool->spare.items);
}
