#include "shader/varyings.h"

#include <string.h>

static const struct {
    const char *type, *name;
} VARYINGS[VARYING_COUNT] = {{"vec3", "position"}, {"vec3", "normal"}, {"vec4", "tangent"},
                             {"vec2", "uv"},       {"vec2", "uv1"},    {"vec4", "color"}};

bool varyings_is_builtin(const char *name) {
    for (size_t i = 0; i < VARYING_COUNT; i++)
        if (strncmp(name, "v_", 2) == 0 && strcmp(name + 2, VARYINGS[i].name) == 0)
            return true;
    return false;
}

/* Returns the prefix of a stage's output names. The last stage before the fragment stage uses the plain
   "v_". */
static const char *output_prefix(const shader *shader, hm_stage stage) {
    bool is_last = true;
    for (hm_stage later = stage + 1; later < HM_STAGE_FRAGMENT; later++)
        is_last &= !shader_has_stage(shader, later);
    if (is_last)
        return "v_";
    if (stage == HM_STAGE_VERTEX)
        return "hm_vertex_";
    return stage == HM_STAGE_TESS_CONTROL ? "hm_control_" : "hm_evaluated_";
}

static void declare_one(const shader *shader, hm_stage stage, int location, source *out) {
    const char *type = VARYINGS[location].type, *name = VARYINGS[location].name,
               *own = output_prefix(shader, stage);
    if (stage == HM_STAGE_FRAGMENT) {
        source_add(out, GENERATED, "HM_LOCATION(%d) in %s v_%s;", location, type, name);
        return;
    }
    if (stage != HM_STAGE_VERTEX) {
        hm_stage before = stage - 1;
        while (!shader_has_stage(shader, before))
            before--;
        source_add(out, GENERATED, "#define in_%s %s%s", name, output_prefix(shader, before), name);
        source_add(out, GENERATED, "HM_LOCATION(%d) in %s in_%s[%s];", location, type, name,
                   stage == HM_STAGE_GEOMETRY ? "3" : "");
    }
    bool is_control = stage == HM_STAGE_TESS_CONTROL;
    source_add(out, GENERATED, "HM_LOCATION(%d) out %s %s%s%s;", location, type, own, name,
               is_control ? "[]" : "");
    if (is_control) /* its outputs are arrays, which hm_write_outputs() fills */
        source_add(out, GENERATED, "%s v_%s;", type, name);
    else if (strcmp(own, "v_") != 0)
        source_add(out, GENERATED, "#define v_%s %s%s", name, own, name);
}

/* Adds a function with one statement for each varying, in which every @ stands for its name. */
static void add_function(const char *signature, const char *statement, source *out) {
    source_add(out, GENERATED, "void %s {", signature);
    for (size_t i = 0; i < VARYING_COUNT; i++) {
        buffer line = {.host = out->text.host};
        for (const char *at = statement; *at; at++)
            buffer_add_bytes(&line, *at == '@' ? VARYINGS[i].name : at,
                             *at == '@' ? strlen(VARYINGS[i].name) : 1);
        source_add(out, GENERATED, "    %s;", buffer_text(&line));
        out->text.failed |= line.failed;
        buffer_free(&line);
    }
    source_add(out, GENERATED, "}");
}

void varyings_declare(const shader *shader, hm_stage stage, source *out) {
    for (int location = 0; location < VARYING_COUNT; location++)
        declare_one(shader, stage, location, out);
    if (stage != HM_STAGE_VERTEX && stage != HM_STAGE_FRAGMENT)
        add_function("copy_vertex(int i)", "v_@ = in_@[i]", out);
    if (stage == HM_STAGE_TESS_CONTROL)
        add_function("hm_write_outputs()", "hm_control_@[gl_InvocationID] = v_@", out);
    if (stage == HM_STAGE_TESS_EVAL)
        add_function("hm_interpolate()",
                     "v_@ = gl_TessCoord.x * in_@[0] + gl_TessCoord.y * in_@[1] + gl_TessCoord.z * in_@[2]",
                     out);
}
