/* Defines indexed triangles in the one vertex layout that every shader reads. A mesh never changes once
   made, except that it gains its occlusion, and a copy with other tangents, when those are first needed. */
#pragma once

#include "core/object.h"

#include <cglm/cglm.h>

enum { MESH_MAX_VERTICES = 1 << 26 };

/* Holds one vertex, with its members in the order of the attribute locations. The bitangent, cross(normal,
   tangent.xyz) * tangent.w, points up the image, toward smaller v. */
typedef struct vertex {
    float position[3];
    float normal[3];
    float tangent[4];
    float uv[2];
    float uv1[2];
    float color[4];
} vertex;

static inline const float *vertex_uv(const vertex *vertex, uint32_t uv_set) {
    return uv_set ? vertex->uv1 : vertex->uv;
}

/* An instance's attributes follow a vertex's, and the occlusion follows those. */
enum { VERTEX_ATTRIBUTE_COUNT = 6, OCCLUSION_LOCATION = 13, OCCLUSION_ATTRIBUTE_COUNT = 2 };

extern const struct vertex_attribute {
    const char *name; /* in GLSL */
    uint32_t floats, offset;
} VERTEX_ATTRIBUTES[VERTEX_ATTRIBUTE_COUNT];

/* Says how the rest of a mesh hides the sky from a vertex. Both members are means over the cosine lobe about
   its normal, in which a direction that reaches the sky counts as zero. */
typedef struct vertex_occlusion {
    float hidden[4]; /* of the direction, and of 1 */
    float walls[4];  /* of the same means for the sky that is seen where the direction meets the mesh */
} vertex_occlusion;

/* Says what a mesh's baked occlusion leaves out. */
typedef struct occlusion_gaps {
    bool back_faces;  /* some see both the sky and the mesh, as inside a tube of one sheet */
    bool other_parts; /* it was merged from meshes that were baked apart */
    bool everything;  /* so many triangles' boxes overlap that rays would take too long */
} occlusion_gaps;

typedef struct mesh {
    object base;
    ARRAY(vertex) vertices;
    ARRAY(uint32_t) indices;
    uint64_t hash; /* of its triangles */
    /* If its tangents were generated and it has a second UV set, a normal map in that set needs other
       tangents. The copy that has them is made on first use, and this is a strong reference to it. */
    bool needs_uv1_tangents;
    struct mesh *with_uv1_tangents;
    vec3 bounds[2];
    float area;
    vec3 mean_normal; /* of its triangles, weighted by area; of unit length only if all face one way */
    /* Says how to frame the mesh: from which side of the centre of its bounds, and how large a ball to keep
       in view. Only a preview shape has a side. */
    vec3 view_direction;
    float view_radius;
    bool is_convex; /* known to be, so that it cannot shadow itself */
    /* This is the greatest length that one unit of u or v covers, which bounds the resolution that a map
       needs. It is 0 if unknown. */
    float length_per_uv;
    bool is_baked;                     /* by trace/occlusion.h */
    ARRAY(vertex_occlusion) occlusion; /* for each vertex, or empty */
    occlusion_gaps occlusion_gaps;
} mesh;

static inline bool mesh_is_preview_shape(const mesh *mesh) {
    return glm_vec3_norm2((float *)mesh->view_direction) > 0;
}

/* Creates an empty mesh. Returns NULL when memory runs out. */
mesh *mesh_create(const host *host);

/* Sets the hash, the bounds and the framing from the vertices. */
void mesh_measure(mesh *mesh);

/* Returns a vertex's occlusion, turned as a transform turns the mesh. It is zero if the mesh has none. */
vertex_occlusion mesh_occlusion_at(const mesh *mesh, size_t index, const float (*transform)[4]);

hm_status mesh_from_arrays(const host *host, const hm_mesh_desc *desc, mesh **out);

/* Gives the mesh to draw with a normal map in this UV set: `mesh` itself, or a copy that it owns. Call it
   under the context's lock. */
hm_status mesh_for_normal_map(mesh *mesh, uint32_t uv_set, struct mesh **out);
