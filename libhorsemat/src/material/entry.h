/* Reads one entry of a document's "parameters", without knowing the shader. */
#pragma once

#include "core/fields.h"
#include "shader/property.h"

enum { ENTRY_MAX_LAYERS = 256 };

typedef enum value_type {
    VALUE_TEXTURE,
    VALUE_SCALAR,
    VALUE_COLOR,
    VALUE_VEC3,
    VALUE_VEC4,
    VALUE_VEC2,
    VALUE_INT,
    VALUE_BOOL,
    VALUE_MAT4,
    VALUE_TYPE_COUNT
} value_type;

/* Describes a UV transform, as in KHR_texture_transform. */
typedef struct uv_transform {
    field_set given;
    float offset[2], rotation, scale[2];
} uv_transform;

/* Lists the rows of ENTRY_FIELDS. */
enum {
    ENTRY_TYPE,
    ENTRY_VALUE,
    ENTRY_FACTOR,
    ENTRY_CHANNEL,
    ENTRY_INVERT,
    ENTRY_CONVENTION,
    ENTRY_UV_SET,
    ENTRY_TRANSFORM,
    ENTRY_LAYER,
    ENTRY_SRGB,
    ENTRY_WRAP,
    ENTRY_FILTER,
    ENTRY_ANISOTROPY,
    ENTRY_ROW_COUNT
};

typedef struct entry {
    field_set given;
    value_type type;
    const cJSON *value, *factor; /* valid only until the document is freed */
    int32_t channel;             /* 0 to 3 */
    hm_normal_convention convention;
    int32_t uv_set, layer, anisotropy;
    uv_transform transform;
    hm_wrap wrap[2];
    hm_filter filter;
    bool invert, srgb;

    /* The constant's value or, for a texture, its factor. `count` is how many numbers the document gave. */
    property_value numbers;
    uint32_t count;
} entry;

/* Returns whether two textures have the same UV set and the same transform. */
bool entry_has_same_uvs(const entry *a, const entry *b);

extern const field ENTRY_FIELDS[];

/* Returns an entry of this type with every option at its default. */
entry entry_default(value_type type);

/* Reads and checks one entry. Returns false if its errors prevent checking it against a property. */
bool entry_read(entry *entry, const json *json, const cJSON *node);

const char *entry_type_name(value_type type);

/* Returns the JSON Schema of "value" for this type. */
const char *entry_value_schema(value_type type);

/* These give the value types that a property accepts: as a bit mask, or as a list of names that ends with
   NULL. */
uint32_t entry_types_for(const property *property);
void entry_type_names_for(const property *property, const char *names[VALUE_TYPE_COUNT + 1]);

/* Returns the type that a constant of this property is written as. */
value_type entry_constant_type(const property *property);
