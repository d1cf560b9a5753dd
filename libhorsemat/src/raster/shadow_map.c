#include "raster/shadow_map.h"

/* The rasteriser's 16 samples per pixel are used as 4 x 4 texels. */
enum { GRID = 4 };

static void copy_strip(const rasterizer *rasterizer, const raster_pixel *strip, size_t pitch, float *rows) {
    for (size_t y = 0; y < (size_t)RASTER_STRIP_ROWS * GRID; y++) {
        const raster_pixel *pixels = strip + y / GRID * rasterizer->pitch;
        for (size_t x = 0; x < rasterizer->view->width; x++)
            for (size_t i = 0; i < GRID; i++)
                rows[y * pitch + x * GRID + i] = 0.5f + 0.5f * pixels[x].depths[y % GRID * GRID + i];
    }
}

static hm_status draw_strips(const rasterizer *rasterizer, size_t pitch, float *tile) {
    raster_pixel *pixels = rasterizer_alloc_strip(rasterizer);
    if (!pixels)
        return FAIL_MEMORY();
    for (uint32_t strip = 0; strip < rasterizer->view->height / RASTER_STRIP_ROWS; strip++) {
        rasterizer_draw_strip(rasterizer, strip, pixels);
        copy_strip(rasterizer, pixels, pitch, tile + pitch * strip * RASTER_STRIP_ROWS * GRID);
    }
    host_free(rasterizer->host, pixels);
    return HM_OK;
}

static hm_status draw_tile(const host *host, const raster_view *view, size_t pitch, float *tile) {
    sample_pattern grid;
    for (size_t s = 0; s < RASTER_SAMPLES; s++) {
        const size_t column = s % GRID, row = s / GRID;
        grid.x[s] = ((float)column + 0.5f) / GRID;
        grid.y[s] = ((float)row + 0.5f) / GRID;
    }
    rasterizer rasterizer;
    hm_status status = rasterizer_init(&rasterizer, host, view, &grid);
    if (status == HM_OK)
        status = draw_strips(&rasterizer, pitch, tile);
    rasterizer_free(&rasterizer);
    return status;
}

hm_status shadow_map_draw(const host *host, const raster_view *view, const shadow_plan *plan,
                          float **depths) {
    const size_t side = plan->map_side;
    if (!(*depths = host_alloc_raw(host, side * side * sizeof(float))))
        return FAIL_MEMORY();
    raster_view from_light = *view;
    from_light.is_shadow = true;
    from_light.width = from_light.height = plan->tile_side / GRID;
    for (const shadow_view *each = plan->views; each != plan->views + plan->count; each++) {
        glm_mat4_copy((vec4 *)each->clip_from_world, from_light.clip_from_world);
        TRY(draw_tile(host, &from_light, side, *depths + each->y * side + each->x));
    }
    return HM_OK;
}

/* Projects a point into the shadow map, after offsetting it along its normal. */
static void project(const light_block *light, vec3 position, vec3 normal, vec4 point) {
    const float(*matrix)[4] = light->shadow_from_world;
    vec3 toward, across, axis = {matrix[0][2], matrix[1][2], matrix[2][2]};
    for (size_t i = 0; i < 3; i++)
        toward[i] = light->position[i] - position[i] * light->position[3];
    glm_vec3_divs(axis, glm_vec3_norm(axis), axis);
    glm_vec3_cross(normal, axis, across);
    float texel = light->attenuation[3] * glm_vec3_norm(toward);
    float normal_offset =
        glm_signf(glm_vec3_dot(normal, toward)) * texel * (0.3f + 2.9f * glm_vec3_norm(across));
    glm_vec4(position, 1, point);
    glm_vec3_muladds(normal, normal_offset, point);
    glm_mat4_mulv((vec4 *)matrix, point, point);
    glm_vec3_divs(point, MAX(point[3], 1e-20f), point);
}

/* Computes the four texels and weights, along one axis of a tile, that equal three bilinear taps one texel
   apart. */
static void find_taps(float at, uint32_t first, uint32_t side, size_t texels[4], float weights[4]) {
    at -= (float)first + 0.5f;
    at = at > -2 ? MIN(at, (float)side + 1) : -2;
    const float below = floorf(at), fraction = at - below;
    glm_vec4_divs((vec4){1 - fraction, 1, 1, fraction}, 3, weights);
    for (int i = 0; i < 4; i++)
        texels[i] = first + (size_t)glm_clamp(below + (float)(i - 1), 0, (float)(side - 1));
}

static float lit_fraction(const float *depths, const shadow_plan *plan, const shadow_view *view,
                          const vec4 point) {
    size_t columns[4], rows[4];
    float across[4], up[4], lit = 0;
    find_taps(point[0] * (float)plan->map_side, view->x, plan->tile_side, columns, across);
    find_taps(point[1] * (float)plan->map_side, view->y, plan->tile_side, rows, up);
    for (size_t y = 0; y < 4; y++)
        for (size_t x = 0; x < 4; x++)
            lit += MIN(point[2], 1) <= depths[rows[y] * plan->map_side + columns[x]] ? across[x] * up[y] : 0;
    return lit;
}

void shadow_map_apply(const float *depths, const shadow_plan *plan, const frame_block *frame,
                      gbuffer *gbuffer) {
    for (size_t at = 0; at < gbuffer->block_count * BLOCK_LANES; at++) {
        block_plane *planes = gbuffer_planes(gbuffer, at / BLOCK_LANES);
        const size_t lane = at % BLOCK_LANES;
        vec3 position, normal;
        for (size_t i = 0; i < 3; i++) {
            position[i] = planes[PLANE_POSITION + i][lane];
            normal[i] = planes[PLANE_NORMAL + i][lane];
        }
        glm_vec3_normalize(normal);
        for (size_t i = 0, shadow = 0; shadow < plan->count; i++) {
            if (!light_casts_shadows(&frame->lights[i]))
                continue;
            vec4 point;
            project(&frame->lights[i], position, normal, point);
            planes[gbuffer->varyings + shadow][lane] =
                lit_fraction(depths, plan, &plan->views[shadow], point);
            shadow++;
        }
    }
}
