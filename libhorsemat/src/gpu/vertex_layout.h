/* Lists the vertex buffers and attributes that a pipeline reads, for the APIs that need them when a pipeline
   is created. */
#pragma once

#include "gpu/gpu.h"
#include "mesh/mesh.h"

/* The binding slots of the vertex buffers in a gpu_draw. */
typedef enum vertex_slot { SLOT_VERTICES, SLOT_INSTANCES, SLOT_OCCLUSION, SLOT_COUNT } vertex_slot;

enum { MAX_ATTRIBUTES = OCCLUSION_LOCATION + OCCLUSION_ATTRIBUTE_COUNT };

typedef struct vertex_layout {
    uint32_t strides[SLOT_COUNT]; /* 0 for a buffer that is not read */
    uint32_t attribute_count;
    struct vertex_input {
        vertex_slot slot;
        uint32_t location, floats, offset;
    } attributes[MAX_ATTRIBUTES];
} vertex_layout;

vertex_layout vertex_layout_of(const gpu_pipeline_desc *desc);
