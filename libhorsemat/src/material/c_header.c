#include "material/c_header.h"

#include "core/names.h"
#include "material/pack.h"
#include "shader/lexer.h"
#include "shader/uniforms.h"

#include <string.h>

/* The names that GLSL allows, and C or C++ does not. A member with such a name gets a trailing underscore. */
static const char RESERVED[] =
    "NULL _Alignas _Alignof _Atomic _Bool _Complex _Generic _Imaginary _Noreturn _Pragma _Static_assert "
    "_Thread_local alignas alignof and and_eq assert auto bitand bitor catch char char16_t char32_t "
    "char8_t class co_await co_return co_yield compl concept const_cast consteval constexpr constinit "
    "decltype default delete dynamic_cast errno explicit export far friend int32_t linux long mutable "
    "near new noexcept not not_eq nullptr offsetof operator or or_eq private protected register "
    "reinterpret_cast requires restrict short signed static_assert static_cast switch template "
    "thread_local throw try typeid typename typeof unix virtual wchar_t xor xor_eq ";

typedef struct writer {
    const char *type; /* the struct's name */
    const char *defaults;
    arena arena;
    uint32_t end;
    buffer members, checks, values;
} writer;

static void pad_to(writer *writer, uint32_t offset) {
    if (offset == writer->end)
        return;
    buffer_format(&writer->members, "    float hm_padding_%u[%u];\n", writer->end,
                  (offset - writer->end) / 4);
    buffer_add(&writer->values, "    {0},\n");
    writer->end = offset;
}

static void write_value(writer *writer, uint32_t offset, bool is_integer) {
    property_value value;
    memcpy(&value, writer->defaults + offset, sizeof(float));
    size_t start = writer->values.size;
    if (is_integer) {
        buffer_format(&writer->values, "%d", value.integer);
        return;
    }
    buffer_add_float(&writer->values, value.floats[0] + 0.0f); /* the sum turns -0 into 0 */
    buffer_add(&writer->values, strpbrk(buffer_text(&writer->values) + start, ".e") ? "f" : ".0f");
}

static void write_member(writer *writer, const char *name, uint32_t offset, uint32_t words, bool is_integer) {
    pad_to(writer, offset);
    name = arena_format(&writer->arena, "%s%s", name, lexer_mentions(RESERVED, name) ? "_" : "");
    buffer_format(&writer->members, "    %s %s%s;\n", is_integer ? "int32_t" : "float", name,
                  words > 1 ? arena_format(&writer->arena, "[%u]", words) : "");
    buffer_format(&writer->checks, "static_assert(offsetof(%s, %s) == %u, \"std140\");\n", writer->type, name,
                  offset);
    buffer_add(&writer->values, words > 1 ? "    {" : "    ");
    for (uint32_t i = 0; i < words; i++) {
        buffer_add(&writer->values, i ? ", " : "");
        write_value(writer, offset + 4 * i, is_integer);
    }
    buffer_format(&writer->values, "%s, /* %s */\n", words > 1 ? "}" : "", name);
    writer->end = offset + 4 * words;
}

static void write_members(writer *writer, const shader *shader) {
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *each = &shader->properties.items[i];
        if (!property_is_texture(each))
            write_member(writer, each->name, each->offset, property_type_of(each->type)->words,
                         property_is_integer(each));
    }
    for (size_t i = 0; i < shader->properties.count; i++) {
        const property *each = &shader->properties.items[i];
        if (each->option_rows)
            write_member(writer, uniforms_options_name(each, &writer->arena), each->options_offset,
                         4 * each->option_rows, false);
    }
    pad_to(writer, shader->block_size);
}

/* Converts a file's name, which may contain any characters, to a C identifier. */
static const char *identifier_of(arena *arena, const char *name) {
    char *identifier =
        (char *)arena_format(arena, "%s%s", name[0] >= 'A' && name[0] <= 'z' ? "" : "shader_", name);
    for (char *at = identifier; *at; at++)
        if (!(*at >= '0' && *at <= '9') && names_lower(*at) == names_upper(*at))
            *at = '_';
    return identifier;
}

void c_header_write(const shader *shader, buffer *text) {
    char defaults[SHADER_MAX_BLOCK_SIZE];
    pack_defaults(shader, defaults);
    const buffer empty = {.host = text->host};
    writer writer = {.defaults = defaults,
                     .arena = {.host = text->host},
                     .members = empty,
                     .checks = empty,
                     .values = empty};
    const char *name = identifier_of(&writer.arena, shader->name);
    const char *type = writer.type = arena_format(&writer.arena, "%s_params", name);
    write_members(&writer, shader);

    buffer_format(text, "/* The uniform block of the shader %s. Written by `horsemat compile`. */\n", name);
    buffer_format(text, "#ifndef HM_%s_H\n#define HM_%s_H\n\n", type, type);
    buffer_add(text, "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n\n");
    buffer_format(text, "enum { %s_size = %u };\n\n", type, shader->block_size);
    if (shader->block_size) { /* C has no empty struct */
        buffer_format(text, "typedef struct %s {\n%s} %s;\n\n%s", type, buffer_text(&writer.members), type,
                      buffer_text(&writer.checks));
        buffer_format(text, "static_assert(sizeof(%s) == %s_size, \"std140\");\n\n", type, type);
        buffer_format(text, "static const %s %s_defaults = {\n%s};\n\n", type, name,
                      buffer_text(&writer.values));
    }
    buffer_add(text, "#endif\n");
    text->failed |=
        writer.arena.failed || writer.members.failed || writer.checks.failed || writer.values.failed;
    buffer_free(&writer.members);
    buffer_free(&writer.checks);
    buffer_free(&writer.values);
    arena_free(&writer.arena);
}
