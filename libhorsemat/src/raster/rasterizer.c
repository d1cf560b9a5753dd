#include "raster/rasterizer.h"

#include "core/cpu.h"

enum { EDGES = 3, DEPTH = EDGES, PLANES };

/* Holds a triangle's edges, as distances in pixels, and its depth. Each is a x + b y + c at a pixel's corner,
   plus an offset for each sample. */
typedef struct triangle_planes {
    double a[PLANES], b[PLANES], c[PLANES];
    float offsets[PLANES][RASTER_SAMPLES];
    /* The fill rule, which gives a sample on a shared edge to exactly one of the two triangles. */
    float thresholds[EDGES];
} triangle_planes;

static uint32_t strip_count(const raster_view *view) {
    return (view->height + RASTER_STRIP_ROWS - 1) / RASTER_STRIP_ROWS;
}

static ALWAYS_INLINE void find_corners(const rasterizer *rasterizer, uint32_t object, uint32_t first_index,
                                       const float *corners[3]) {
    const uint32_t *indices = rasterizer->view->objects[object].mesh->indices.items + first_index;
    for (size_t i = 0; i < 3; i++)
        corners[i] = rasterizer->points[rasterizer->first_points[object] + indices[i]];
}

/* A product of two floats is exact as a double, so swapping an edge's ends only changes its signs. */
static ALWAYS_INLINE triangle_edges edges_of(const float *corners[3]) {
    triangle_edges edges;
    for (size_t i = 0; i < 3; i++) {
        const float *from = corners[(i + 1) % 3], *to = corners[(i + 2) % 3];
        edges.a[i] = (double)from[1] * to[3] - (double)to[1] * from[3];
        edges.b[i] = (double)to[0] * from[3] - (double)from[0] * to[3];
        edges.c[i] = (double)from[0] * to[1] - (double)to[0] * from[1];
    }
    edges.determinant = edges.a[0] * corners[0][0] + edges.b[0] * corners[0][1] + edges.c[0] * corners[0][3];
    double sign = copysign(1, edges.determinant);
    for (size_t i = 0; i < 3; i++) {
        edges.a[i] *= sign;
        edges.b[i] *= sign;
        edges.c[i] *= sign;
    }
    return edges;
}

triangle_edges rasterizer_edges(const rasterizer *rasterizer, uint32_t object, uint32_t first_index) {
    const float *corners[3];
    find_corners(rasterizer, object, first_index, corners);
    return edges_of(corners);
}

/* Computes the range of pixels that a triangle may touch along one axis. Returns false if the range is
   empty. */
static bool find_extent(const float *corners[3], size_t axis, uint32_t size, uint16_t *first,
                        uint16_t *last) {
    float low = INFINITY, high = -INFINITY;
    bool is_before = true, is_beyond = true;
    for (size_t i = 0; i < 3; i++) {
        float along = corners[i][axis], w = corners[i][3];
        is_before &= along < 0;
        is_beyond &= along > (float)size * w;
        /* A triangle that crosses the eye's plane has unbounded extent. */
        low = w > 0 ? MIN(low, along / w) : -INFINITY;
        high = w > 0 ? MAX(high, along / w) : INFINITY;
    }
    if (is_before || is_beyond || !(low < (float)size && high >= 0))
        return false;
    *first = (uint16_t)MAX(low, 0);
    *last = (uint16_t)MIN(high, (float)(size - 1));
    return true;
}

static bool is_culled(const raster_view *view, const raster_object *object, const float *corners[3]) {
    double determinant = edges_of(corners).determinant;
    /* This avoids isfinite, for which MinGW warns about a double argument. */
    if (determinant == 0 || !(fabs(determinant) < INFINITY))
        return true;
    if (corners[0][2] < -corners[0][3] && corners[1][2] < -corners[1][3] && corners[2][2] < -corners[2][3])
        return true; /* it is nearer than the near plane */
    if (view->is_shadow || object->cull_mode == HM_CULL_MODE_NONE)
        return false;
    return raster_is_front(object, determinant) == (object->cull_mode == HM_CULL_MODE_FRONT);
}

