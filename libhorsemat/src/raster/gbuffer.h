/* Defines a G-buffer: what a fragment shader is given, for every point that a band of the image needs shaded.
   It depends on the meshes and the camera, but not on what the materials are. It never changes once made.

   The points are in blocks of 16 quads of one material. A block has a plane for each number, in which lane
   16 * corner + quad is that corner of that quad. So a derivative is the difference of two whole vectors. */
#pragma once

#include "raster/quads.h"

enum { BLOCK_QUADS = 16, BLOCK_LANES = QUAD_CORNERS * BLOCK_QUADS };

/* Lists a block's planes, in groups of four that Library/GBuffer.glsl reads as texels. */
enum {
    PLANE_POSITION = 0,
    PLANE_FACING = 3, /* 1 for a front face, and -1 for a back face */
    PLANE_NORMAL = 4,
    PLANE_WEIGHT = 7,
    PLANE_TANGENT = 8, /* and its handedness */
    PLANE_UV = 12,
    PLANE_UV1 = 14,
    PLANE_COLOR = 16,
    PLANE_HIDDEN = 20, /* these two are a vertex_occlusion, and are left out if no object has any */
    PLANE_WALLS = 24,
    PLANE_VARYINGS_END = 28,
};

typedef float block_plane[BLOCK_LANES];

typedef struct gbuffer_block {
    uint32_t material;
    uint32_t pixels[BLOCK_QUADS]; /* where each quad's first corner is in the band */
} gbuffer_block;

typedef struct gbuffer {
    object base;
    uint32_t first_row, rows; /* of the image */
    uint32_t pitch;           /* between rows of the band; a multiple of BLOCK_QUADS */
    size_t pixel_count;       /* with the rows rounded up to whole strips */
    size_t block_count, planes_in_block;
    size_t varyings; /* the planes after these give the share that arrives of each light that casts shadows */
    gbuffer_block *blocks;
    block_plane *planes;
} gbuffer;

/* Rasterises a band that starts at a whole strip. The planes of the shadows are left for the caller. */
hm_status gbuffer_create(rasterizer *rasterizer, uint32_t first_row, uint32_t rows, size_t shadow_count,
                         gbuffer **out);

static inline block_plane *gbuffer_planes(const gbuffer *gbuffer, size_t block) {
    return gbuffer->planes + block * gbuffer->planes_in_block;
}

static inline bool gbuffer_has_occlusion(const gbuffer *gbuffer) {
    return gbuffer->varyings > PLANE_HIDDEN;
}

static inline size_t gbuffer_size(const gbuffer *gbuffer) {
    return gbuffer->block_count * (sizeof(gbuffer_block) + gbuffer->planes_in_block * sizeof(block_plane));
}
