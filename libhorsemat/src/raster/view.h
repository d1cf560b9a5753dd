/* Describes what the rasteriser draws. Row 0 is at the bottom. */
#pragma once

#include "mesh/mesh.h"
#include "shader/interface.h"

/* A view may have this many triangles, and three times as many vertices. Each takes about 16 bytes. */
enum { RASTER_MAX_TRIANGLES = 1 << 24 };

typedef struct raster_object {
    mesh *mesh;
    object_block block;
    uint32_t material; /* a number below the view's material_count */
    hm_cull_mode cull_mode;
    bool casts_shadows;
    bool is_occluded; /* it uses its mesh's baked occlusion, and the mesh has some */
} raster_object;

typedef struct raster_view {
    mat4 clip_from_world;
    const raster_object *objects; /* at equal depth, the later object is visible */
    uint32_t object_count, material_count;
    uint32_t width, height;
    bool has_occlusion; /* some object is occluded */
    bool is_shadow;     /* only shadow casters are drawn, without culling */
} raster_view;
