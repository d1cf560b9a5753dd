#include "shader/preprocess/macros.h"

#include "shader/preprocess/scan.h"

#include <string.h>

static uint64_t key_of(pp_token name) {
    return hash_bytes(0, name.text, name.length);
}

static pp_macro *add_macro(pp_run *run, uint64_t key, const pp_token *body, size_t length) {
    pp_macro *macro = arena_alloc(&run->arena, sizeof *macro);
    pp_token *copy = arena_alloc(&run->arena, length * sizeof *copy);
    if (!macro || !copy || !map_put(&run->macros, key, macro)) {
        pp_stop(run, PP_OUT_OF_MEMORY);
        return NULL;
    }
    for (size_t i = 0; i < length; i++)
        copy[i] = body[i];
    *macro = (pp_macro){.body = copy, .length = length};
    return macro;
}

pp_token pp_number(pp_run *run, unsigned long value) {
    const char *text = arena_format(&run->arena, "%lu", value);
    if (run->arena.failed)
        pp_stop(run, PP_OUT_OF_MEMORY);
    return (pp_token){.text = text, .length = (uint32_t)strlen(text), .kind = PP_NUMBER};
}

pp_macro *pp_find_macro(pp_run *run, pp_token name) {
    if (name.kind != PP_WORD)
        return NULL;
    uint64_t key = key_of(name);
    pp_macro *macro = map_get(&run->macros, key);
    bool may_be_drivers = !macro && name.length > 3 && memcmp(name.text, "GL_", 3) == 0;
    if (!may_be_drivers || !pp_choose(run->choices, key))
        return macro;
    pp_token one = pp_number(run, 1);
    return add_macro(run, key, &one, 1);
}

bool pp_is_defined(pp_run *run, pp_token name) {
    return pp_find_macro(run, name) || pp_is(name, "__LINE__");
}

void pp_predefine(pp_run *run, const char *name, unsigned long value) {
    pp_token number = pp_number(run, value);
    add_macro(run, hash_bytes(0, name, strlen(name)), &number, 1);
}

static bool read_parameters(pp_run *run, pp_tokens *parameters) {
    pp_scan(run);
    pp_token token = pp_scan_in_line(run);
    if (pp_is(token, ")"))
        return true;
    while (token.kind == PP_WORD && parameters->count < UINT16_MAX && pp_append(run, parameters, token)) {
        token = pp_scan_in_line(run);
        if (!pp_is(token, ","))
            return pp_is(token, ")");
        token = pp_scan_in_line(run);
    }
    return false;
}

static uint16_t parameter_named(const pp_tokens *parameters, pp_token word) {
    for (size_t i = 0; i < parameters->count; i++)
        if (parameters->items[i].length == word.length &&
            memcmp(parameters->items[i].text, word.text, word.length) == 0)
            return (uint16_t)(i + 1);
    return 0;
}

void pp_define(pp_run *run) {
    pp_tokens parameters = {0}, body = {0};
    pp_token name = pp_scan_in_line(run);
    bool takes_arguments = pp_peek(run) == '(';
    if (name.kind != PP_WORD || run->is_in_call || (takes_arguments && !read_parameters(run, &parameters)))
        pp_stop(run, PP_BAD_DIRECTIVE);
    for (pp_token token; (token = pp_scan_in_line(run)).kind != PP_END;) {
        token.parameter = parameter_named(&parameters, token);
        pp_spend(run, parameters.count / 8);
        pp_append(run, &body, token);
    }
    pp_macro *macro = run->verdict == PP_OK ? add_macro(run, key_of(name), body.items, body.count) : NULL;
    if (macro) {
        macro->takes_arguments = takes_arguments;
        macro->parameter_count = parameters.count;
    }
    host_free(run->arena.host, parameters.items);
    host_free(run->arena.host, body.items);
}

void pp_undefine(pp_run *run) {
    pp_token name = pp_scan_in_line(run);
    if (name.kind != PP_WORD || run->is_in_call || pp_scan_in_line(run).kind != PP_END)
        pp_stop(run, PP_BAD_DIRECTIVE);
    else if (map_get(&run->macros, key_of(name)))
        map_remove(&run->macros, key_of(name));
}
