#include "render/ray_scene.h"

#include "core/map.h"
#include "render/queue_textures.h"
#include "render/resource_cache.h"
#include "trace/bvh.h"

#include <string.h>

/* These must match Library/Rays.glsl. Sizes and offsets are in texels. */
enum { WIDTH = 2048, HEADER = BRDF_TABLE_SIDE, NODES = BRDF_TABLE_SIDE * WIDTH };
enum { NODE_SIZE = 2, TRIANGLE_SIZE = 8, MATERIAL_SIZE = 4 };

/* A ray starts this far above a surface, as a fraction of the scene's extent from the origin. */
#define RAY_OFFSET 4e-6f

typedef struct triangle_source {
    uint32_t draw, corner;
} triangle_source;

typedef struct packer {
    const queue *queue;
    const scene *scene;
    bvh bvh;
    ARRAY(triangle_source) sources;
    vec4 (*materials)[MATERIAL_SIZE];
    bool has_means;
    vec4 *texels;
    size_t first_triangle, first_material;
} packer;

/* Lists the offsets of the parameters in a material's texels, in floats. A parameter that a shader lacks
   keeps its value in DEFAULTS. */
static const struct {
    const char *name;
    size_t start, count;
} PARAMETERS[] = {{"albedo", 0, 3},        {"metallic", 3, 1},          {"emissive", 4, 3},
                  {"roughness", 7, 1},     {"attenuation_color", 8, 3}, {"attenuation_distance", 11, 1},
                  {"transmission", 12, 1}, {"thickness", 13, 1},        {"ior", 14, 1},
                  {"specular", 15, 1}};
static const vec4 DEFAULTS[MATERIAL_SIZE] = {
    {0.5f, 0.5f, 0.5f, 0}, {0, 0, 0, 0.5f}, {1, 1, 1, 0}, {0, 0, 1.5f, 1}};

static void average_material(const queue *queue, const queued_material *material, vec4 out[MATERIAL_SIZE]) {
    memcpy(out, DEFAULTS, sizeof DEFAULTS);
    for (size_t i = 0; i < COUNT_OF(PARAMETERS); i++)
        queue_textures_mean(queue, material, PARAMETERS[i].name, PARAMETERS[i].count,
                            (float *)out + PARAMETERS[i].start);
    float strength = 1;
    queue_textures_mean(queue, material, "emissive_strength", 1, &strength);
    glm_vec3_scale(out[1], strength, out[1]);
    if (shader_is_builtin_named(material->variant.shader, "Unlit")) {
        glm_vec3_copy(out[0], out[1]);
        glm_vec3_zero(out[0]);
        out[3][3] = 0;
    }
}

static const scene_item *item_of(const packer *packer, size_t draw) {
    return &packer->scene->items.items[packer->queue->draws.items[draw].item];
}

static bool is_visible_to_rays(const packer *packer, size_t draw) {
    return packer->queue->materials.items[packer->queue->draws.items[draw].material].is_visible_to_rays;
}

/* Averages the materials, and returns a hash of all the texture's inputs. */
static uint64_t average_and_hash(packer *packer, uint64_t key) {
    const queue *queue = packer->queue;
    size_t traced_count = 0;
    for (size_t i = 0; i < queue->materials.count; i++) {
        const queued_material *material = &queue->materials.items[i];
        if (!material->is_visible_to_rays)
            continue;
        average_material(queue, material, packer->materials[i]);
        packer->has_means |= ++traced_count > 1 || material->variant.shader->is_builtin;
    }
    const bool flags[] = {packer->has_means, queue->rays_cover_all_opaque, queue->is_fully_baked};
    key = hash_bytes(hash_bytes(key, flags, sizeof flags), packer->materials,
                     queue->materials.count * sizeof *packer->materials);
    for (size_t i = 0; i < queue->draws.count; i++)
        if (is_visible_to_rays(packer, i))
            key =
                hash_bytes(hash_number(key ^ item_of(packer, i)->mesh->hash, queue->draws.items[i].material),
                           &item_of(packer, i)->object, sizeof(object_block));
    return key;
}

/* Returns the index of one of a triangle's vertices, in counter-clockwise order in world space even for a
   mirrored item. */
static uint32_t vertex_index(const scene_item *item, size_t corner, size_t step) {
    return item->mesh->indices.items[corner + (item->is_mirrored ? 2 - step : step)];
}

static hm_status add_triangles(packer *packer, uint32_t draw) {
    const scene_item *item = item_of(packer, draw);
    for (uint32_t corner = 0; corner < item->mesh->indices.count; corner += 3) {
        vec3 corners[3];
        for (size_t i = 0; i < 3; i++)
            glm_mat4_mulv3((vec4 *)item->object.world_from_object,
                           item->mesh->vertices.items[vertex_index(item, corner, i)].position, 1, corners[i]);
        TRY(bvh_add(&packer->bvh, corners, (uint32_t)packer->sources.count));
        if (!ARRAY_PUSH(packer->bvh.host, packer->sources, ((triangle_source){draw, corner})))
            return FAIL_MEMORY();
    }
    return HM_OK;
}

