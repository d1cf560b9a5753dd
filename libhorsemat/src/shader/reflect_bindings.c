#include "shader/reflect_bindings.h"

#include "core/json_write.h"
#include "shader/interface.h"
#include "shader/root_signature.h"
#include "shader/uniforms.h"

enum { CONSTANT_BUFFER_ALIGNMENT = 256 };

typedef struct set_shape {
    uint32_t block_size, texture_count;
} set_shape;

static void write_block(bind_set set, uint32_t size, buffer *json) {
    json_open(json, NULL, '{');
    json_put_string(json, "name", interface_block_name(set));
    json_put_integer(json, "size", size);
    json_put_integer(json, "set", set);
    json_put_integer(json, "binding", 0);
    json_put_integer(json, "slot", set);
    if (set != SET_MATERIAL) {
        json_open(json, "members", '[');
        for (const block_member *member = interface_members(set); member->name; member++) {
            json_open(json, NULL, '{');
            json_put_string(json, "name", member->name);
            json_put_string(json, "type", member->type);
            json_put_integer(json, "offset", (int64_t)member->offset);
            json_put_integer(json, "size", (int64_t)member->size);
            json_close(json, '}');
        }
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_texture(const char *name, const property *property, bind_set set, uint32_t index,
                          buffer *json) {
    json_open(json, NULL, '{');
    json_put_string(json, "name", name);
    json_put_string(json, "parameter", property ? property->name : NULL);
    json_put_string(json, "type",
                    property && property_is_texture(property) ? property_type_of(property->type)->glsl
                                                              : "sampler2D");
    json_put_integer(json, "set", set);
    json_put_integer(json, "binding", 1 + index);
    json_put_integer(json, "slot", interface_first_unit(set) + index);
    json_close(json, '}');
}

/* Writes the "textures" array, and returns how many of them are the material's. */
static uint32_t write_textures(const variant *variant, arena *arena, buffer *json) {
    json_open(json, "textures", '[');
    for (frame_texture texture = 0; (int)texture < FRAME_EXPORTED_COUNT; texture++)
        write_texture(interface_frame_texture_name(texture), NULL, SET_FRAME, texture, json);
    uint32_t count = 0;
    for (size_t i = 0; i < variant->shader->properties.count; i++) {
        const property *property = &variant->shader->properties.items[i];
        if (variant_samples(variant, property))
            write_texture(uniforms_sampler_name(property, arena), property, SET_MATERIAL, count++, json);
    }
    json_close(json, ']');
    return count;
}

static void write_vulkan(const set_shape sets[SET_COUNT], buffer *json) {
    json_open(json, "vulkan", '{');
    json_open(json, "descriptor_set_layouts", '[');
    for (bind_set set = 0; set < SET_COUNT; set++) {
        json_open(json, NULL, '{');
        json_put_integer(json, "set", set);
        json_open(json, "bindings", '[');
        for (uint32_t binding = sets[set].block_size ? 0 : 1; binding <= sets[set].texture_count; binding++) {
            json_open(json, NULL, '{');
            json_put_integer(json, "binding", binding);
            json_put_string(json, "descriptor_type",
                            binding ? "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER"
                                    : "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER");
            json_put_integer(json, "descriptor_count", 1);
            json_put_string(json, "stage_flags", "VK_SHADER_STAGE_ALL_GRAPHICS");
            json_close(json, '}');
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_root_parameter(const char *type, const char *first, uint32_t space, const char *key,
                                 uint32_t amount, buffer *json) {
    json_open(json, NULL, '{');
    json_put_string(json, "type", type);
    json_put_string(json, "register", first);
    json_put_integer(json, "space", space);
    json_put_integer(json, key, amount);
    json_close(json, '}');
}

static void write_d3d12(const set_shape sets[SET_COUNT], arena *arena, buffer *json) {
    root_signature root = {0};
    for (bind_set set = 0; set < SET_COUNT; set++)
        root_signature_add_set(&root, set, sets[set].block_size, sets[set].texture_count);
    const char *signature = "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)";
    json_open(json, "d3d12", '{');
    json_open(json, "root_parameters", '[');
    for (const root_parameter *each = root.parameters; each != root.parameters + root.count; each++) {
        if (each->kind == ROOT_BLOCK) {
            const uint32_t size = sets[each->set].block_size;
            write_root_parameter("CBV", "b0", each->set, "size", size + -size % CONSTANT_BUFFER_ALIGNMENT,
                                 json);
            signature = arena_format(arena, "%s, CBV(b0, space=%d)", signature, each->set);
            continue;
        }
        const bool is_samplers = each->kind == ROOT_SAMPLERS;
        const char *type = is_samplers ? "Sampler" : "SRV", *first = is_samplers ? "s1" : "t1";
        write_root_parameter(type, first, each->set, "count", each->count, json);
        signature = arena_format(arena, "%s, DescriptorTable(%s(%s, numDescriptors=%u, space=%d))", signature,
                                 type, first, each->count, each->set);
    }
    json_close(json, ']');
    json_put_string(json, "root_signature", signature);
    json_close(json, '}');
}

void reflect_write_bindings(const variant *variant, buffer *json) {
    arena arena = {.host = json->host};
    set_shape sets[SET_COUNT] = {[SET_FRAME] = {sizeof(frame_block), FRAME_EXPORTED_COUNT},
                                 [SET_MATERIAL] = {variant->shader->block_size, 0},
                                 [SET_OBJECT] = {sizeof(object_block), 0}};
    json_open(json, "blocks", '[');
    for (bind_set set = 0; set < SET_COUNT; set++)
        if (sets[set].block_size)
            write_block(set, sets[set].block_size, json);
    json_close(json, ']');
    sets[SET_MATERIAL].texture_count = write_textures(variant, &arena, json);
    write_vulkan(sets, json);
    write_d3d12(sets, &arena, json);
    json->failed |= arena.failed;
    arena_free(&arena);
}
