#include "shader/layers.h"

#include "shader/lexer.h"

#include <string.h>

const struct layer_names LAYERS[LAYER_COUNT] = {
    {"USE_CLEARCOAT", "clearcoat"},
    {"USE_SHEEN", "sheen_color"},
    {"USE_TRANSMISSION", "transmission"},
    {"USE_ANISOTROPY", "anisotropy"},
    {"USE_IRIDESCENCE", "iridescence"},
    {"USE_SUBSURFACE", "subsurface"},
    {"USE_HEIGHT", "height"},
    {"USE_DETAIL", "detail_albedo detail_normal detail_roughness"},
    {"USE_DISPERSION", "dispersion"},
    {"USE_DIFFUSE_TRANSMISSION", "diffuse_transmission"},
};

uint32_t layers_written_by(const char *glsl) {
    uint32_t found = 0;
    text_cursor cursor = text_cursor_start(glsl);
    for (token each, previous = {0}; (each = lexer_next(&cursor)).kind != TOKEN_END; previous = each) {
        char field[32] = "";
        if (!token_is(previous, ".") || each.kind != TOKEN_WORD || each.length >= sizeof field)
            continue;
        memcpy(field, each.start.at, each.length);
        for (int layer = 0; layer < LAYER_COUNT; layer++)
            if (lexer_mentions(LAYERS[layer].fields, field))
                found |= 1U << layer;
    }
    return found;
}
