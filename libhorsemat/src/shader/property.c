#include "shader/property.h"

#include "core/json_write.h"
#include "core/srgb.h"

#include <stdlib.h>
#include <string.h>

const property_type_info *property_type_of(property_type type) {
    static const property_type_info TYPES[PROPERTY_TYPE_COUNT] = {
        [PROPERTY_FLOAT] = {"Float", "float", 1, 4},
        [PROPERTY_INT] = {"Int", "int", 1, 4},
        [PROPERTY_BOOL] = {"Bool", "bool", 1, 4},
        [PROPERTY_VECTOR2] = {"Vector2", "vec2", 2, 8},
        [PROPERTY_VECTOR3] = {"Vector3", "vec3", 3, 16},
        [PROPERTY_VECTOR4] = {"Vector4", "vec4", 4, 16},
        [PROPERTY_COLOR] = {"Color", "vec4", 4, 16},
        [PROPERTY_MATRIX] = {"Matrix", "mat4", 16, 16},
        [PROPERTY_TEXTURE_2D] = {"Texture2D", "sampler2D", 0, 0},
        [PROPERTY_TEXTURE_ARRAY] = {"Texture2DArray", "sampler2DArray", 0, 0},
        [PROPERTY_TEXTURE_CUBE] = {"TextureCube", "samplerCube", 0, 0},
    };
    return &TYPES[type];
}

const char *const *property_fallback_names(void) {
    static const char *const NAMES[] = {"white", "black", "grey", "normal", NULL};
    return NAMES;
}

const char *property_bare_name(const property *property) {
    return property->name + strspn(property->name, "_");
}

bool property_is_srgb(const property *property) {
    if (property->flags & (PROPERTY_IS_LINEAR | PROPERTY_IS_NORMAL | PROPERTY_IS_OCCLUSION))
        return false;
    return property->flags & PROPERTY_IS_SRGB || property->type == PROPERTY_COLOR ||
           property_is_texture(property);
}

int property_find_out_of_range(const property *property, const property_value *value) {
    for (int i = 0; i < (int)property_type_of(property->type)->words; i++) {
        float number = property_is_integer(property) ? (float)value->integer : value->floats[i];
        if (!isfinite(number) || number < property->minimum || number > property->maximum)
            return i;
    }
    return -1;
}

const char *property_describe_range(const property *property, arena *arena) {
    if (isinf(property->maximum))
        return isinf(property->minimum) ? "finite"
                                        : arena_format(arena, "at least %g", (double)property->minimum);
    if (isinf(property->minimum))
        return arena_format(arena, "at most %g", (double)property->maximum);
    return arena_format(arena, "from %g to %g", (double)property->minimum, (double)property->maximum);
}

bool property_parse_hex_color(const char *text, float rgba[4]) {
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 6 && digits != 8) || text[1 + digits])
        return false;
    unsigned long code = strtoul(text + 1, NULL, 16);
    if (digits == 6)
        code = code << 8 | 0xFF;
    for (int c = 0; c < 4; c++) {
        float stored = (float)(code >> (24 - 8 * c) & 0xFF) / 255;
        rgba[c] = c < 3 ? MIN(srgb_to_linear(stored), 1) : stored;
    }
    return true;
}

void property_write_value(const property *property, const property_value *value, const char *key,
                          buffer *json) {
    if (property->type == PROPERTY_BOOL)
        json_put_bool(json, key, value->integer);
    else if (property->type == PROPERTY_INT)
        json_put_integer(json, key, value->integer);
    else if (property->type == PROPERTY_FLOAT)
        json_put_float(json, key, value->floats[0]);
    else if (property->type == PROPERTY_COLOR && value->floats[3] == 1)
        json_put_floats(json, key, value->floats, 3);
    else
        json_put_floats(json, key, value->floats, property_type_of(property->type)->words);
}
