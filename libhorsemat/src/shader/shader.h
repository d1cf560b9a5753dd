/* Defines a parsed .matershader: its parameters and their layout, its keywords and states, and its GLSL with
   the includes expanded. It needs no GPU, and is immutable. */
#pragma once

#include "core/object.h"
#include "shader/include.h"
#include "shader/layers.h"
#include "shader/property.h"
#include "shader/states.h"

#define SHADER_SUFFIX ".matershader"

enum { SHADER_MAX_PROPERTIES = 256, SHADER_MAX_KEYWORDS = 64, SHADER_MAX_BLOCK_SIZE = 16384 };

/* Bit i stands for keywords[i]. */
typedef uint64_t keyword_set;

typedef enum code_block {
    CODE_COMMON,
    CODE_SURFACE,
    CODE_LIGHT,
    CODE_AMBIENT,
    CODE_DISPLACE,
    CODE_FIRST_STAGE, /* followed by one block for each hm_stage */
    CODE_BLOCK_COUNT = CODE_FIRST_STAGE + HM_STAGE_COUNT
} code_block;

static inline code_block code_of_stage(hm_stage stage) {
    return (code_block)(CODE_FIRST_STAGE + (int)stage);
}

typedef struct shader {
    object base;
    arena arena;
    const char *name; /* "PBR", or the file's stem */
    const char *path; /* as it was given */
    /* The value of a material's "shader" key: the built-in name, or the absolute path. */
    const char *reference;
    bool is_builtin;
    bool moves_vertices, reads_object, needs_rasterizer; /* each is true if the text suggests that it might */
    uint64_t hash;     /* a hash of everything that its programs are generated from */
    uint64_t identity; /* the result of hm_shader_hash */

    ARRAY(property) properties;
    uint32_t block_size;
    const char *keywords[SHADER_MAX_KEYWORDS + 1];
    keyword_set map_keywords; /* the keywords that binding a texture turns on */
    uint32_t layers;          /* a bit for each layer that its GLSL writes to */
    states states;

    source code[CODE_BLOCK_COUNT];
    place code_places[CODE_BLOCK_COUNT]; /* the file is NULL for a block that the shader lacks */
    bool defines_main[CODE_BLOCK_COUNT];
    source extensions;     /* the #extension lines, which must come first */
    uint32_t glsl_version; /* the highest #version, and at least 330 */
    dependencies dependencies;
} shader;

/* Reads and parses a shader. `path` is a built-in name or a file; `text`, if not NULL, is that file's
   contents. Returns NULL if the report has gained errors. */
shader *shader_load(const host *host, const char *path, const char *text, include_paths paths,
                    report *report);

/* Returns whether every file that the shader was made from is unchanged. */
bool shader_is_current(const shader *shader);

bool shader_is_builtin_named(const shader *shader, const char *name);

static inline bool shader_has(const shader *shader, code_block block) {
    return shader->code_places[block].file != NULL;
}

static inline bool shader_has_stage(const shader *shader, hm_stage stage) {
    return stage == HM_STAGE_VERTEX || stage == HM_STAGE_FRAGMENT || shader_has(shader, code_of_stage(stage));
}

/* Returns whether a shader only computes a colour from the interpolated attributes, so that it can be drawn
   from a G-buffer. */
static inline bool shader_is_plain_surface(const shader *shader) {
    return shader_has(shader, CODE_SURFACE) && !shader->moves_vertices && !shader->needs_rasterizer;
}

/* Converts a set of keywords from one shader to another, matching them by name. */
keyword_set shader_remap_keywords(const shader *from, keyword_set keywords, const shader *to);

/* Returns a block's name in the shader language, such as "GeometryShader". */
const char *shader_block_name(code_block block);

const property *shader_find_property(const shader *shader, const char *name);

/* Returns the property that `name` was most likely meant to be, or NULL. */
const char *shader_guess_property(const shader *shader, const char *name);
