#include "shader/uniforms.h"

#include "shader/batch.h"
#include "shader/interface.h"
#include "shader/lexer.h"

/* Lists the names that a property cannot keep in GLSL: the built-in variables, the functions that our code
   calls after the uniform block, and the GLSL keywords that look like ordinary names. */
static const char RESERVED_NAMES[] =
    "v_position v_normal v_tangent v_uv v_uv1 v_color a_position a_normal a_tangent a_uv a_uv1 a_color "
    "normal viewDir "
    "lightDir lightColor time surface Surface outputColor main texture min max dot clamp fract mix active "
    "attribute "
    "buffer cast class common default external filter fixed flat half input interface layout long output "
    "partition "
    "patch precise precision resource sample shared short smooth switch template uniform varying";

static bool keeps_its_name(const property *property) {
    return (property_is_texture(property) || !(property->flags & PROPERTY_IS_MAP)) &&
           !lexer_mentions(RESERVED_NAMES, property->name);
}

const char *uniforms_value_name(const property *property, arena *arena) {
    return keeps_its_name(property) ? property->name
                                    : arena_format(arena, "hm_value_%s", property_bare_name(property));
}

const char *uniforms_sampler_name(const property *property, arena *arena) {
    return keeps_its_name(property) ? property->name
                                    : arena_format(arena, "hm_map_%s", property_bare_name(property));
}

const char *uniforms_options_name(const property *property, arena *arena) {
    return arena_format(arena, "hm_options_%s", property_bare_name(property));
}

static void declare_block(const shader *shader, arena *arena, source *out) {
    if (shader->block_size == 0)
        return;
    source_add(out, GENERATED, "HM_BLOCK(%d) uniform %s {", SET_MATERIAL, interface_block_name(SET_MATERIAL));
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *property = &shader->properties.items[i];
        if (!property_is_texture(property))
            source_add(out, property->place, "    %s %s;", property_type_of(property->type)->glsl,
                       uniforms_value_name(property, arena));
    }
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *property = &shader->properties.items[i];
        if (property->option_rows)
            source_add(out, property->place, "    vec4 %s[%u];", uniforms_options_name(property, arena),
                       property->option_rows);
    }
    source_add(out, GENERATED, "};");
}

/* Returns the expression that reads a property's texture at `hm_uv`, with every option applied. */
static const char *sampling_expression(const variant *variant, const property *property, arena *arena) {
    const char *options = uniforms_options_name(property, arena);
    /* Maps that share a texel get an identical fetch expression, which the compiler evaluates once. */
    const char *placement = uniforms_options_name(variant_texel_owner(variant, property), arena);
    const char *texel = arena_format(
        arena, "hm_fetch(%s, %s[%d], %s[%d], hm_uv%s)", uniforms_sampler_name(property, arena), placement,
        OPTION_U, placement, OPTION_V,
        property->type == PROPERTY_TEXTURE_ARRAY ? arena_format(arena, ", %s[%d].x", options, OPTION_LAYER)
        : variant->features & FEATURE_ARRAYS     ? ", hm_layer"
                                                 : "");
    const char *arguments =
        arena_format(arena, "%s, %s[%d], %s[%d]", texel, options, OPTION_V, options, OPTION_CHANNEL);
    const char *factor = property_is_texture(property) ? arena_format(arena, "%s[%d]", options, OPTION_FACTOR)
                                                       : uniforms_value_name(property, arena);
    if (property->flags & PROPERTY_IS_NORMAL)
        return arena_format(arena, "hm_as_normal(%s)", arguments);
    if (property->flags & PROPERTY_IS_OCCLUSION)
        return arena_format(arena, "1.0 + %s * (hm_as_number(%s) - 1.0)", factor, arguments);
    if (property->type == PROPERTY_FLOAT)
        return arena_format(arena, "%s * hm_as_number(%s)", factor, arguments);
    return arena_format(arena, "%s * %s(hm_as_color(%s))", factor,
                        property_is_texture(property) ? "" : property_type_of(property->type)->glsl,
                        arguments);
}

static void declare_accessor(const variant *variant, const property *property, arena *arena, source *out) {
    const char *name = property_bare_name(property), *type = property_type_of(property->type)->glsl;
    place origin = property->place;
    if (property->option_rows && variant_samples(variant, property)) {
        if (property_is_texture(property))
            type = property->flags & PROPERTY_IS_NORMAL ? "vec3" : "vec4";
        source_add(out, origin, "%s get_%s(vec2 hm_uv) { return %s; }", type, name,
                   sampling_expression(variant, property, arena));
        source_add(out, origin, "%s get_%s() { return get_%s(hm_uv_set(%s[%d])); }", type, name, name,
                   uniforms_options_name(variant_texel_owner(variant, property), arena), OPTION_U);
    } else if (!property_is_texture(property)) {
        const char *value = uniforms_value_name(property, arena);
        source_add(out, origin, "%s get_%s() { return %s; }", type, name, value);
        if (property->flags & PROPERTY_IS_MAP)
            source_add(out, origin, "%s get_%s(vec2 hm_uv) { return %s; }", type, name, value);
    }
}

void uniforms_declare(const variant *variant, source *out) {
    const shader *shader = variant->shader;
    arena arena = {.host = out->text.host};
    if (variant->features & FEATURE_BATCHED)
        batch_declare(variant, &arena, out);
    else
        declare_block(shader, &arena, out);
    const char *map_type = variant->features & FEATURE_ARRAYS ? "sampler2DArray" : "sampler2D";
    int slot = 0;
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *property = &shader->properties.items[i];
        const struct property *owner = variant_sampler_owner(variant, property);
        if (owner != property)
            source_add(out, property->place, "#define %s %s", uniforms_sampler_name(property, &arena),
                       uniforms_sampler_name(owner, &arena));
        else if (variant_samples(variant, property))
            source_add(out, property->place, "HM_TEXTURE(%d, %d) uniform %s %s;", SET_MATERIAL, ++slot,
                       property_is_texture(property) ? property_type_of(property->type)->glsl : map_type,
                       uniforms_sampler_name(property, &arena));
        declare_accessor(variant, property, &arena, out);
    }
    for (size_t i = 0; i < COVERAGE_SOURCE_COUNT; i++)
        if (variant->features & COVERAGE_SOURCES[i].feature)
            source_add(out, GENERATED, "HM_TEXTURE(%d, %d) uniform sampler2D %s;", SET_MATERIAL, ++slot,
                       COVERAGE_SOURCES[i].sampler);
    out->text.failed |= arena.failed;
    arena_free(&arena);
}
