#include "shader/variant.h"

#include "shader/uniforms.h"

static const char *const VIEW_NAMES[VIEW_COUNT] = {"SHADED", "ALBEDO",   "NORMAL", "ROUGHNESS", "METALLIC",
                                                   "AO",     "EMISSIVE", "UV",     "TANGENT",   "OPACITY"};

static const char *const BLEND_NAMES[] = {"OPAQUE", "MASK", "ALPHA", "PREMULTIPLIED", "ADDITIVE", "MULTIPLY"};

/* The blocks of statements, and the functions that they become. Library/SurfaceMain.glsl calls them. */
static const struct {
    code_block block;
    const char *macro, *signature;
} HOOKS[] = {
    {CODE_SURFACE, "HM_HAS_SURFACE", "void hm_surface(inout Surface surface)"},
    {CODE_LIGHT, "HM_HAS_LIGHT",
     "void hm_light(Surface surface, vec3 normal, vec3 lightDir, vec3 lightColor, inout vec3 reflected)"},
    {CODE_AMBIENT, "HM_HAS_AMBIENT",
     "void hm_ambient(Surface surface, vec3 normal, vec3 irradiance, inout vec3 reflected)"},
};

uint64_t variant_key(const variant *variant) {
    const uint64_t parts[] = {variant->shader->hash, variant->keywords, variant->blend_mode, variant->view};
    return hash_bytes(0, parts, sizeof parts);
}

bool variant_samples(const variant *variant, const property *property) {
    return property_is_texture(property) ||
           (property->flags & PROPERTY_IS_MAP && variant->keywords >> property->keyword & 1);
}

void variant_begin_stage(stage stage, source *out) {
    source_add(out, GENERATED, "#version 330 core");
    source_add(out, GENERATED, "#define HM_%s 1", stage == STAGE_VERTEX ? "VERTEX" : "FRAGMENT");
    include_builtin("Library/Bindings.glsl", out);
}

static void add_defines(const variant *variant, stage stage, source *out) {
    const shader *shader = variant->shader;
    variant_begin_stage(stage, out);
    source_add(out, GENERATED, "#define HM_MAX_LIGHTS %d", HM_MAX_LIGHTS);
    if (stage == STAGE_VERTEX)
        return;
    source_add(out, GENERATED, "#define HM_BLEND_%s 1", BLEND_NAMES[variant->blend_mode]);
    source_add(out, GENERATED, "#define HM_VIEW_%s 1", VIEW_NAMES[variant->view]);
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++)
        if (shader_has(shader, HOOKS[i].block))
            source_add(out, GENERATED, "#define %s 1", HOOKS[i].macro);
}

static void add_keywords(const variant *variant, source *out) {
    for (size_t i = 0; variant->shader->keywords[i]; i++)
        if (variant->keywords >> i & 1)
            source_add(out, GENERATED, "#define %s 1", variant->shader->keywords[i]);
}

static void add_function(const shader *shader, code_block block, const char *signature, source *out) {
    if (!shader_has(shader, block))
        return;
    source_origin origin = {shader->code_places[block].file, shader->code_places[block].line};
    source_add(out, origin, "%s {", signature);
    source_append(out, &shader->code[block]);
    /* A missing semicolon at the end of the block is noticed only here. */
    origin = shader->code[block].origins.count ? source_origin_of(out, out->origins.count) : origin;
    source_add(out, origin, "}");
}

void variant_generate(const variant *variant, stage stage, source *out) {
    add_defines(variant, stage, out);
    include_builtin("Library/Frame.glsl", out);
    if (stage == STAGE_VERTEX) {
        include_builtin("Library/Vertex.glsl", out);
        return;
    }
    add_keywords(variant, out);
    static const char *const LIBRARY[] = {"Library/Fragment.glsl", "Library/Maps.glsl",
                                          "Library/Surface.glsl", "Library/Environment.glsl",
                                          "Library/Shading.glsl"};
    for (size_t i = 0; i < COUNT_OF(LIBRARY); i++)
        include_builtin(LIBRARY[i], out);
    uniforms_declare(variant, out);
    source_append(out, &variant->shader->code[CODE_COMMON]);
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++)
        add_function(variant->shader, HOOKS[i].block, HOOKS[i].signature, out);
    include_builtin("Library/SurfaceMain.glsl", out);
}
