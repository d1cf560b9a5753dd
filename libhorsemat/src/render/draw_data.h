/* Uploads the materials and objects of a queue, and records their locations in the queue. */
#pragma once

#include "render/pipelines.h"
#include "render/queue.h"
#include "render/resource_cache.h"

typedef struct draw_data {
    gpu *gpu;
    pipelines *pipelines;
    resource_cache *resource_cache;
    texture_cache *textures;
    uniform_buffer tables; /* the material tables of the batches */
    /* `alone` holds the uniform blocks of unbatched objects, and `batched` holds the instance attributes of
       the others. */
    struct objects {
        gpu_buffer *buffer;
        size_t size;
        ARRAY(char) bytes;
    } alone, batched;
} draw_data;

void draw_data_free(draw_data *draw_data);

hm_status draw_data_upload_materials(draw_data *draw_data, queue *queue, hm_render_stats *stats);
hm_status draw_data_upload_objects(draw_data *draw_data, queue *queue, const scene *scene);

/* Uploads the uniform block of one object that the host draws, to the start of `alone`. */
hm_status draw_data_upload_object(draw_data *draw_data, const object_block *object);
