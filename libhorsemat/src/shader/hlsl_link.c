#include "shader/hlsl_link.h"

#include <string.h>

/* Points to whole lines, each of the form "    float2 v_uv : TEXCOORD3;\n". */
typedef struct lines {
    const char *start, *end;
} lines;

static lines members_of(const buffer *code, const char *opening) {
    const char *start = strstr(buffer_text(code), opening), *end = start ? strstr(start, "};") : NULL;
    return end ? (lines){start + strlen(opening), end} : (lines){0};
}

/* Removes the first line, and returns it. */
static lines take_line(lines *rest) {
    const lines line = {rest->start, strchr(rest->start, '\n') + 1};
    rest->start = line.end;
    return line;
}

/* Returns what follows the name, as in " : TEXCOORD3;\n". */
static lines semantic_of(lines line) {
    return (lines){strstr(line.start, " : "), line.end};
}

/* Returns the member that has the same semantic as `wanted`, or no lines. */
static lines find_same_semantic(lines members, lines wanted) {
    const lines semantic = semantic_of(wanted);
    while (members.start != members.end) {
        const lines line = take_line(&members);
        if (strncmp(semantic_of(line).start, semantic.start, (size_t)(semantic.end - semantic.start)) == 0)
            return line;
    }
    return (lines){0};
}

static void add_lines(buffer *out, lines text) {
    buffer_add_bytes(out, text.start, (size_t)(text.end - text.start));
}

/* Adds an output that the pixel shader does not read, under a name that cannot clash with an input. */
static void add_unread(buffer *out, lines line) {
    const char *name = semantic_of(line).start;
    while (name[-1] != ' ')
        name--;
    add_lines(out, (lines){line.start, name});
    buffer_add(out, "hm_unread_");
    add_lines(out, (lines){name, line.end});
}

hm_status hlsl_link(const buffer *vertex, buffer *pixel) {
    TRY(buffer_status(vertex));
    TRY(buffer_status(pixel));
    const lines outputs = members_of(vertex, "struct SPIRV_Cross_Output\n{\n");
    const lines inputs = members_of(pixel, "struct SPIRV_Cross_Input\n{\n");
    if (!inputs.start)
        return HM_OK;
    buffer linked = {.host = pixel->host};
    add_lines(&linked, (lines){pixel->data, inputs.start});
    for (lines rest = outputs; rest.start != rest.end;) {
        const lines output = take_line(&rest), input = find_same_semantic(inputs, output);
        if (input.start)
            add_lines(&linked, input);
        else
            add_unread(&linked, output);
    }
    for (lines rest = inputs; rest.start != rest.end;) {
        const lines input = take_line(&rest);
        if (!find_same_semantic(outputs, input).start)
            add_lines(&linked, input);
    }
    buffer_add(&linked, inputs.end);
    buffer_free(pixel);
    *pixel = linked;
    return buffer_status(pixel);
}
