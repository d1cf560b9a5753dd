/* Lists the buffers and attributes that a pipeline reads, for the APIs that want them in advance. */
#pragma once

#include "gpu/gpu.h"
#include "mesh/mesh.h"

/* These are the buffers of a gpu_draw, each at its slot. */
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
