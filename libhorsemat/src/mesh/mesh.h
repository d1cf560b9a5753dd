/* Defines indexed triangles in the single vertex layout that every shader reads. A mesh never changes after
   it is created, except for two things that are computed on first use: its occlusion, and a copy with
   tangents for the second UV set. */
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

/* The attribute locations are the vertex's first, then the instance's, and then the occlusion's. */
enum { VERTEX_ATTRIBUTE_COUNT = 6, OCCLUSION_LOCATION = 13, OCCLUSION_ATTRIBUTE_COUNT = 2 };

extern const struct vertex_attribute {
    const char *name; /* in GLSL */
    uint32_t floats, offset;
} VERTEX_ATTRIBUTES[VERTEX_ATTRIBUTE_COUNT];

/* The baked self-occlusion of one vertex. Both members are cosine-weighted means over the hemisphere around
   its normal, in which a ray that reaches the sky counts as zero. */
typedef struct vertex_occlusion {
    float hidden[4]; /* the mean ray direction in xyz, and the occluded fraction in w */
    float walls[4];  /* the same, with each ray weighted by the sky that is visible from its hit point */
} vertex_occlusion;

/* The ways in which a mesh's baked occlusion is incomplete. */
typedef struct occlusion_gaps {
    bool back_faces;  /* some back faces see both the sky and the mesh, as inside a single-sided tube */
    bool other_parts; /* the mesh was merged from parts that were baked separately */
    bool everything;  /* nothing was baked, since so many triangles overlap that tracing would be too slow */
} occlusion_gaps;

typedef struct mesh {
    object base;
    ARRAY(vertex) vertices;
    ARRAY(uint32_t) indices;
    uint64_t hash; /* a hash of its vertices and indices */
    /* If the mesh has generated tangents and a second UV set, a normal map in that set needs different
       tangents. with_uv1_tangents is a strong reference to a copy that has them, which is created on first
       use. */
    bool needs_uv1_tangents;
    struct mesh *with_uv1_tangents;
    vec3 bounds[2];
    float area;
    vec3 mean_normal; /* weighted by area; it has unit length only if all triangles face the same way */
    /* How to frame the mesh: the direction from the centre of its bounds to the camera, and the radius of the
       sphere to keep in view. Only a preview shape has a direction. */
    vec3 view_direction;
    float view_radius;
    bool is_convex; /* it is known to be convex, so it cannot shadow itself */
    /* The greatest length that one unit of u or v covers, which limits the resolution that a map needs. It is
       0 if unknown. */
    float length_per_uv;
    bool is_baked;                     /* trace/occlusion.h has computed its occlusion */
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

/* Returns a vertex's occlusion, with its directions transformed. It is zero if the mesh has no occlusion. */
vertex_occlusion mesh_occlusion_at(const mesh *mesh, size_t index, const float (*transform)[4]);

hm_status mesh_from_arrays(const host *host, const hm_mesh_desc *desc, mesh **out);

/* Gives the mesh to draw when the normal map uses this UV set: `mesh` itself, or a copy that it owns. Call it
   with the context's lock held. */
hm_status mesh_for_normal_map(mesh *mesh, uint32_t uv_set, struct mesh **out);