/* Writes a triangle's texels: its first corner with its material's offset in w, two edges, three normals with
   the mean vertex colour in their w, and the mean occlusion. */
static void pack_triangle(const packer *packer, bvh_triangle *triangle, vec4 out[TRIANGLE_SIZE]) {
    const triangle_source source = packer->sources.items[triangle->source];
    const scene_item *item = item_of(packer, source.draw);
    const size_t material =
        packer->first_material + (size_t)MATERIAL_SIZE * packer->queue->draws.items[source.draw].material;
    glm_vec4(triangle->corner, packer->has_means ? (float)material : 0, out[0]);
    glm_vec4(triangle->edges[0], 0, out[1]);
    glm_vec4(triangle->edges[1], 0, out[2]);
    for (size_t i = 0; i < 3; i++) {
        const uint32_t index = vertex_index(item, source.corner, i);
        const vertex *vertex = &item->mesh->vertices.items[index];
        for (size_t c = 0; c < 3; c++) {
            glm_vec3_muladds((float *)item->object.normal_matrix[c], vertex->normal[c], out[3 + i]);
            out[3 + c][3] += vertex->color[c] / 3;
        }
        glm_vec3_normalize(out[3 + i]);
        vertex_occlusion occlusion = mesh_occlusion_at(item->mesh, index, item->object.world_from_object);
        glm_vec4_muladds(occlusion.hidden, 1.0f / 3, out[6]);
        glm_vec4_muladds(occlusion.walls, 1.0f / 3, out[7]);
    }
}

/* Writes the header, and then two texels for each node: its minimum corner with the node to skip to in w, and
   its maximum corner with its leaf in w. */
static void pack_nodes(const packer *packer) {
    bvh_node *root = packer->bvh.nodes.items;
    const float extent = MAX(glm_vec3_norm_inf(root->low), glm_vec3_norm_inf(root->high));
    glm_vec4_copy((vec4){(float)packer->first_triangle, RAY_OFFSET * extent,
                         packer->queue->rays_cover_all_opaque ? 1.0f : 0,
                         packer->queue->is_fully_baked ? 1.0f : 0},
                  packer->texels[HEADER]);
    for (size_t i = 0; i < packer->bvh.nodes.count; i++) {
        bvh_node *node = root + i;
        vec4 *out = packer->texels + NODES + NODE_SIZE * i;
        glm_vec4(node->low, (float)(NODES + NODE_SIZE * node->skip), out[0]);
        glm_vec4(node->high, node->count ? (float)(TRIANGLE_SIZE * node->first + node->count) : 0, out[1]);
    }
}

static void pack(const packer *packer) {
    const bvh *bvh = &packer->bvh;
    pack_nodes(packer);
    for (size_t i = 0; i < bvh->triangles.count; i++)
        pack_triangle(packer, &bvh->triangles.items[i],
                      packer->texels + packer->first_triangle + TRIANGLE_SIZE * i);
    memcpy(packer->texels + packer->first_material, packer->materials,
           packer->queue->materials.count * sizeof *packer->materials);
}

static hm_status make_texture(packer *packer, gpu *gpu, float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4],
                              gpu_texture **out) {
    for (uint32_t draw = 0; draw < packer->queue->draws.count; draw++)
        if (is_visible_to_rays(packer, draw))
            TRY(add_triangles(packer, draw));
    TRY(bvh_build(&packer->bvh));
    packer->first_triangle = NODES + NODE_SIZE * packer->bvh.nodes.count;
    packer->first_material = packer->first_triangle + TRIANGLE_SIZE * packer->bvh.triangles.count;
    const size_t height =
        (packer->first_material + MATERIAL_SIZE * packer->queue->materials.count) / WIDTH + 1;
    if (!(packer->texels = host_alloc(gpu->host, WIDTH * height * sizeof(vec4))))
        return FAIL_MEMORY();
    for (size_t row = 0; row < BRDF_TABLE_SIDE; row++)
        memcpy(packer->texels + row * WIDTH, table[row], sizeof table[row]);
    pack(packer);
    return upload_float_texture(gpu, &(image){packer->texels, WIDTH, (uint32_t)height, 4, HM_SAMPLE_F32},
                                out);
}

hm_status ray_scene_update(ray_scene *rays, gpu *gpu, const queue *queue, const frame *frame,
                           float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]) {
    packer packer = {queue, frame->scene, .bvh = {.host = gpu->host}};
    if (!(packer.materials = host_alloc(gpu->host, queue->materials.count * sizeof *packer.materials)))
        return FAIL_MEMORY();
    const uint64_t key = average_and_hash(&packer, hash_bytes(0, table, BRDF_TABLE_SIDE * sizeof *table));
    hm_status status = HM_OK;
    if (!rays->texture || rays->key != key) {
        ray_scene_free(rays, gpu);
        rays->key = key;
        status = make_texture(&packer, gpu, table, &rays->texture);
    }
    bvh_free(&packer.bvh);
    void *arrays[] = {packer.sources.items, packer.materials, packer.texels};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        host_free(gpu->host, arrays[i]);
    return status;
}

void ray_scene_free(ray_scene *rays, gpu *gpu) {
    gpu->api->destroy(gpu, rays->texture);
    rays->texture = NULL;
}
