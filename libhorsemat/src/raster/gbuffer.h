/* Defines a G-buffer, which holds the fragment shader's inputs for every point to be shaded in a band of the
   image. It depends on the meshes and the camera, but not on the materials' parameters. It is immutable.

   The points are stored in blocks of 16 quads that have the same material. A block has one plane for each
   input component, in which the lane of a quad's corner is 16 * corner + quad. So a screen-space derivative
   is the difference of two whole vectors. */
#pragma once

#include "raster/quads.h"

enum { BLOCK_QUADS = 16, BLOCK_LANES = QUAD_CORNERS * BLOCK_QUADS };

/* Lists a block's planes, in groups of four that Library/GBuffer.glsl reads as texels. */
enum {
    PLANE_POSITION = 0,
    PLANE_FACING = 3, /* 1 for a front face, and -1 for a back face */
    PLANE_NORMAL = 4,
    PLANE_WEIGHT = 7,
    PLANE_TANGENT = 8, /* with its handedness in the fourth plane */
    PLANE_UV = 12,
    PLANE_UV1 = 14,
    PLANE_COLOR = 16,
    /* These two form a vertex_occlusion. They are omitted if no object has occlusion. */
    PLANE_HIDDEN = 20,
    PLANE_WALLS = 24,
    PLANE_VARYINGS_END = 28,
};

typedef float block_plane[BLOCK_LANES];

typedef struct gbuffer_block {
    uint32_t material;
    uint32_t pixels[BLOCK_QUADS]; /* the index in the band of each quad's first pixel */
} gbuffer_block;

typedef struct gbuffer {
    object base;
    uint32_t first_row, rows; /* the rows of the image that the band covers */
    uint32_t pitch;           /* pixels from one row of the band to the next; a multiple of BLOCK_QUADS */
    size_t pixel_count;       /* counted with the rows rounded up to whole strips */
    size_t block_count, planes_in_block;
    /* The number of planes of varyings. After them, each shadow-casting light has a plane with its
       visibility. */
    size_t varyings;
    gbuffer_block *blocks;
    block_plane *planes;
} gbuffer;

/* Rasterises a band, which must start at a strip boundary. The caller fills the shadow planes. It fails only
 * for lack of memory. */
hm_status gbuffer_create(const rasterizer *rasterizer, uint32_t first_row, uint32_t rows, size_t shadow_count,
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
