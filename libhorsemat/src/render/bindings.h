/* Puts a queue's materials and objects on the device, and fills in where they are. */
#pragma once

#include "render/pipelines.h"
#include "render/queue.h"
#include "render/residents.h"

typedef struct bindings {
    gpu *gpu;
    pipelines *pipelines;
    residents *residents;
    texture_cache *textures;
    mirror tables; /* of the batches' materials */
    /* The blocks of objects that are drawn alone, and the attributes of those in batches. */
    struct objects {
        gpu_buffer *buffer;
        size_t size;
        ARRAY(char) bytes;
    } alone, batched;
} bindings;

void bindings_free(bindings *bindings);

hm_status bindings_prepare_materials(bindings *bindings, queue *queue, hm_render_stats *stats);
hm_status bindings_prepare_objects(bindings *bindings, queue *queue, const scene *scene);

/* For one object whose geometry is the host's. Its block is at the start of `alone`. */
hm_status bindings_prepare_object(bindings *bindings, const object_block *object);
