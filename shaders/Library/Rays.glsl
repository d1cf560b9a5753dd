// Intersects rays with the scene, using the texture that src/render/ray_scene.c builds. That texture replaces the BRDF
// table and contains it, so that a material keeps all its texture units.
#ifdef HM_RAYS

const int HM_RAY_HEADER = 32, HM_RAY_NODES = 32 * 2048; // texel indices, counted row by row

// A back face's distance is multiplied by this, so that a coincident front face wins.
const float HM_BACK_FACE_BIAS = 1.001;

struct hm_Hit {
    int triangle; // the index of its first texel, or -1 if there is no hit
    float distance;
    bool is_front;
    vec2 weights; // the barycentric weights of the second and third corners
};

// Describes the surface at a hit, with the mean parameters of its material.
struct hm_Wall {
    vec3 normal, face; // both face the ray
    bool is_front, is_volume;
    vec4 hidden, walls; // as in Occlusion.glsl
    vec3 albedo, emission, absorption;
    float metallic, alpha, transmission, ior, specular;
};

vec4 hm_ray_texel(int place) {
    return texelFetch(hm_brdf_table, ivec2(place & 2047, place >> 11), 0);
}

struct hm_RayScene {
    int first_triangle;
    float offset;           // how far above a surface a ray starts, so that it does not hit that surface
    bool covers_all_opaque; // whether rays can hit every opaque object
    bool is_fully_baked;    // whether the baked occlusion accounts for everything that rays can hit
};

hm_RayScene hm_ray_scene; // main sets it, since GLSL 3.30 allows only constant initialisers here

hm_RayScene hm_read_ray_scene() {
    vec4 header = hm_ray_texel(HM_RAY_HEADER);
    return hm_RayScene(int(header.x), header.y, header.z > 0.0, header.w > 0.0);
}

// Updates the hit if this triangle is nearer, by the method of Moller and Trumbore.
void hm_intersect_triangle(int triangle, vec3 origin, vec3 direction, inout hm_Hit hit) {
    vec3 offset = origin - hm_ray_texel(triangle).xyz;
    vec3 first = hm_ray_texel(triangle + 1).xyz, second = hm_ray_texel(triangle + 2).xyz;
    vec3 across = cross(direction, second), along = cross(offset, first);
    vec3 found = vec3(dot(offset, across), dot(direction, along), dot(second, along)) / dot(first, across);
    bool is_front = dot(first, across) > 0.0;
    found.z *= is_front ? 1.0 : HM_BACK_FACE_BIAS;
    const float OVERLAP = 1e-5; // so that rounding lets no ray pass between two triangles
    if (min(found.x, found.y) > -OVERLAP && found.x + found.y < 1.0 + OVERLAP && found.z > 0.0 && found.z < hit.distance)
        hit = hm_Hit(triangle, found.z, is_front, found.xy);
}

// Traverses the hierarchy of src/trace/bvh.h. To limit divergence, neighbouring pixels each find a leaf before any of
// them tests triangles.
hm_Hit hm_trace(vec3 origin, vec3 direction, float reach) {
    hm_Hit hit = hm_Hit(-1, reach, true, vec2(0.0));
    vec3 reciprocal = 1.0 / mix(direction, vec3(1e-20), equal(direction, vec3(0.0)));
    int node = HM_RAY_NODES, end = hm_ray_scene.first_triangle;
    while (node < end) {
        int leaf = 0; // 8 times the index of its first triangle, plus the number of triangles
        while (node < end && leaf == 0) {
            // low.w is the node to skip to, and high.w is the leaf.
            vec4 low = hm_ray_texel(node), high = hm_ray_texel(node + 1);
            vec3 to_low = (low.xyz - origin) * reciprocal, to_high = (high.xyz - origin) * reciprocal;
            float enter = max(hm_max3(min(to_low, to_high)), 0.0), leave = -hm_max3(-max(to_low, to_high));
            // The margin keeps rounding from missing a flat box.
            bool is_hit = enter <= min(1.00001 * leave, hit.distance);
            leaf = is_hit ? int(high.w) : 0;
            node = is_hit ? node + 2 : int(low.w);
        }
        for (int i = 0; i < (leaf & 7); i++)
            hm_intersect_triangle(end + (leaf & ~7) + 8 * i, origin, direction, hit);
    }
    hit.distance /= hit.is_front ? 1.0 : HM_BACK_FACE_BIAS;
    return hit;
}

// Reads the surface at a hit. If the texture has no mean parameters for the material, that is the scene's only
// material, and `own` is used instead.
hm_Wall hm_read_wall(hm_Hit hit, vec3 direction, Surface own) {
    hm_Wall wall;
    vec4 normals[3] = vec4[](hm_ray_texel(hit.triangle + 3), hm_ray_texel(hit.triangle + 4), hm_ray_texel(hit.triangle + 5));
    wall.face = hm_normalize(cross(hm_normalize(hm_ray_texel(hit.triangle + 1).xyz), hm_ray_texel(hit.triangle + 2).xyz));
    wall.is_front = hit.is_front;
    float side = wall.is_front ? 1.0 : -1.0;
    wall.face *= side;
    wall.normal = side * mat3(normals[0].xyz, normals[1].xyz, normals[2].xyz) * vec3(1.0 - hit.weights.x - hit.weights.y, hit.weights);
    wall.normal = hm_normalize(wall.normal + direction * min(-dot(wall.normal, direction) - 1e-3, 0.0));
    wall.hidden = hm_ray_texel(hit.triangle + 6) * max(side, 0.0);
    wall.walls = hm_ray_texel(hit.triangle + 7);

    int place = int(hm_ray_texel(hit.triangle).w);
    vec4 rows[4] = vec4[](vec4(own.albedo, own.metallic), vec4(own.emissive * own.emissive_strength, own.roughness),
                          vec4(own.attenuation_color, own.attenuation_distance),
                          vec4(own.transmission, own.thickness, own.ior, own.specular));
    for (int i = 0; i < 4; i++)
        rows[i] = place > 0 ? hm_ray_texel(place + i) : rows[i];
    wall.albedo = rows[0].rgb * (place > 0 ? vec3(normals[0].w, normals[1].w, normals[2].w) : vec3(1.0));
    wall.albedo = clamp(wall.albedo, 0.0, 1.0);
    wall.metallic = clamp(rows[0].w, 0.0, 1.0);
    wall.emission = rows[1].rgb;
    wall.alpha = min(rows[1].w * rows[1].w, 1.0);
    wall.absorption = hm_absorption(rows[2].rgb, rows[2].w);
    wall.transmission = clamp(rows[3].x, 0.0, 1.0);
    wall.is_volume = rows[3].x > 0.0 && rows[3].y > 0.0;
    wall.ior = clamp(rows[3].z, 1.0, 100.0);
    wall.specular = clamp(rows[3].w, 0.0, 1.0);
    return wall;
}

#endif
