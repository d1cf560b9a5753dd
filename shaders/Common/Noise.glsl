// Provides noise functions with values from 0 to 1, for a Common block. They hash integers, so every device gives the
// same result.
#pragma once

float lattice_noise(ivec3 cell) {
    uvec3 c = uvec3(cell);
    uint h = c.x * 0x8DA6B343u + c.y * 0xD8163841u + c.z * 0xCB1AB31Fu;
    h = (h ^ (h >> 15)) * 0x2C1B3C6Du;
    h = (h ^ (h >> 13)) * 0x297A2D39u;
    return float(h >> 8) / 16777215.0;
}

// Returns smooth noise, with features one unit across.
float value_noise(vec3 point) {
    ivec3 cell = ivec3(floor(point));
    vec3 t = smoothstep(0.0, 1.0, fract(point));
    vec4 near = vec4(lattice_noise(cell), lattice_noise(cell + ivec3(1, 0, 0)),
                     lattice_noise(cell + ivec3(0, 1, 0)), lattice_noise(cell + ivec3(1, 1, 0)));
    vec4 far = vec4(lattice_noise(cell + ivec3(0, 0, 1)), lattice_noise(cell + ivec3(1, 0, 1)),
                    lattice_noise(cell + ivec3(0, 1, 1)), lattice_noise(cell + ivec3(1, 1, 1)));
    vec4 square = mix(near, far, t.z);
    vec2 edge = mix(square.xy, square.zw, t.y);
    return mix(edge.x, edge.y, t.x);
}

// Returns three octaves of value noise.
float fractal_noise(vec3 point) {
    return (4.0 * value_noise(point) + 2.0 * value_noise(2.03 * point + 17.0) + value_noise(4.01 * point + 41.0)) / 7.0;
}
