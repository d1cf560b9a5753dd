// Divides space into irregular cells, each around a random point in one cube of a lattice.
#pragma once

#include "Common/Noise.glsl"

struct Cell {
    ivec3 id;
    float inset; // about how far the point is from the cell's wall
};

vec3 random3(ivec3 id) {
    return vec3(lattice_noise(id), lattice_noise(id + 101), lattice_noise(id + 211));
}

Cell cell_at(vec3 point) {
    ivec3 home = ivec3(floor(point)), nearest = home;
    vec2 distances = vec2(9.0); // to the nearest two
    for (int i = 0; i < 27; i++) {
        ivec3 id = home + ivec3(i % 3, i / 3 % 3, i / 9) - 1;
        float away = distance(point, vec3(id) + random3(id));
        nearest = away < distances.x ? id : nearest;
        distances = vec2(min(away, distances.x), clamp(away, distances.x, distances.y));
    }
    return Cell(nearest, 0.5 * (distances.y - distances.x));
}

// Returns the point in the object's own space, so that a solid pattern moves with it.
vec3 object_position() {
    return (inverse(hm_world_from_object) * vec4(v_position, 1.0)).xyz;
}
