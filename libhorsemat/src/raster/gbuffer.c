#include "raster/gbuffer.h"

#include "core/cpu.h"

#include <string.h>

enum { VARYINGS = PLANE_VARYINGS_END, RECENT_TRIANGLES = 256 };

/* Holds a triangle after vertex shading. */
typedef struct shaded_triangle {
    uint32_t object, first_index;
    triangle_edges edges;
    float corners[3][VARYINGS];
} shaded_triangle;

typedef struct builder {
    const rasterizer *rasterizer;
    gbuffer *gbuffer;
    quad_list list;
    uint32_t *order;                          /* quad indices, sorted by material */
    uint32_t *ends;                           /* the end of each material's range in `order` */
    shaded_triangle recent[RECENT_TRIANGLES]; /* a direct-mapped cache of recent triangles */
} builder;

static void finalize(void *self) {
    gbuffer *gbuffer = self;
    host_free(gbuffer->base.host, gbuffer->blocks);
    host_free(gbuffer->base.host, gbuffer->planes);
}

static ALWAYS_INLINE void transform_direction(const float (*matrix)[4], const float given[3], float out[3]) {
    vec3 turned;
    for (size_t i = 0; i < 3; i++)
        turned[i] = matrix[0][i] * given[0] + matrix[1][i] * given[1] + matrix[2][i] * given[2];
    float squared = glm_vec3_norm2(turned);
    glm_vec3_scale(turned, 1 / sqrtf(MAX(squared, 1e-30f)), out);
}

/* Matches hm_transform_vertex in Library/Vertex.glsl. */
static ALWAYS_INLINE void shade_vertex(const object_block *object, const vertex *given, float out[VARYINGS]) {
    glm_mat4_mulv3((vec4 *)object->world_from_object, (float *)given->position, 1, out + PLANE_POSITION);
    transform_direction(object->normal_matrix, given->normal, out + PLANE_NORMAL);
    transform_direction(object->world_from_object, given->tangent, out + PLANE_TANGENT);
    out[PLANE_TANGENT + 3] = given->tangent[3] * object->normal_matrix[0][3];
    memcpy(out + PLANE_UV, given->uv, sizeof given->uv);
    memcpy(out + PLANE_UV1, given->uv1, sizeof given->uv1);
    memcpy(out + PLANE_COLOR, given->color, sizeof given->color);
}

static ALWAYS_INLINE const shaded_triangle *find_triangle(builder *builder, uint32_t index,
                                                          uint32_t first_index) {
    shaded_triangle *triangle = &builder->recent[(index * 37 + first_index) % RECENT_TRIANGLES];
    if (triangle->object == index && triangle->first_index == first_index)
        return triangle;
    const raster_object *object = &builder->rasterizer->view->objects[index];
    const mesh *mesh = object->mesh;
    triangle->object = index;
    triangle->first_index = first_index;
    triangle->edges = rasterizer_edges(builder->rasterizer, index, first_index);
    for (size_t i = 0; i < 3; i++) {
        float *corner = triangle->corners[i];
        const uint32_t vertex = mesh->indices.items[first_index + i];
        shade_vertex(&object->block, &mesh->vertices.items[vertex], corner);
        if (object->is_occluded) {
            const vertex_occlusion turned = mesh_occlusion_at(mesh, vertex, object->block.world_from_object);
            memcpy(corner + PLANE_HIDDEN, &turned, sizeof turned);
        } else {
            memset(corner + PLANE_HIDDEN, 0, sizeof(vertex_occlusion));
        }
        corner[PLANE_FACING] = raster_is_front(object, triangle->edges.determinant) ? 1 : -1;
    }
    return triangle;
}

/* Interpolates with differences from the first corner, so that a constant attribute stays exactly
   constant. */
static ALWAYS_INLINE void interpolate(const shaded_triangle *triangle, double x, double y, size_t varyings,
                                      float out[VARYINGS]) {
    const triangle_edges *edges = &triangle->edges;
    double along[3];
    for (size_t i = 0; i < 3; i++)
        along[i] = edges->a[i] * x + edges->b[i] * y + edges->c[i];
    double sum = along[0] + along[1] + along[2];
    /* A helper corner, which exists only for derivatives, may lie beyond the triangle's horizon. */
    if (!(sum > 0))
        sum = fabs(along[0]) + fabs(along[1]) + fabs(along[2]) + DBL_MIN;
    const float second = (float)(along[1] / sum), third = (float)(along[2] / sum);
    const float(*corners)[VARYINGS] = triangle->corners;
    for (size_t i = 0; i < varyings; i++)
        out[i] = corners[0][i] + second * (corners[1][i] - corners[0][i]) +
                 third * (corners[2][i] - corners[0][i]);
}