static hm_status bin_triangles(rasterizer *rasterizer, uint32_t index) {
    const raster_view *view = rasterizer->view;
    const raster_object *object = &view->objects[index];
    for (uint32_t first = 0; first < object->mesh->indices.count; first += 3) {
        raster_triangle triangle = {index, .first_index = first};
        const float *corners[3];
        find_corners(rasterizer, triangle.object, triangle.first_index, corners);
        if (is_culled(view, object, corners) ||
            !find_extent(corners, 0, view->width, &triangle.first_column, &triangle.last_column) ||
            !find_extent(corners, 1, view->height, &triangle.first_row, &triangle.last_row))
            continue;
        for (int i = triangle.first_row / RASTER_STRIP_ROWS; i <= triangle.last_row / RASTER_STRIP_ROWS; i++)
            if (!ARRAY_PUSH(rasterizer->host, rasterizer->strips[i].triangles, triangle))
                return FAIL_MEMORY();
    }
    return HM_OK;
}

static void transform_vertices(const raster_view *view, const raster_object *object, vec4 *points) {
    mat4 screen_from_object, screen_from_clip = GLM_MAT4_IDENTITY_INIT;
    screen_from_clip[0][0] = screen_from_clip[3][0] = (float)view->width / 2;
    screen_from_clip[1][1] = screen_from_clip[3][1] = (float)view->height / 2;
    glm_mat4_mul((vec4 *)view->clip_from_world, (vec4 *)object->block.world_from_object, screen_from_object);
    glm_mat4_mul(screen_from_clip, screen_from_object, screen_from_object);
    for (size_t i = 0; i < object->mesh->vertices.count; i++) {
        glm_vec4(object->mesh->vertices.items[i].position, 1, points[i]);
        glm_mat4_mulv(screen_from_object, points[i], points[i]);
    }
}

hm_status rasterizer_init(rasterizer *rasterizer, const host *host, const raster_view *view,
                          const sample_pattern *pattern) {
    *rasterizer = (struct rasterizer){host, view, pattern, .pitch = view->width + view->width % 2};
    size_t point_count = 0;
    for (uint32_t i = 0; i < view->object_count; i++)
        point_count += view->objects[i].mesh->vertices.count;
    rasterizer->points = host_alloc_raw(host, (point_count + 1) * sizeof(vec4));
    rasterizer->first_points = host_alloc(host, (view->object_count + 1) * sizeof(uint32_t));
    rasterizer->strips = host_alloc(host, strip_count(view) * sizeof(raster_strip));
    if (!rasterizer->points || !rasterizer->first_points || !rasterizer->strips)
        return FAIL_MEMORY();
    for (uint32_t i = 0, *first = rasterizer->first_points; i < view->object_count; i++) {
        const raster_object *object = &view->objects[i];
        first[i + 1] = first[i] + (uint32_t)object->mesh->vertices.count;
        if (view->is_shadow && !object->casts_shadows)
            continue;
        transform_vertices(view, object, rasterizer->points + first[i]);
        TRY(bin_triangles(rasterizer, i));
    }
    return HM_OK;
}

void rasterizer_free(rasterizer *rasterizer) {
    for (uint32_t i = 0; rasterizer->strips && i < strip_count(rasterizer->view); i++)
        host_free(rasterizer->host, rasterizer->strips[i].triangles.items);
    void *arrays[] = {rasterizer->points, rasterizer->first_points, rasterizer->strips};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        host_free(rasterizer->host, arrays[i]);
}

raster_pixel *rasterizer_alloc_strip(const rasterizer *rasterizer) {
    return host_alloc_raw(rasterizer->host, sizeof(raster_pixel) * RASTER_STRIP_ROWS * rasterizer->pitch);
}

