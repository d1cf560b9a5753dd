/* Draws shadow maps on the CPU, and filters them as Library/Shadows.glsl does. */
#pragma once

#include "raster/gbuffer.h"

typedef struct shadow_view {
    mat4 clip_from_world;
    uint32_t x, y; /* the position of its tile in the map */
} shadow_view;

/* Gives each light that casts shadows a tile of one square map. */
typedef struct shadow_plan {
    shadow_view views[HM_MAX_LIGHTS];
    uint32_t count, tile_side, map_side;
} shadow_plan;

/* Draws the shadow casters among a view's objects. `*depths` receives the whole map, which the caller frees
   even if this fails. */
hm_status shadow_map_draw(const host *host, const raster_view *view, const shadow_plan *plan, float **depths);

/* Fills a G-buffer's shadow planes. */
void shadow_map_apply(const float *depths, const shadow_plan *plan, const frame_block *frame,
                      gbuffer *gbuffer);

static inline bool light_casts_shadows(const light_block *light) {
    return light->shadow_tile[2] != 0;
}
