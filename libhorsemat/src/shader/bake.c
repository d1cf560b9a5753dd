#include "shader/bake.h"

#include "core/json_write.h"
#include "shader/lexer.h"

const struct surface_field SURFACE_FIELDS[SURFACE_FIELD_COUNT] = {
    [HM_SURFACE_FIELD_ALBEDO] = {"albedo", 3},
    [HM_SURFACE_FIELD_OPACITY] = {"opacity", 1},
    [HM_SURFACE_FIELD_METALLIC] = {"metallic", 1},
    [HM_SURFACE_FIELD_ROUGHNESS] = {"roughness", 1},
    [HM_SURFACE_FIELD_NORMAL] = {"normal", 3},
    [HM_SURFACE_FIELD_AO] = {"ao", 1},
    [HM_SURFACE_FIELD_EMISSIVE] = {"emissive", 3},
    [HM_SURFACE_FIELD_EMISSIVE_STRENGTH] = {"emissive_strength", 1},
    [HM_SURFACE_FIELD_ALPHA_CUTOFF] = {"alpha_cutoff", 1},
    [HM_SURFACE_FIELD_IOR] = {"ior", 1},
    [HM_SURFACE_FIELD_SPECULAR] = {"specular", 1},
    [HM_SURFACE_FIELD_SPECULAR_COLOR] = {"specular_color", 3},
    [HM_SURFACE_FIELD_CLEARCOAT] = {"clearcoat", 1},
    [HM_SURFACE_FIELD_CLEARCOAT_ROUGHNESS] = {"clearcoat_roughness", 1},
    [HM_SURFACE_FIELD_CLEARCOAT_NORMAL] = {"clearcoat_normal", 3},
    [HM_SURFACE_FIELD_SHEEN_COLOR] = {"sheen_color", 3},
    [HM_SURFACE_FIELD_SHEEN_ROUGHNESS] = {"sheen_roughness", 1},
    [HM_SURFACE_FIELD_TRANSMISSION] = {"transmission", 1},
    [HM_SURFACE_FIELD_THICKNESS] = {"thickness", 1},
    [HM_SURFACE_FIELD_ATTENUATION_COLOR] = {"attenuation_color", 3},
    [HM_SURFACE_FIELD_ATTENUATION_DISTANCE] = {"attenuation_distance", 1},
    [HM_SURFACE_FIELD_ANISOTROPY] = {"anisotropy", 1},
    [HM_SURFACE_FIELD_ANISOTROPY_ROTATION] = {"anisotropy_rotation", 1},
    [HM_SURFACE_FIELD_ANISOTROPY_DIRECTION] = {"anisotropy_direction", 2},
    [HM_SURFACE_FIELD_IRIDESCENCE] = {"iridescence", 1},
    [HM_SURFACE_FIELD_IRIDESCENCE_IOR] = {"iridescence_ior", 1},
    [HM_SURFACE_FIELD_IRIDESCENCE_THICKNESS] = {"iridescence_thickness", 1},
    [HM_SURFACE_FIELD_SUBSURFACE] = {"subsurface", 1},
    [HM_SURFACE_FIELD_SUBSURFACE_COLOR] = {"subsurface_color", 3},
    [HM_SURFACE_FIELD_SUBSURFACE_RADIUS] = {"subsurface_radius", 1},
    [HM_SURFACE_FIELD_HEIGHT] = {"height", 1},
    [HM_SURFACE_FIELD_HEIGHT_SCALE] = {"height_scale", 1},
    [HM_SURFACE_FIELD_DISPERSION] = {"dispersion", 1},
    [HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION] = {"diffuse_transmission", 1},
    [HM_SURFACE_FIELD_DIFFUSE_TRANSMISSION_COLOR] = {"diffuse_transmission_color", 3},
};

_Static_assert(SURFACE_FIELD_COUNT <= 2 * BAKE_BITS_PER_CHANNEL, "each field needs a bit");

const char *bake_unsupported_reason(const shader *shader) {
    if (!shader_has(shader, CODE_SURFACE))
        return "it has a FragmentShader block, and baking needs a Surface block";
    if (shader->defines_main[code_of_stage(HM_STAGE_GEOMETRY)])
        return "its GeometryShader defines main, so its triangles cannot be moved to UV space";
    return NULL;
}

/* Returns whether a shader is unaffected by lighting: its Light block is empty, and its Ambient block ignores
   the environment. */
static bool is_unlit(const shader *shader) {
    if (!shader_has(shader, CODE_LIGHT) || !shader_has(shader, CODE_AMBIENT))
        return false;
    text_cursor light = text_cursor_start(buffer_text(&shader->code[CODE_LIGHT].text));
    return lexer_next(&light).kind == TOKEN_END &&
           !lexer_mentions(buffer_text(&shader->code[CODE_AMBIENT].text), "irradiance");
}

void bake_add_defines(const shader *shader, source *out) {
    buffer calls = {.host = out->text.host};
    for (int i = 0; i < SURFACE_FIELD_COUNT; i++)
        buffer_format(&calls, " hm_bake_field(%d, s.%s);", i, SURFACE_FIELDS[i].name);
    source_add(out, GENERATED, "#define HM_BAKE_FIELDS(s)%s", buffer_text(&calls));
    out->text.failed |= calls.failed;
    buffer_free(&calls);
    source_add(out, GENERATED, "#define HM_BAKE_FIELD_COUNT %d", SURFACE_FIELD_COUNT);
    if (is_unlit(shader))
        source_add(out, GENERATED, "#define HM_BAKE_UNLIT 1");
}

void bake_describe(const shader *shader, buffer *json) {
    json_open(json, NULL, '{');
    json_put_string(json, "error", bake_unsupported_reason(shader));
    json_put_bool(json, "unlit", is_unlit(shader));
    json_open(json, "dropped", '[');
    for (code_block block = is_unlit(shader) ? CODE_DISPLACE : CODE_LIGHT; block < CODE_BLOCK_COUNT; block++)
        if (shader_has(shader, block))
            json_put_string(json, NULL, shader_block_name(block));
    json_close(json, ']');
    json_close(json, '}');
}