static ALWAYS_INLINE void set_up_triangle(const rasterizer *rasterizer, const raster_triangle *triangle,
                                          triangle_planes *planes) {
    const float *corners[3];
    find_corners(rasterizer, triangle->object, triangle->first_index, corners);
    const triangle_edges edges = edges_of(corners);
    const double inverse = 1 / fabs(edges.determinant);
    planes->a[DEPTH] = planes->b[DEPTH] = planes->c[DEPTH] = 0;
    for (size_t i = 0; i < EDGES; i++) {
        double depth = corners[i][2] * inverse;
        planes->a[DEPTH] += depth * edges.a[i];
        planes->b[DEPTH] += depth * edges.b[i];
        planes->c[DEPTH] += depth * edges.c[i];
        double scale = 1 / (fabs(edges.a[i]) + fabs(edges.b[i]) + 1e-300);
        planes->a[i] = scale * edges.a[i];
        planes->b[i] = scale * edges.b[i];
        planes->c[i] = scale * edges.c[i];
        planes->thresholds[i] = (edges.a[i] == 0 ? edges.b[i] : edges.a[i]) > 0 ? -FLT_MIN : 0;
    }
    const sample_pattern *pattern = rasterizer->pattern;
    for (size_t i = 0; i < PLANES; i++)
        for (size_t s = 0; s < RASTER_SAMPLES; s++)
            planes->offsets[i][s] = (float)planes->a[i] * pattern->x[s] + (float)planes->b[i] * pattern->y[s];
}

/* Narrows a range of columns to those where a row may have samples inside every edge. */
static ALWAYS_INLINE void narrow_span(const triangle_planes *planes, int row, int *first, int *last) {
    double left = *first, right = *last;
    for (size_t i = 0; i < EDGES; i++) {
        double a = planes->a[i], most = planes->b[i] * row + planes->c[i] + MAX(planes->b[i], 0);
        if (a > 0)
            left = MAX(left, -most / a);
        else if (a < 0)
            right = MIN(right, -most / a);
    }
    *first = (int)MIN(left, *last + 1.0);
    *last = right < 0 ? -1 : (int)right;
}

static ALWAYS_INLINE void draw_pixel(const triangle_planes *restrict planes, int x, int y, int32_t triangle,
                                     raster_pixel *restrict pixel) {
    float at[PLANES];
    for (size_t i = 0; i < PLANES; i++)
        at[i] = (float)(planes->a[i] * x + (planes->b[i] * y + planes->c[i]));
    for (size_t s = 0; s < RASTER_SAMPLES; s++) {
        float depth = at[DEPTH] + planes->offsets[DEPTH][s], nearest = pixel->depths[s];
        int32_t is_visible = (depth <= nearest) & (depth >= -1);
        for (size_t i = 0; i < EDGES; i++)
            is_visible &= at[i] + planes->offsets[i][s] > planes->thresholds[i];
        int32_t before = pixel->triangles[s];
        pixel->depths[s] = is_visible ? depth : nearest;
        pixel->triangles[s] = is_visible ? triangle : before;
    }
}

static ALWAYS_INLINE void draw_strip(const rasterizer *rasterizer, uint32_t index, raster_pixel *pixels) {
    enum { MIN_SPAN_TO_NARROW = 3 }; /* the span of columns from which narrowing saves time */
    for (size_t i = 0; i < (size_t)RASTER_STRIP_ROWS * rasterizer->pitch; i++) {
        for (size_t s = 0; s < RASTER_SAMPLES; s++) {
            pixels[i].depths[s] = 1;
            pixels[i].triangles[s] = RASTER_NOTHING;
        }
    }
    const raster_strip *strip = &rasterizer->strips[index];
    const int bottom = (int)index * RASTER_STRIP_ROWS, top = bottom + RASTER_STRIP_ROWS - 1;
    for (size_t i = 0; i < strip->triangles.count; i++) {
        const raster_triangle triangle = strip->triangles.items[i];
        triangle_planes planes;
        set_up_triangle(rasterizer, &triangle, &planes);
        for (int y = MAX(triangle.first_row, bottom); y <= MIN(triangle.last_row, top); y++) {
            raster_pixel *row = pixels + (size_t)(y - bottom) * rasterizer->pitch;
            int first = triangle.first_column, last = triangle.last_column;
            if (last - first >= MIN_SPAN_TO_NARROW)
                narrow_span(&planes, y, &first, &last);
            for (int x = first; x <= last; x++)
                draw_pixel(&planes, x, y, (int32_t)i, &row[x]);
        }
    }
}

TARGET_AVX2 static void draw_strip_avx2(const rasterizer *rasterizer, uint32_t index, raster_pixel *pixels) {
    draw_strip(rasterizer, index, pixels);
}

void rasterizer_draw_strip(const rasterizer *rasterizer, uint32_t index, raster_pixel *pixels) {
    if (cpu_has_avx2())
        draw_strip_avx2(rasterizer, index, pixels);
    else
        draw_strip(rasterizer, index, pixels);
}