/* Fills a block from `count` quads. The remaining quads repeat the last one, with zero weight. */
static ALWAYS_INLINE void fill_block(builder *builder, const uint32_t *order, size_t count, size_t block,
                                     size_t varyings) {
    gbuffer *gbuffer = builder->gbuffer;
    float lanes[BLOCK_LANES][VARYINGS];
    for (size_t i = 0; i < BLOCK_QUADS; i++) {
        const quad *quad = &builder->list.quads.items[order[MIN(i, count - 1)]];
        gbuffer->blocks[block].pixels[i] = (quad->y - gbuffer->first_row) * gbuffer->pitch + quad->x;
        for (uint32_t c = 0; c < QUAD_CORNERS; c++) {
            const struct quad_corner *corner = &quad->corners[c];
            const uint32_t x = quad->x + c % 2, y = quad->y + c / 2;
            float *lane = lanes[(size_t)c * BLOCK_QUADS + i];
            interpolate(find_triangle(builder, quad->object, corner->first_index), (double)x + corner->x,
                        (double)y + corner->y, varyings, lane);
            lane[PLANE_WEIGHT] = i < count ? corner->weight : 0;
        }
    }
    block_plane *planes = gbuffer_planes(gbuffer, block);
    for (size_t lane = 0; lane < BLOCK_LANES; lane += 4) {
        for (size_t plane = 0; plane < varyings; plane += 4) {
            mat4 square;
            for (size_t i = 0; i < 4; i++)
                glm_vec4_copy(&lanes[lane + i][plane], square[i]);
            glm_mat4_transpose(square);
            for (size_t i = 0; i < 4; i++)
                glm_vec4_copy(square[i], &planes[plane + i][lane]);
        }
    }
}

static ALWAYS_INLINE void fill_blocks(builder *builder) {
    size_t block = 0, first = 0;
    for (uint32_t material = 0; material < builder->rasterizer->view->material_count; material++) {
        for (size_t end = builder->ends[material], count; first < end; first += count, block++) {
            count = MIN(end - first, BLOCK_QUADS);
            builder->gbuffer->blocks[block].material = material;
            if (gbuffer_has_occlusion(builder->gbuffer)) /* constants let the compiler unroll the loops */
                fill_block(builder, builder->order + first, count, block, VARYINGS);
            else
                fill_block(builder, builder->order + first, count, block, PLANE_HIDDEN);
        }
    }
}

TARGET_AVX2 static void fill_blocks_avx2(builder *builder) {
    fill_blocks(builder);
}

/* Sorts the quads by material, with a counting sort, and returns how many blocks they need. */
static size_t sort_quads(builder *builder) {
    const raster_view *view = builder->rasterizer->view;
    const quad *quads = builder->list.quads.items;
    for (size_t i = 0; i < builder->list.quads.count; i++)
        builder->ends[view->objects[quads[i].object].material]++;
    size_t blocks = 0;
    for (uint32_t i = 0, start = 0; i < view->material_count; i++) {
        uint32_t count = builder->ends[i];
        blocks += (count + BLOCK_QUADS - 1) / BLOCK_QUADS;
        builder->ends[i] = start;
        start += count;
    }
    for (uint32_t i = 0; i < builder->list.quads.count; i++)
        builder->order[builder->ends[view->objects[quads[i].object].material]++] = i;
    return blocks;
}

static hm_status build(builder *builder) {
    const rasterizer *rasterizer = builder->rasterizer;
    const host *host = rasterizer->host;
    gbuffer *gbuffer = builder->gbuffer;
    TRY(quads_from_rows(rasterizer, gbuffer->first_row, gbuffer->rows, &builder->list));
    if (!builder->list.quads.count)
        return HM_OK;
    builder->order = host_alloc_raw(host, builder->list.quads.count * sizeof(uint32_t));
    builder->ends = host_alloc(host, rasterizer->view->material_count * sizeof(uint32_t));
    if (!builder->order || !builder->ends)
        return FAIL_MEMORY();
    gbuffer->block_count = sort_quads(builder);
    size_t size = gbuffer->block_count * gbuffer->planes_in_block * sizeof(block_plane);
    gbuffer->blocks = host_alloc_raw(host, gbuffer->block_count * sizeof(gbuffer_block));
    gbuffer->planes = host_alloc_raw(host, size);
    if (!gbuffer->blocks || !gbuffer->planes)
        return FAIL_MEMORY();
    for (size_t i = 0; i < RECENT_TRIANGLES; i++)
        builder->recent[i].object = UINT32_MAX;
    if (cpu_has_avx2())
        fill_blocks_avx2(builder);
    else
        fill_blocks(builder);
    return HM_OK;
}

static uint32_t round_up(uint32_t number, uint32_t step) {
    return (number + step - 1) / step * step;
}

hm_status gbuffer_create(const rasterizer *rasterizer, uint32_t first_row, uint32_t rows, size_t shadow_count,
                         gbuffer **out) {
    const host *host = rasterizer->host;
    gbuffer *gbuffer = object_create(host, sizeof *gbuffer, finalize);
    builder *builder = gbuffer ? host_alloc(host, sizeof *builder) : NULL;
    if (!builder) {
        object_release(gbuffer);
        return FAIL_MEMORY();
    }
    gbuffer->first_row = first_row;
    gbuffer->rows = rows;
    gbuffer->pitch = round_up(rasterizer->view->width, BLOCK_QUADS);
    gbuffer->pixel_count = (size_t)gbuffer->pitch * round_up(rows, RASTER_STRIP_ROWS);
    gbuffer->varyings = rasterizer->view->has_occlusion ? VARYINGS : PLANE_HIDDEN;
    gbuffer->planes_in_block = gbuffer->varyings + shadow_count;
    builder->rasterizer = rasterizer;
    builder->gbuffer = gbuffer;
    hm_status status = build(builder);
    void *scratch[] = {builder->list.quads.items, builder->order, builder->ends, builder};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        host_free(host, scratch[i]);
    if (status == HM_OK)
        *out = gbuffer;
    else
        object_release(gbuffer);
    return status;
}
