#include "shader/layout.h"

#include "shader/lexer.h"

static uint32_t place_member(uint32_t *end, uint32_t alignment, uint32_t size) {
    uint32_t offset = (*end + alignment - 1) / alignment * alignment;
    *end = offset + size;
    return offset;
}

/* Returns the number of option rows that a property needs. A texture needs none if the GLSL never calls its
   accessor. */
static uint32_t count_option_rows(shader *shader, const property *property) {
    if (property->flags & PROPERTY_IS_MAP && !property_is_texture(property))
        return OPTION_CHANNEL + 1;
    if (property->type != PROPERTY_TEXTURE_2D && property->type != PROPERTY_TEXTURE_ARRAY)
        return 0;
    const char *accessor = arena_format(&shader->arena, "get_%s", property_bare_name(property));
    for (size_t i = 0; i < CODE_BLOCK_COUNT; i++)
        if (lexer_mentions(buffer_text(&shader->code[i].text), accessor))
            return property->type == PROPERTY_TEXTURE_ARRAY ? OPTION_LAYER + 1 : OPTION_FACTOR + 1;
    return 0;
}

void layout_assign(shader *shader, report *report) {
    uint32_t end = 0;
    for (size_t i = 0; i < shader->properties.count; i++) {
        property *property = &shader->properties.items[i];
        const property_type_info *type = property_type_of(property->type);
        if (type->words)
            property->offset = place_member(&end, type->alignment, 4 * type->words);
    }
    for (size_t i = 0; i < shader->properties.count; i++) {
        property *property = &shader->properties.items[i];
        property->option_rows = count_option_rows(shader, property);
        if (property->option_rows)
            property->options_offset = place_member(&end, VEC4_SIZE, VEC4_SIZE * property->option_rows);
    }
    shader->block_size = place_member(&end, VEC4_SIZE, 0);
    if (shader->block_size > SHADER_MAX_BLOCK_SIZE)
        report_add(report, DIAGNOSTIC_LIMIT, (place){.file = shader->path},
                   "the properties take %u bytes, but a uniform block may hold %d", shader->block_size,
                   SHADER_MAX_BLOCK_SIZE);
}
