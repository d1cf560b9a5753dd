// Finds where a ray meets the scene, in the texture that src/render/ray_scene.c makes. That takes the place of the
// BRDF table and holds it too, so that a material keeps all its texture units.
#ifdef HM_RAYS

const int HM_RAY_HEADER = 32, HM_RAY_NODES = 32 * 2048; // places of texels, counted along the rows

struct hm_Hit {
    int triangle; // the place of its first texel, or -1 if there is no hit
    float distance;
    vec2 weights; // of the second corner and the third
};

// Describes the surface at a hit, with the mean of its material.
struct hm_Wall {
    vec3 normal, face; // both turned toward the ray
    bool is_front, is_volume;
    vec4 hidden, walls; // as in Occlusion.glsl
    vec3 albedo, emission, absorption;
    float metallic, alpha, transmission, ior, specular;
};

vec4 hm_ray_texel(int place) {
    return texelFetch(hm_brdf_table, ivec2(place & 2047, place >> 11), 0);
}

// Describes the scene. Nodes' boxes lie on a grid of 4,096 steps a side, so that each node is one texel.
struct hm_RayScene {
    vec3 corner, steps; // the grid's first point, and its steps in one unit of length
    int first_triangle;
    float lift;      // how far above a surface a ray starts, so that it does not meet that surface
    bool meets_all;  // whether it has every opaque object
    bool is_one_mesh;
};

hm_RayScene hm_read_ray_scene() {
    vec4 first = hm_ray_texel(HM_RAY_HEADER), second = hm_ray_texel(HM_RAY_HEADER + 1), flags = hm_ray_texel(HM_RAY_HEADER + 2);
    return hm_RayScene(first.xyz, second.xyz, int(first.w), second.w, flags.x > 0.0, flags.y > 0.0);
}

hm_RayScene hm_ray_scene = hm_read_ray_scene();

// Updates the hit if this triangle is nearer, by the method of Moller and Trumbore.
void hm_meet_triangle(int triangle, vec3 origin, vec3 direction, inout hm_Hit hit) {
    vec3 offset = origin - hm_ray_texel(triangle).xyz;
    vec3 first = hm_ray_texel(triangle + 1).xyz, second = hm_ray_texel(triangle + 2).xyz;
    vec3 across = cross(direction, second), along = cross(offset, first);
    vec3 found = vec3(dot(offset, across), dot(direction, along), dot(second, along)) / dot(first, across);
    const float OVERLAP = 1e-5; // so that rounding lets no ray between two triangles
    if (min(found.x, found.y) > -OVERLAP && found.x + found.y < 1.0 + OVERLAP && found.z > 0.0 && found.z < hit.distance)
        hit = hm_Hit(triangle, found.z, found.xy);
}

// Walks the hierarchy of src/trace/bvh.h. Neighbouring pixels each find a leaf before any tests its triangles.
hm_Hit hm_trace(vec3 origin, vec3 direction) {
    hm_Hit hit = hm_Hit(-1, 1e30, vec2(0.0));
    vec3 start = (origin - hm_ray_scene.corner) * hm_ray_scene.steps;
    vec3 inverse = 1.0 / mix(direction * hm_ray_scene.steps, vec3(1e-20), equal(direction, vec3(0.0)));
    int node = HM_RAY_NODES, end = hm_ray_scene.first_triangle;
    while (node < end) {
        int leaf = 0; // 8 times its first triangle, plus their count
        while (node < end && leaf == 0) {
            ivec4 texel = ivec4(hm_ray_texel(node)); // the box, and then the node to skip to, or minus the leaf
            vec3 to_low = (vec3(texel.xyz >> 12) - start) * inverse, to_high = (vec3(texel.xyz & 4095) - start) * inverse;
            bool meets = max(hm_max3(min(to_low, to_high)), 0.0) <= min(-hm_max3(-max(to_low, to_high)), hit.distance);
            leaf = meets ? max(-texel.w, 0) : 0;
            node = meets || texel.w < 0 ? node + 1 : texel.w;
        }
        for (int i = 0; i < (leaf & 7); i++)
            hm_meet_triangle(end + (leaf & ~7) + 8 * i, origin, direction, hit);
    }
    return hit;
}

// Reads the surface at a hit. A material whose mean is unknown is the scene's only one, and `own` stands for it.
hm_Wall hm_read_wall(hm_Hit hit, vec3 direction, Surface own) {
    hm_Wall wall;
    vec4 normals[3] = vec4[](hm_ray_texel(hit.triangle + 3), hm_ray_texel(hit.triangle + 4), hm_ray_texel(hit.triangle + 5));
    wall.face = hm_normalize(cross(hm_normalize(hm_ray_texel(hit.triangle + 1).xyz), hm_ray_texel(hit.triangle + 2).xyz));
    wall.is_front = dot(wall.face, direction) < 0.0;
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
