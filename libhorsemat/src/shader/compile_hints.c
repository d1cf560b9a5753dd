#include "shader/compile_hints.h"

#include "core/names.h"
#include "shader/lexer.h"

#include <string.h>

/* Maps names from HLSL, Unity and old GLSL to ours. */
static const char *const FOREIGN_NAMES[][2] = {
    {"tex2D", "texture"},     {"texture2D", "texture"},
    {"lerp", "mix"},          {"frac", "fract"},
    {"float2", "vec2"},       {"float3", "vec3"},
    {"float4", "vec4"},       {"saturate", "clamp(x, 0.0, 1.0)"},
    {"uv", "v_uv"},           {"_Time", "time"},
    {"emission", "emissive"}, {"smoothness", "1.0 - roughness"},
};

/* Returns the first quoted name in a message. Mesa quotes as `name', glslang as 'name', and NVIDIA as
   "name". */
static const char *quoted_name(arena *arena, const char *message) {
    const char *open = strpbrk(message, "`'\"");
    return open ? arena_copy(arena, open + 1, strcspn(open + 1, "'\"(")) : "";
}

static void suggest_name(report *report, const char *name, const char *glsl) {
    arena *arena = &report->arena;
    const char *accessor = arena_format(arena, "get_%s", name + strspn(name, "_"));
    if (lexer_mentions(glsl, accessor)) {
        report_hint(report, "read this property with %s()", accessor);
        return;
    }
    names_guess guess = {.written = name};
    const char *best = NULL;
    text_cursor cursor = text_cursor_start(glsl);
    for (token each; (each = lexer_next(&cursor)).kind != TOKEN_END;) {
        char word[64] = "";
        if (each.kind == TOKEN_WORD && each.length < sizeof word && !token_is(each, name) &&
            names_guess_offer(&guess, memcpy(word, each.start.at, each.length)))
            guess.best = best = arena_string(arena, word);
    }
    if (best)
        report_hint(report, "did you mean \"%s\"?", best);
}

void compile_hints_add(report *report, const char *message, const char *glsl) {
    const char *name = quoted_name(&report->arena, message);
    for (size_t i = 0; i < COUNT_OF(FOREIGN_NAMES); i++) {
        if (strcmp(name, FOREIGN_NAMES[i][0]) == 0) {
            report_hint(report, "use %s instead", FOREIGN_NAMES[i][1]);
            return;
        }
    }
    if (strstr(message, "unexpected LEFT_BRACE") || strstr(message, "unexpected '{'"))
        report_hint(report, "define functions in the Common block");
    else if (strstr(message, "expecting") && (strstr(message, "SEMICOLON") || strstr(message, "';'")))
        report_hint(report, "the previous statement may be missing a semicolon");
    else if (*name &&
             (strstr(message, "undeclared") || strstr(message, "undefined") || strstr(message, "field")))
        suggest_name(report, name, glsl);
}
