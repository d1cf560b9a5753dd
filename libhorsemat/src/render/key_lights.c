#include "render/key_lights.h"

#include <cglm/cglm.h>
#include <string.h>

enum { MAX_CLUSTERS = 16 };

/* A cell counts as bright if its radiance is this many times the mean. */
#define MIN_CONTRAST 4.0f

/* A light is listed only if it has this fraction of the environment's power. */
#define MIN_POWER_FRACTION 0.03f

/* A light includes the bright cells within this cosine of its centre, which is about 20 degrees. */
#define CLUSTER_COSINE 0.94f

/* The smallest light radius that the tiles can resolve, in radians. */
#define MIN_RADIUS 0.04f

/* Holds the bright cells that are not yet part of a light. */
typedef struct candidates {
    const prefilter_cell *cells[PREFILTER_CELL_COUNT];
    size_t count;
} candidates;

static float brightness(const float color[3]) {
    return color[0] + color[1] + color[2];
}

static bool is_in_cluster(const prefilter_cell *cell, const vec3 center) {
    return glm_vec3_dot((float *)cell->center, (float *)center) > CLUSTER_COSINE;
}

/* Fits a disc light to the cells around a direction, by their total power, mean direction and variance. */
static key_light measure_around(const candidates *bright, const vec3 center) {
    vec3 power = {0}, mean = {0};
    for (size_t i = 0; i < bright->count; i++) {
        const prefilter_cell *cell = bright->cells[i];
        if (is_in_cluster(cell, center)) {
            glm_vec3_add(power, (float *)cell->light, power);
            glm_vec3_muladds((float *)cell->center, brightness(cell->light), mean);
        }
    }
    glm_vec3_divs(mean, MAX(brightness(power), FLT_MIN), mean);
    key_light light = {.radius = sqrtf(4 * MAX(1 - glm_vec3_norm(mean), 0) + MIN_RADIUS * MIN_RADIUS)};
    glm_vec3_normalize_to(mean, light.direction);
    glm_vec3_scale(power, PREFILTER_STERADIANS, light.power);
    return light;
}

/* Finds one light by mean shift from the strongest cell, and removes that light's cells from the
   candidates. */
static key_light take_cluster(candidates *bright) {
    const prefilter_cell *strongest = bright->cells[0];
    for (size_t i = 1; i < bright->count; i++)
        if (brightness(bright->cells[i]->light) > brightness(strongest->light))
            strongest = bright->cells[i];
    key_light around = measure_around(bright, strongest->center);
    around = measure_around(bright, around.direction);
    const key_light light = measure_around(bright, around.direction);
    size_t kept = 0;
    for (size_t i = 0; i < bright->count; i++)
        if (!is_in_cluster(bright->cells[i], around.direction))
            bright->cells[kept++] = bright->cells[i];
    bright->count = kept;
    return light;
}

/* Inserts a light into the list, which is sorted by power, and drops the weakest. */
static void insert_light(key_light lights[MAX_KEY_LIGHTS], key_light light) {
    for (size_t i = 0; i < MAX_KEY_LIGHTS; i++) {
        if (brightness(light.power) > brightness(lights[i].power)) {
            const key_light weaker = lights[i];
            lights[i] = light;
            light = weaker;
        }
    }
}

void key_lights_find(const prefilter *prefilter, key_light lights[MAX_KEY_LIGHTS]) {
    const prefilter_cell *cells = prefilter_cells(prefilter);
    vec4 total = {0};
    for (size_t i = 0; i < PREFILTER_CELL_COUNT; i++)
        glm_vec4_add(total, (float *)cells[i].light, total);
    candidates bright = {0};
    for (size_t i = 0; i < PREFILTER_CELL_COUNT; i++)
        if (brightness(cells[i].light) > MIN_CONTRAST * brightness(total) * (cells[i].light[3] / total[3]))
            bright.cells[bright.count++] = &cells[i];
    memset(lights, 0, MAX_KEY_LIGHTS * sizeof *lights);
    for (size_t i = 0; i < MAX_CLUSTERS && bright.count; i++) {
        const key_light light = take_cluster(&bright);
        if (brightness(light.power) > MIN_POWER_FRACTION * PREFILTER_STERADIANS * brightness(total))
            insert_light(lights, light);
    }
}
