#include "gpu/vertex_layout.h"

/* Adds a buffer whose elements consist only of vec4s, at consecutive locations. */
static void add_vectors(vertex_layout *layout, vertex_slot slot, uint32_t first_location, uint32_t stride) {
    layout->strides[slot] = stride;
    for (uint32_t i = 0; i < stride / VEC4_SIZE; i++)
        layout->attributes[layout->attribute_count++] =
            (struct vertex_input){slot, first_location + i, 4, i * VEC4_SIZE};
}

vertex_layout vertex_layout_of(const gpu_pipeline_desc *desc) {
    vertex_layout layout = {0};
    if (desc->has_vertices) {
        layout.strides[SLOT_VERTICES] = sizeof(vertex);
        for (uint32_t i = 0; i < VERTEX_ATTRIBUTE_COUNT; i++)
            layout.attributes[layout.attribute_count++] = (struct vertex_input){
                SLOT_VERTICES, i, VERTEX_ATTRIBUTES[i].floats, (uint32_t)VERTEX_ATTRIBUTES[i].offset};
    }
    if (desc->is_instanced)
        add_vectors(&layout, SLOT_INSTANCES, VERTEX_ATTRIBUTE_COUNT, sizeof(object_block));
    if (desc->has_occlusion)
        add_vectors(&layout, SLOT_OCCLUSION, OCCLUSION_LOCATION, sizeof(vertex_occlusion));
    return layout;
}
