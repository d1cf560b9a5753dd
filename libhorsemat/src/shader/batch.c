#include "shader/batch.h"

#include "shader/interface.h"
#include "shader/uniforms.h"

#include <string.h>

bool batch_ignores_object(const variant *variant) {
    return !variant->shader->moves_vertices && !variant->shader->reads_object &&
           !variant_has_layer(variant, LAYER_TRANSMISSION) &&
           !variant_has_layer(variant, LAYER_DIFFUSE_TRANSMISSION);
}

bool batch_is_possible(const variant *variant) {
    return batch_ignores_object(variant) && batch_row_size(variant) <= BATCH_TABLE_SIZE / 2;
}

bool batch_takes_arrays(const variant *variant) {
    for (size_t i = 0; i < variant->shader->properties.count; i++)
        if (property_is_texture(&variant->shader->properties.items[i]))
            return false;
    return true;
}

/* Returns the offset of the texture options in a row. A row holds its layer, the values, and then the
   options. */
static size_t options_start(const shader *shader) {
    for (size_t i = 0; i < shader->properties.count; i++)
        if (shader->properties.items[i].option_rows)
            return VEC4_SIZE + shader->properties.items[i].options_offset;
    return VEC4_SIZE + shader->block_size;
}

static size_t options_size(const variant *variant, const property *property) {
    return variant_samples(variant, property) ? VEC4_SIZE * property->option_rows : 0;
}

size_t batch_row_size(const variant *variant) {
    size_t size = options_start(variant->shader);
    for (size_t i = 0; i < variant->shader->properties.count; i++)
        size += options_size(variant, &variant->shader->properties.items[i]);
    return size;
}

void batch_pack_row(const variant *variant, const void *block, uint32_t layer, void *row) {
    size_t at = options_start(variant->shader);
    memcpy(row, (uint32_t[4]){layer}, VEC4_SIZE);
    memcpy((char *)row + VEC4_SIZE, block, at - VEC4_SIZE);
    for (size_t i = 0; i < variant->shader->properties.count; i++) {
        const property *property = &variant->shader->properties.items[i];
        memcpy((char *)row + at, (const char *)block + property->options_offset,
               options_size(variant, property));
        at += options_size(variant, property);
    }
}

/* Returns a comma-separated list of GLSL expressions that read consecutive vec4s from a row. */
static const char *list_vectors(arena *arena, size_t at, size_t count) {
    const char *first = arena_format(arena, "uintBitsToFloat(hm_table[hm_row + %zu])", at / VEC4_SIZE);
    return count > 1 ? arena_format(arena, "%s, %s", first, list_vectors(arena, at + VEC4_SIZE, count - 1))
                     : first;
}

static const char *read_value(const property *property, arena *arena) {
    size_t at = VEC4_SIZE + property->offset, words = property_type_of(property->type)->words;
    if (words > 4)
        return list_vectors(arena, at, words / 4);
    const char *bits =
        arena_format(arena, "hm_table[hm_row + %zu].%.*s", at / VEC4_SIZE, (int)words, &"xyzw"[at / 4 % 4]);
    return property_is_integer(property) ? bits : arena_format(arena, "uintBitsToFloat(%s)", bits);
}

void batch_declare(const variant *variant, arena *arena, source *out) {
    const shader *shader = variant->shader;
    source_add(out, GENERATED, "HM_BLOCK(%d) uniform %s { uvec4 hm_table[%d]; };", SET_MATERIAL,
               interface_block_name(SET_MATERIAL), BATCH_TABLE_SIZE / VEC4_SIZE);
    source_add(out, GENERATED, "float hm_layer = float(hm_table[hm_row].x);");
    for (size_t i = 0, at = options_start(shader); i < shader->properties.count; i++) {
        const property *property = &shader->properties.items[i];
        const char *type = property_type_of(property->type)->glsl;
        if (!property_is_texture(property))
            source_add(out, property->place, "%s %s = %s(%s);", type, uniforms_value_name(property, arena),
                       type, read_value(property, arena));
        if (options_size(variant, property))
            source_add(out, property->place, "vec4 %s[%u] = vec4[](%s);",
                       uniforms_options_name(property, arena), property->option_rows,
                       list_vectors(arena, at, property->option_rows));
        at += options_size(variant, property);
    }
}
