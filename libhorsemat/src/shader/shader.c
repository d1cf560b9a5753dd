#include "shader/shader.h"

#include "core/files.h"
#include "core/names.h"
#include "core/path.h"
#include "shader/builtin.h"
#include "shader/generate.h"
#include "shader/layout.h"
#include "shader/lexer.h"
#include "shader/parser.h"

#include <string.h>

static void finalize(void *self) {
    shader *shader = self;
    for (size_t i = 0; i < CODE_BLOCK_COUNT; i++)
        source_free(&shader->code[i]);
    source_free(&shader->extensions);
    host_free(shader->base.host, shader->properties.items);
    host_free(shader->base.host, shader->dependencies.items);
    arena_free(&shader->arena);
}

/* Sets the shader's name and paths. Returns its text if it is built in, and otherwise NULL. */
static const char *set_names(shader *shader, const char *path) {
    arena *arena = &shader->arena;
    shader->is_builtin = builtin_is_shader(path);
    if (shader->is_builtin) {
        shader->name = shader->reference = arena_string(arena, path);
        shader->path = arena_format(arena, BUILTIN_FOLDER "/%s" SHADER_SUFFIX, path);
        return arena->failed ? "" : builtin_find(shader->path)->text;
    }
    const char *name = path_name(path);
    size_t suffix = path_has_suffix(name, SHADER_SUFFIX) ? strlen(SHADER_SUFFIX) : 0;
    shader->name = arena_copy(arena, name, strlen(name) - suffix);
    shader->path = arena_string(arena, path);
    shader->reference = files_stable_path(arena, path);
    return NULL;
}

/* Hashes the contents and the absolute paths, so that the way a path was written does not matter. */
static uint64_t compute_identity(shader *shader) {
    uint64_t identity = hash_string(shader->hash, shader->reference);
    for (size_t i = 0; i < shader->dependencies.count; i++) {
        const dependency *file = &shader->dependencies.items[i];
        if (file->includer && file->stamp)
            identity = hash_string(identity, files_stable_path(&shader->arena, file->path));
    }
    return identity;
}

/* Returns whether GLSL may use something that only a rasterised fragment has, such as gl_FragCoord. */
static bool uses_rasterizer(const char *glsl) {
    return strstr(glsl, "gl_") || strstr(glsl, "interpolateAt") || lexer_mentions(glsl, "discard");
}

static void build(shader *shader, const char *path, const char *given, include_paths paths, report *report) {
    const char *builtin = set_names(shader, path);
    if (!builtin && !given) {
        dependency self = {shader->path, NULL, files_stat(shader->base.host, path).stamp};
        shader->arena.failed |= !ARRAY_PUSH(shader->base.host, shader->dependencies, self);
    }
    buffer text = {.host = shader->base.host};
    if (text_file_read(shader->path, given ? given : builtin, report, &text, NULL) &&
        parser_run(shader, arena_string(&shader->arena, text.data), paths, report))
        layout_assign(shader, report);
    shader->hash = hash_bytes(0, buffer_text(&text), text.size);
    buffer_free(&text);
    for (size_t i = 0; i < CODE_BLOCK_COUNT; i++) {
        shader->hash = hash_string(shader->hash, shader->code[i].text.data);
        report->arena.failed |= shader->code[i].text.failed;
        shader->reads_object |= lexer_mentions(buffer_text(&shader->code[i].text), "hm_world_from_object") ||
                                lexer_mentions(buffer_text(&shader->code[i].text), "hm_normal_matrix");
        shader->needs_rasterizer |= uses_rasterizer(buffer_text(&shader->code[i].text));
        shader->moves_vertices |=
            i >= CODE_DISPLACE && i != code_of_stage(HM_STAGE_FRAGMENT) && shader_has(shader, (code_block)i);
        if (i == CODE_SURFACE || (i == CODE_COMMON && shader_has(shader, CODE_SURFACE)))
            shader->layers |= layers_written_by(buffer_text(&shader->code[i].text));
    }
    shader->hash = hash_number(hash_string(shader->hash, shader->extensions.text.data), shader->glsl_version);
    shader->identity = compute_identity(shader);
    report->arena.failed |= shader->arena.failed || shader->extensions.text.failed;
}

/* Reports a default variant that is too complex. The others are checked when they are generated. */
static void check_default_variant(const shader *shader, report *report) {
    variant plain = {.shader = shader, .blend_mode = shader->states.blend_mode};
    program_source program;
    report->arena.failed |=
        generate_program(&plain, (dialect){0}, report, &program) == HM_ERROR_OUT_OF_MEMORY;
    generate_free(&program);
}

shader *shader_load(const host *host, const char *path, const char *text, include_paths paths,
                    report *report) {
    shader *shader = object_create(host, sizeof *shader, finalize);
    if (!shader) {
        report->arena.failed = true;
        return NULL;
    }
    shader->arena.host = host;
    for (size_t i = 0; i < CODE_BLOCK_COUNT; i++)
        source_init(&shader->code[i], host);
    source_init(&shader->extensions, host);
    size_t errors = report->errors;
    build(shader, path, text, paths, report);
    if (report->errors == errors && !report->arena.failed && !shader->is_builtin)
        check_default_variant(shader, report);
    if (report->errors == errors && !report->arena.failed)
        return shader;
    object_release(shader);
    return NULL;
}

bool shader_is_current(const shader *shader) {
    for (size_t i = 0; i < shader->dependencies.count; i++)
        if (files_stat(shader->base.host, shader->dependencies.items[i].path).stamp !=
            shader->dependencies.items[i].stamp)
            return false;
    return true;
}

bool shader_is_builtin_named(const shader *shader, const char *name) {
    return shader->is_builtin && strcmp(shader->name, name) == 0;
}

const property *shader_find_property(const shader *shader, const char *name) {
    for (size_t i = 0; i < shader->properties.count; i++)
        if (strcmp(shader->properties.items[i].name, name) == 0)
            return &shader->properties.items[i];
    return NULL;
}

const char *shader_guess_property(const shader *shader, const char *name) {
    /* Maps the names that other programs use to our parameters. */
    static const char *const SYNONYMS[][2] = {
        {"base_color", "albedo"},    {"diffuse", "albedo"},      {"color", "albedo"},
        {"albedo_map", "albedo"},    {"metalness", "metallic"},  {"occlusion", "ao"},
        {"ambient_occlusion", "ao"}, {"emission", "emissive"},   {"alpha", "opacity"},
        {"normal_map", "normal"},    {"displacement", "height"},
    };
    names_guess guess = {.written = name};
    const char *best = NULL;
    for (size_t i = 0; i < shader->properties.count; i++)
        if (names_guess_offer(&guess, shader->properties.items[i].name))
            best = guess.best;
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (shader_find_property(shader, SYNONYMS[i][1]) && names_guess_offer(&guess, SYNONYMS[i][0]))
            best = SYNONYMS[i][1];
    return best;
}

keyword_set shader_remap_keywords(const shader *from, keyword_set keywords, const shader *to) {
    keyword_set kept = 0;
    for (int i = 0; i < SHADER_MAX_KEYWORDS; i++) {
        int index = keywords >> i & 1 ? names_find(to->keywords, from->keywords[i]) : -1;
        kept |= index >= 0 ? (keyword_set)1 << index : 0;
    }
    return kept;
}
