#include "asset/load.h"

#include "asset/load_record.h"
#include "core/files.h"
#include "core/names.h"
#include "core/path.h"
#include "material/match.h"
#include "shader/builtin.h"

#include <string.h>

/* One link in the chain from the file that is being read down to the material that was asked for. */
typedef struct chain_link {
    const char *path;
    uint64_t identity;
    const struct chain_link *child;
    int generation;
} chain_link;

static void report_unknown_shader(loader *loader, const char *name, place place) {
    report_add(&loader->report, DIAGNOSTIC_UNKNOWN_SHADER, place,
               "\"%s\" is not a built-in shader, or the path of a " SHADER_SUFFIX " file", name);
    const char *file = arena_format(&loader->arena, "%s" SHADER_SUFFIX, name);
    const char *beside = path_join(&loader->arena, path_folder(&loader->arena, place.file), path_name(file));
    if (files_stat(loader->assets->host, beside).kind == OS_FILE)
        report_hint(&loader->report, "did you mean \"%s\"?", file);
    else if (path_has_suffix(name, MATERIAL_SUFFIX))
        report_hint(&loader->report, "it is a material; `horsemat compile` takes those after --materials");
    else
        report_suggest(&loader->report, name, builtin_shader_names());
}

shader *load_shader(loader *loader, const char *path, const char *text) {
    if (text)
        return shader_load(loader->assets->host, path, text, loader->include_paths, &loader->report);
    if (builtin_is_shader(path) || path_has_suffix(path, SHADER_SUFFIX))
        return assets_shader(loader->assets, path, loader->include_paths, &loader->report);
    report_unknown_shader(loader, path, (place){.file = path});
    return NULL;
}

static shader *load_named_shader(loader *loader, const document *document) {
    const char *name = document->shader->valuestring;
    if (path_has_suffix(name, SHADER_SUFFIX)) {
        name = loader_resolve(loader, &document->json, document->shader, DIAGNOSTIC_MISSING_SHADER, "shader");
    } else if (!builtin_is_shader(name)) {
        report_unknown_shader(loader, name, json_place(&document->json, document->shader));
        /* The closest built-in shader is used to check the rest of the document. */
        name = names_nearest(builtin_shader_names(), name);
    }
    return name ? load_shader(loader, name, NULL) : NULL;
}

/* Appends the texture that `node` names to the setting. A missing file is reported, and is still appended so
   that a placeholder can be drawn. */
static void add_layer(loader *loader, const json *json, const cJSON *node, setting *setting) {
    const host *host = loader->assets->host;
    texture *texture = object_retain(assets_named_texture(loader->assets, node->valuestring));
    if (!texture) {
        diagnostic_code missing =
            loader->uses_placeholder ? DIAGNOSTIC_TEXTURE_STAND_IN : DIAGNOSTIC_MISSING_TEXTURE;
        const char *path = loader_resolve(loader, json, node, missing, "texture");
        if (!path)
            path = path_join(&loader->arena, path_folder(&loader->arena, json->file),
                             path_from_user(&loader->arena, node->valuestring));
        if ((texture = texture_from_file(host, path, NULL)))
            texture->uses_placeholder = loader->uses_placeholder;
    }
    loader->arena.failed |= !setting_add_layer(host, setting, texture);
}

/* Adds the document's parameters to `settings`. If `settings` has no shader, it only checks them. */
static void add_parameters(loader *loader, const document *document, settings *settings) {
    if (settings->shader) { /* reserve the exact size, since a library holds thousands of these lists */
        size_t count =
            MIN((size_t)cJSON_GetArraySize(document->parameters), settings->shader->properties.count);
        loader->arena.failed |= !ARRAY_RESERVE(loader->assets->host, settings->list, count);
    }
    for (const cJSON *node = document->parameters ? document->parameters->child : NULL; node;
         node = node->next) {
        setting setting;
        if (!match_parameter(&document->json, node, settings->shader, &setting))
            continue;
        const cJSON *paths = setting.entry.type == VALUE_TEXTURE ? setting.entry.value : NULL;
        if (paths && !paths->child)
            add_layer(loader, &document->json, paths, &setting);
        for (const cJSON *path = paths ? paths->child : NULL; path; path = path->next)
            add_layer(loader, &document->json, path, &setting);
        setting.entry.value = setting.entry.factor = NULL;
        loader->arena.failed |= !settings_put(settings, &setting);
    }
}

static const char *describe_cycle(arena *arena, const chain_link *material, uint64_t first) {
    if (material->identity == first)
        return path_name(material->path);
    return arena_format(arena, "%s -> %s", describe_cycle(arena, material->child, first),
                        path_name(material->path));
}

static void apply_file(loader *loader, chain_link *material, const char *text, definition *definition);

