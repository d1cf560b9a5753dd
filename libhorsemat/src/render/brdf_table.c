#include "render/brdf_table.h"

#include <cglm/cglm.h>

/* Two consecutive Fibonacci numbers give an evenly spaced lattice of samples. */
enum { SAMPLES = 377, LATTICE_STEP = 233 };

/* Holds points that are spread evenly over a cylinder of radius 1 and height 1. */
typedef struct cylinder {
    float x[SAMPLES], y[SAMPLES], z[SAMPLES];
} cylinder;

/* Returns sqrt(alpha^2 + (1 - alpha^2) cos^2), which both Smith terms contain. */
static float smith_root(float cosine, float alpha) {
    return sqrtf(alpha * alpha + (1 - alpha * alpha) * cosine * cosine);
}

/* Integrates one texel, sampling visible normals by the spherical-cap method (Dupuy and Benyoub 2023). A
   sample's weight is then F * G2 / G1, which is never above 1. The first loop has no branch and no sum, so
   that it vectorises. */
static void integrate(float view_z, float alpha, const cylinder *points, float texel[4]) {
    vec3 view = {sqrtf(1 - view_z * view_z), 0, view_z}, stretched = {alpha * view[0], 0, view_z};
    glm_vec3_normalize(stretched);
    float view_root = smith_root(view_z, alpha);
    vec2 terms[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        float half_z = points->z[i] * (1 + stretched[2]);
        float ring = sqrtf(1 - glm_pow2(half_z - stretched[2]));
        float half_x = alpha * (ring * points->x[i] + stretched[0]), half_y = alpha * ring * points->y[i];
        float scale = 1 / sqrtf(half_x * half_x + half_y * half_y + half_z * half_z);
        float view_dot_half = (view[0] * half_x + view_z * half_z) * scale;
        float light_z = 2 * view_dot_half * half_z * scale - view_z;
        light_z = 0.5f * (light_z + fabsf(light_z)); /* max(light_z, 0), in a form that vectorises */
        float weight =
            light_z * (view_z + view_root) / (light_z * view_root + view_z * smith_root(light_z, alpha));
        float edge = 1 - view_dot_half, fresnel = edge * edge * edge * edge * edge;
        terms[i][0] = (1 - fresnel) * weight;
        terms[i][1] = fresnel * weight;
    }
    vec2 sum = {0};
    for (int i = 0; i < SAMPLES; i++)
        glm_vec2_add(sum, terms[i], sum);
    glm_vec4_copy((vec4){sum[0] / SAMPLES, sum[1] / SAMPLES, 0, 0}, texel);
}

void brdf_table_fill(float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]) {
    cylinder points;
    for (int i = 0; i < SAMPLES; i++) {
        float angle = 2 * GLM_PIf * ((float)(i * LATTICE_STEP % SAMPLES) + 0.5f) / SAMPLES;
        points.x[i] = cosf(angle);
        points.y[i] = sinf(angle);
        points.z[i] = ((float)i + 0.5f) / SAMPLES;
    }
    for (int y = 0; y < BRDF_TABLE_SIDE; y++)
        for (int x = 0; x < BRDF_TABLE_SIDE; x++)
            integrate(fmaxf(glm_pow2((float)x / (BRDF_TABLE_SIDE - 1)), 1e-3f),
                      glm_pow2((float)y / (BRDF_TABLE_SIDE - 1)), &points, table[y][x]);
}

/* Evaluates the fit for sheen's shadowing, as hm_sheen_fit in Library/Layers.glsl does. */
static float sheen_fit(float x, float alpha) {
    float t = glm_pow2(1 - alpha);
    return glm_lerp(21.5473f, 25.3245f, t) /
               (1 + glm_lerp(3.82987f, 3.32435f, t) * powf(x, glm_lerp(0.19823f, 0.16801f, t))) +
           glm_lerp(-1.97760f, -1.27393f, t) * x + glm_lerp(-4.32054f, -4.85967f, t);
}

static float sheen_lambda(float cosine, float alpha) {
    return expf(cosine < 0.5f ? sheen_fit(cosine, alpha)
                              : 2 * sheen_fit(0.5f, alpha) - sheen_fit(1 - cosine, alpha));
}

/* Integrates the sheen lobe over a grid of directions that is dense toward the horizon, where the lobe is. */
static float integrate_sheen(float view_z, float alpha) {
    enum { STEPS = 24 };
    float sum = 0, view_x = sqrtf(1 - view_z * view_z), view_lambda = sheen_lambda(view_z, alpha);
    for (int i = 0; i < STEPS; i++) {
        float root = ((float)i + 0.5f) / STEPS, z = root * root;
        float visibility = 1 / ((1 + view_lambda + sheen_lambda(z, alpha)) * 4 * view_z);
        for (int j = 0; j < STEPS; j++) {
            float view_dot_light =
                view_x * sqrtf(1 - z * z) * cosf(GLM_PIf * ((float)j + 0.5f) / STEPS) + view_z * z;
            float sine_squared = fmaxf(1 - glm_pow2(view_z + z) / (2 + 2 * view_dot_light), 0);
            sum +=
                (2 + 1 / alpha) * powf(sine_squared, 0.5f / alpha) * visibility * 2 * root / (STEPS * STEPS);
        }
    }
    return fminf(sum, 1);
}

void brdf_table_add_sheen(float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]) {
    for (int y = 0; y < BRDF_TABLE_SIDE; y++)
        for (int x = 0; x < BRDF_TABLE_SIDE; x++)
            table[y][x][2] = integrate_sheen(fmaxf(glm_pow2((float)x / (BRDF_TABLE_SIDE - 1)), 1e-3f),
                                             glm_pow2(fmaxf((float)y / (BRDF_TABLE_SIDE - 1), 0.07f)));
}
