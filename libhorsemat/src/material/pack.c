#include "material/pack.h"

#include <math.h>
#include <string.h>

/* Computes the column-major 2 x 2 matrix that takes a normal map's X and Y to the mesh's tangent space. It
   undoes the rotation and mirroring of the UV transform, so that bumps are not lit as dents. */
static void pack_normal_matrix(const entry *entry, float matrix[4]) {
    const uv_transform *transform = &entry->transform;
    float cosine = cosf(transform->rotation), sine = sinf(transform->rotation);
    float x = entry->numbers.floats[0] * copysignf(1, transform->scale[0]);
    float y = entry->numbers.floats[0] * copysignf(1, transform->scale[1]);
    float green = entry->convention == HM_NORMAL_CONVENTION_DIRECTX ? -1 : 1;
    matrix[0] = x * cosine;
    matrix[1] = -y * sine;
    matrix[2] = x * sine * green;
    matrix[3] = y * cosine * green;
}

/* Packs a texture's options into the rows that Library/Maps.glsl reads. */
static void pack_options(const setting *setting, float rows[OPTION_ROWS_MAX][4]) {
    const entry *entry = &setting->entry;
    const uv_transform *transform = &entry->transform;
    float cosine = cosf(transform->rotation), sine = sinf(transform->rotation);
    const float u[4] = {cosine * transform->scale[0], sine * transform->scale[1], transform->offset[0],
                        (float)entry->uv_set};
    const float v[4] = {-sine * transform->scale[0], cosine * transform->scale[1], transform->offset[1],
                        entry->invert};
    memcpy(rows[OPTION_U], u, sizeof u);
    memcpy(rows[OPTION_V], v, sizeof v);
    if (setting->property->flags & PROPERTY_IS_NORMAL)
        pack_normal_matrix(entry, rows[OPTION_CHANNEL]);
    else if (setting->property->type == PROPERTY_FLOAT || fields_has(entry->given, ENTRY_CHANNEL))
        rows[OPTION_CHANNEL][entry->channel] = 1;
    memcpy(rows[OPTION_FACTOR], entry->numbers.floats, sizeof rows[OPTION_FACTOR]);
    rows[OPTION_LAYER][0] = (float)entry->layer;
}

static void pack_property(const property *property, const setting *given, void *block) {
    memcpy((char *)block + property->offset, given ? &given->entry.numbers : &property->default_value,
           sizeof(float) * property_type_of(property->type)->words);
    if (!property->option_rows)
        return;
    float rows[OPTION_ROWS_MAX][4] = {{0}};
    setting plain = setting_texture(property);
    pack_options(given && given->layers.count ? given : &plain, rows);
    memcpy((char *)block + property->options_offset, rows, property->option_rows * sizeof rows[0]);
}

void pack_instance(const instance *instance, void *block) {
    const shader *shader = instance_shader(instance);
    memset(block, 0, shader->block_size);
    for (size_t i = 0; i < shader->properties.count; i++)
        pack_property(&shader->properties.items[i], instance_setting(instance, &shader->properties.items[i]),
                      block);
}

void pack_defaults(const shader *shader, void *block) {
    memset(block, 0, shader->block_size);
    for (size_t i = 0; i < shader->properties.count; i++)
        pack_property(&shader->properties.items[i], NULL, block);
}
