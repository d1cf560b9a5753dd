/* Defines a shader's parameter. Its uniform, its schema and the checks on its values all derive from this. */
#pragma once

#include "core/report.h"

enum { VEC4_SIZE = 16 };

typedef enum property_type {
    PROPERTY_FLOAT,
    PROPERTY_INT,
    PROPERTY_BOOL,
    PROPERTY_VECTOR2,
    PROPERTY_VECTOR3,
    PROPERTY_VECTOR4,
    PROPERTY_COLOR,
    PROPERTY_MATRIX,
    PROPERTY_TEXTURE_2D,
    PROPERTY_TEXTURE_ARRAY,
    PROPERTY_TEXTURE_CUBE,
    PROPERTY_TYPE_COUNT
} property_type;

typedef struct property_type_info {
    const char *name, *glsl;
    uint32_t words;     /* the size in 4-byte words; 0 for a texture */
    uint32_t alignment; /* the std140 alignment, in bytes */
} property_type_info;

const property_type_info *property_type_of(property_type type);

/* Lists the default textures, which a property uses when the material binds none. */
typedef enum fallback_texture {
    FALLBACK_WHITE,
    FALLBACK_BLACK,
    FALLBACK_GREY,
    FALLBACK_NORMAL
} fallback_texture;

const char *const *property_fallback_names(void);

enum {
    PROPERTY_IS_MAP = 1 << 0,       /* takes a constant or a texture; a texture gets a keyword */
    PROPERTY_IS_NORMAL = 1 << 1,    /* its texture is a tangent-space normal map */
    PROPERTY_IS_OCCLUSION = 1 << 2, /* its factor blends the texture toward 1 instead of scaling it */
    PROPERTY_IS_SRGB = 1 << 3,      /* its texture is colour */
    PROPERTY_IS_LINEAR = 1 << 4,    /* its texture is data */
    PROPERTY_IS_HDR = 1 << 5,       /* a colour that may be brighter than 1 */
};

/* Holds the contents of a uniform. An Int or a Bool is `integer`. */
typedef union property_value {
    float floats[16];
    int32_t integer;
} property_value;

/* Lists the rows of vec4 that carry a texture's options to its accessor; see Library/Maps.glsl. A [Map] has
   the first three, and keeps its factor where its constant would be. */
enum { OPTION_U, OPTION_V, OPTION_CHANNEL, OPTION_FACTOR, OPTION_LAYER, OPTION_ROWS_MAX };

typedef struct property {
    const char *name;
    const char *label, *group, *help; /* may be NULL */
    place place;
    property_type type;
    uint32_t flags;
    float minimum, maximum; /* infinite where there is no bound */
    property_value default_value;
    fallback_texture fallback;
    const char *switch_name; /* the keyword of a [Switch], or NULL */
    int switch_keyword;
    int keyword; /* for a [Map], the index of its USE_<NAME>_MAP keyword */

    uint32_t offset; /* its offset in the uniform block, unless it is a texture */
    uint32_t options_offset, option_rows;
} property;

static inline bool property_is_texture(const property *property) {
    return property->type >= PROPERTY_TEXTURE_2D;
}

static inline bool property_is_integer(const property *property) {
    return property->type == PROPERTY_INT || property->type == PROPERTY_BOOL;
}

static inline bool property_takes_texture(const property *property) {
    return property_is_texture(property) || property->flags & PROPERTY_IS_MAP;
}

/* Returns the name without its leading underscores, as in keywords and accessors. */
const char *property_bare_name(const property *property);

/* Returns whether its texture is colour, unless the material says otherwise. */
bool property_is_srgb(const property *property);

/* Returns the index of the first number of `value` that is out of range or not finite, or -1. */
int property_find_out_of_range(const property *property, const property_value *value);

/* Describes a property's range for a message, such as "from 0 to 1" or "at least 0". */
const char *property_describe_range(const property *property, arena *arena);

/* Reads "#rrggbb" or "#rrggbbaa" as linear RGBA. */
bool property_parse_hex_color(const char *text, float rgba[4]);

void property_write_value(const property *property, const property_value *value, const char *key,
                          buffer *json);