static void apply_parent(loader *loader, const document *document, const chain_link *material,
                         definition *definition) {
    const json *json = &document->json;
    const char *path = loader_resolve(loader, json, document->parent, DIAGNOSTIC_MISSING_PARENT, "parent");
    if (!path) {
        if (!path_has_suffix(document->parent->valuestring, ".json"))
            report_hint(&loader->report, "a parent is a path, such as \"%s" MATERIAL_SUFFIX "\"",
                        document->parent->valuestring);
        return;
    }
    chain_link parent = {path, files_stat(loader->assets->host, path).identity, material,
                         material->generation + 1};
    for (const chain_link *each = material; each; each = each->child) {
        if (each->identity == parent.identity) {
            report_add(&loader->report, DIAGNOSTIC_PARENT_CYCLE, json_place(json, document->parent),
                       "the parents form a cycle: %s -> %s",
                       describe_cycle(&loader->arena, material, parent.identity), path_name(path));
            return;
        }
    }
    loader->arena.failed |= !definition_add_ancestor(definition, files_stable_path(&loader->arena, path));
    if (parent.generation > LOAD_MAX_ANCESTORS)
        report_add(&loader->report, DIAGNOSTIC_LIMIT, json_place(json, document->parent),
                   "a material may have at most %d ancestors", LOAD_MAX_ANCESTORS);
    else
        apply_file(loader, &parent, NULL, definition);
}

static void apply_shader(loader *loader, const document *document, definition *definition) {
    const cJSON *root = document->json.root;
    if (document->shader) {
        shader *shader = load_named_shader(loader, document);
        if (shader) {
            definition_set_shader(definition, shader);
        } else {
            settings_free(&definition->settings);
            definition->keywords = 0;
        }
        object_release(shader);
    } else if (!fields_attempted(DOCUMENT_FIELDS, root, "shader") &&
               !fields_attempted(DOCUMENT_FIELDS, root, "parent")) {
        report_add(&loader->report, DIAGNOSTIC_MISSING_KEY, json_place(&document->json, root),
                   "a material needs a \"shader\" or a \"parent\"");
        report_hint(&loader->report, "add \"shader\": \"PBR\"");
    }
}

static void apply_name(loader *loader, const document *document, definition *definition) {
    const char *name = path_name(document->json.file), *dot = strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : strlen(name);
    if (path_has_suffix(name, MATERIAL_SUFFIX))
        length = strlen(name) - strlen(MATERIAL_SUFFIX);
    name = document->name ? document->name->valuestring : arena_copy(&loader->arena, name, length);
    if (document->name) {
        place place = json_place(&document->json, document->name);
        definition->name_line = place.line;
        definition->name_column = place.column;
    }
    definition->name = host_copy_string(definition->base.host, name);
    loader->arena.failed |= !definition->name;
}

/* Applies a file's ancestors to the definition, and then the file itself. */
static void apply_file(loader *loader, chain_link *material, const char *text, definition *definition) {
    document document;
    bool is_read = document_read(&document, material->path, text, &loader->report);
    os_file_info file = text ? files_stat(loader->assets->host, material->path) : document.json.info;
    material->identity = file.identity;
    load_record *record = definition->record;
    if (!text) /* the record already has the absolute path of the material's own file */
        load_record_add(record, &record->documents, material->child ? material->path : record->desc.path,
                        file.stamp);
    if (is_read) {
        if (document.parent)
            apply_parent(loader, &document, material, definition);
        apply_shader(loader, &document, definition);
        add_parameters(loader, &document, &definition->settings);
        if (document.keywords && definition->settings.shader)
            definition->keywords = match_keywords(&document, &definition->settings);
        fields_merge(STATE_FIELDS, &document.states, &definition->states);
        if (!material->child) {
            apply_name(loader, &document, definition);
            match_opacity(&document, definition);
        }
    }
    document_free(&document);
}

static void complete_record(load_record *record, const settings *settings) {
    record->shader = object_retain(settings->shader);
    for (size_t i = 0; i < settings->list.count; i++) {
        for (size_t layer = 0; layer < settings->list.items[i].layers.count; layer++) {
            const texture *texture = settings->list.items[i].layers.items[layer];
            if (texture->path)
                load_record_add(record, &record->textures, texture->path,
                                files_stat(record->base.host, texture->path).stamp);
        }
    }
}

definition *load_material(loader *loader, const char *path, const char *text) {
    const host *host = loader->assets->host;
    definition *definition = definition_create(host);
    load_record *record = definition ? load_record_create(loader, path, text) : NULL;
    if (record) {
        definition->record = record;
        apply_file(loader, &(chain_link){.path = path}, text, definition);
        complete_record(record, &definition->settings);
    }
    loader->arena.failed |= !record || record->arena.failed;
    if (!loader->report.errors && !loader->report.arena.failed && !loader->arena.failed)
        return definition;
    object_release(definition);
    return NULL;
}

void load_overrides(loader *loader, const char *path, const char *text, settings *settings) {
    document document;
    if (document_read(&document, path, text, &loader->report)) {
        for (const cJSON *member = document.json.root->child; member; member = member->next)
            if (strcmp(member->string, "parameters") != 0 && !loader->report.errors)
                report_add(&loader->report, DIAGNOSTIC_UNKNOWN_KEY, json_key_place(&document.json, member),
                           "an instance overrides only \"parameters\"");
        add_parameters(loader, &document, settings);
    }
    document_free(&document);
}
