#include "shader/generate.h"

#include "shader/bake.h"
#include "shader/complexity.h"
#include "shader/uniforms.h"
#include "shader/varyings.h"

enum { TESSELLATION_VERSION = 400, SPIRV_GLSL_VERSION = 450 };

static const struct {
    const char *macro;
    const char *layout; /* used for a block of statements; a stage that defines main declares its own */
    const char *library[20];
} STAGES[HM_STAGE_COUNT] = {
    [HM_STAGE_VERTEX] = {"VERTEX", "", {"Vertex"}},
    [HM_STAGE_TESS_CONTROL] = {"TESS_CONTROL", "layout(vertices = 3) out;", {"Primitives"}},
    [HM_STAGE_TESS_EVAL] = {"TESS_EVAL", "layout(triangles, equal_spacing, HM_WINDING) in;", {"Primitives"}},
    [HM_STAGE_GEOMETRY] = {"GEOMETRY",
                           "layout(triangles) in; layout(triangle_strip, max_vertices = 24) out;",
                           {"Primitives"}},
    [HM_STAGE_FRAGMENT] = {"FRAGMENT",
                           "",
                           {"Fragment", "Surface", "Environment", "Shadows", "Microfacets", "Layers",
                            "Sampling", "Reflections", "Occlusion", "Rays", "Paths", "TracedOcclusion",
                            "Transmission", "DiffuseTransmission", "Sheen", "Subsurface", "Shading"}},
};

/* Lists the blocks of statements, and the functions that they become. The library's main calls them. */
static const struct {
    code_block block;
    hm_stage stage;
    const char *macro, *signature;
} HOOKS[] = {
    {CODE_DISPLACE, HM_STAGE_VERTEX, "DISPLACE", "void hm_displace()"},
    {CODE_SURFACE, HM_STAGE_FRAGMENT, "SURFACE", "void hm_surface(inout Surface surface)"},
    {CODE_LIGHT, HM_STAGE_FRAGMENT, "LIGHT",
     "void hm_light(Surface surface, vec3 normal, vec3 lightDir, vec3 lightColor, inout vec3 reflected)"},
    {CODE_AMBIENT, HM_STAGE_FRAGMENT, "AMBIENT",
     "void hm_ambient(Surface surface, vec3 normal, vec3 irradiance, inout vec3 reflected)"},
};

/* Lists the macro that tells the library of each feature. */
static const struct {
    uint32_t feature;
    const char *macro;
} FEATURES[] = {
    {FEATURE_CASTER, "HM_CASTER"},
    {FEATURE_SHADOWS, "HM_SHADOWS"},
    {FEATURE_SCENE_COLOR, "HM_SCENE_COLOR"},
    {FEATURE_TRUE_LOBE, "HM_TRUE_LOBE"},
    {FEATURE_OWN_BLENDING, "HM_OWN_BLENDING"},
    {FEATURE_NO_LIGHT, "HM_NO_LIGHT"},
    {FEATURE_ONE_LIGHT, "HM_ONE_LIGHT"},
    {FEATURE_BATCHED, "HM_BATCHED"},
    {FEATURE_ARRAYS, "HM_ARRAYS"},
    {FEATURE_NO_SKY, "HM_NO_SKY"},
    {FEATURE_DISPLAY, "HM_DISPLAY"},
    {FEATURE_ALBEDO_COVERAGE, "HM_ALBEDO_COVERAGE"},
    {FEATURE_OPACITY_COVERAGE, "HM_OPACITY_COVERAGE"},
    {FEATURE_CUTOFF_COVERAGE, "HM_CUTOFF_COVERAGE"},
    {FEATURE_SOLID, "HM_SOLID"},
    {FEATURE_FRINGE, "HM_FRINGE"},
    {FEATURE_GBUFFER, "HM_GBUFFER"},
    {FEATURE_BAKE, "HM_BAKE"},
    {FEATURE_OCCLUSION, "HM_OCCLUSION"},
    {FEATURE_RAYS, "HM_RAYS"},
    {FEATURE_ANY_COVERAGE, "HM_HAS_COVERAGE"},
};

void generate_prologue(dialect dialect, hm_stage stage, uint32_t version, source *out) {
    source_add(out, GENERATED, "#version %u core",
               MAX(version, dialect.is_for_spirv ? SPIRV_GLSL_VERSION : 0));
    source_add(out, GENERATED, "#define HM_%s 1", STAGES[stage].macro);
    if (dialect.flips_y)
        source_add(out, GENERATED, "#define HM_FLIPS_Y 1");
    if (dialect.writes_sample_mask)
        source_add(out, GENERATED, "#define HM_WRITES_SAMPLE_MASK 1");
    include_builtin("Bindings", out);
}

void generate_tone_map(hm_tone_map tone_map, source *out) {
    static const char *const NAMES[] = {"neutral", "reinhard", "aces", "agx", "none"};
    source_add(out, GENERATED, "#define HM_TONE_MAP hm_tone_map_%s", NAMES[tone_map]);
    include_builtin("ToneMaps", out);
}

static void add_defines(const variant *variant, hm_stage stage, source *out) {
    static const char *const VIEWS[VIEW_COUNT] = {"SHADED",   "ALBEDO",  "NORMAL",   "ROUGHNESS",
                                                  "METALLIC", "AO",      "EMISSIVE", "UV",
                                                  "TANGENT",  "OPACITY", "DIFFUSE",  "SPECULAR"};
    static const char *const BLENDS[] = {"OPAQUE", "MASK", "ALPHA", "PREMULTIPLIED", "ADDITIVE", "MULTIPLY"};
    const shader *shader = variant->shader;
    source_add(out, GENERATED, "#define HM_MAX_LIGHTS %d", HM_MAX_LIGHTS);
    source_add(out, GENERATED, "#define HM_BLEND_%s 1", BLENDS[variant->blend_mode]);
    source_add(out, GENERATED, "#define HM_VIEW_%s 1", VIEWS[variant->view]);
    for (size_t i = 0; i < COUNT_OF(FEATURES); i++)
        if (variant->features & FEATURES[i].feature)
            source_add(out, GENERATED, "#define %s 1", FEATURES[i].macro);
    if (variant->features & FEATURE_DISPLAY)
        generate_tone_map((hm_tone_map)(variant->features >> FEATURE_TONE_MAP_SHIFT), out);
    if (variant->features & FEATURE_BAKE)
        bake_add_defines(shader, out);
    for (layer layer = 0; layer < LAYER_COUNT; layer++)
        if (variant_has_layer(variant, layer))
            source_add(out, GENERATED, "#define HM_LAYER_%s 1", LAYERS[layer].keyword + sizeof "USE_" - 1);
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++)
        if (shader_has(shader, HOOKS[i].block))
            source_add(out, GENERATED, "#define HM_HAS_%s 1", HOOKS[i].macro);
    if (shader_has(shader, code_of_stage(stage)))
        source_add(out, GENERATED, "#define HM_HAS_%s 1",
                   shader->defines_main[code_of_stage(stage)] ? "MAIN" : "STATEMENTS");
    if (variant_has_keyword(variant, "CLASSIC_BRDF"))
        source_add(out, GENERATED, "#define HM_CLASSIC_BRDF 1");
}

static void add_function(const shader *shader, code_block block, const char *signature, source *out) {
    source_add(out, shader->code_places[block], "%s {", signature);
    source_append(out, &shader->code[block]);
    /* A missing semicolon in the last statement is reported at this brace, so it gets the last line's
       origin. */
    source_add(out, source_origin_of(out, out->origins.count), "}");
}

/* Adds the properties, the keywords and the author's blocks. An author may choose any name without the hm_
   prefix, and that name then hides a built-in function or replaces a word of the library. So as little of the
   library as possible comes after this. */
static void add_authors_code(const variant *variant, hm_stage stage, source *out) {
    const shader *shader = variant->shader;
    uniforms_declare(variant, out);
    for (size_t i = 0; shader->keywords[i]; i++)
        if (variant->keywords >> i & 1)
            source_add(out, GENERATED, "#define %s 1", shader->keywords[i]);
    include_builtin("BeforeCommon", out);
    source_append(out, &shader->code[CODE_COMMON]);
    source_add(out, source_origin_of(out, out->origins.count), "const int HM_END_OF_COMMON = 0;");
    include_builtin("AfterCommon", out);
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++)
        if (HOOKS[i].stage == stage && shader_has(shader, HOOKS[i].block))
            add_function(shader, HOOKS[i].block, HOOKS[i].signature, out);

    code_block own = code_of_stage(stage);
    if (shader->defines_main[own]) {
        source_add(out, GENERATED, "#define main hm_stage");
        source_append(out, &shader->code[own]);
        source_add(out, GENERATED, "#undef main");
    } else if (shader_has(shader, own)) {
        add_function(shader, own, "void hm_stage()", out);
    }
}

/* Returns whether a stage has any of the author's code. The default vertex stage has none, and so needs
   neither the material nor Common. */
static bool has_authors_code(const shader *shader, hm_stage stage) {
    return stage != HM_STAGE_VERTEX || shader_has(shader, CODE_DISPLACE) ||
           shader_has(shader, code_of_stage(stage));
}

static hm_stage last_stage_before_rasterising(const shader *shader) {
    if (shader_has_stage(shader, HM_STAGE_GEOMETRY))
        return HM_STAGE_GEOMETRY;
    return shader_has_stage(shader, HM_STAGE_TESS_EVAL) ? HM_STAGE_TESS_EVAL : HM_STAGE_VERTEX;
}

static void add_main(hm_stage stage, bool remaps_depth, source *out) {
    if (!remaps_depth || stage == HM_STAGE_GEOMETRY) { /* a geometry stage remaps as it emits */
        include_builtin("StageMain", out);
        return;
    }
    source_add(out, GENERATED, "#define main hm_main");
    include_builtin("StageMain", out);
    source_add(out, GENERATED, "#undef main");
    source_add(out, GENERATED, "void main() { hm_main(); gl_Position = hm_remap_depth(gl_Position); }");
}

static void generate_stage(const variant *variant, dialect dialect, hm_stage stage, source *out) {
    const shader *shader = variant->shader;
    uint32_t minimum =
        stage == HM_STAGE_TESS_CONTROL || stage == HM_STAGE_TESS_EVAL ? TESSELLATION_VERSION : 0;
    generate_prologue(dialect, stage, MAX(shader->glsl_version, minimum), out);
    source_append(out, &shader->extensions);
    add_defines(variant, stage, out);
    if (!shader->defines_main[code_of_stage(stage)])
        source_add(out, GENERATED, "%s", STAGES[stage].layout);
    if (variant->features & FEATURE_GBUFFER) {
        include_builtin("GBuffer", out);
        if (stage == HM_STAGE_VERTEX)
            return;
    } else {
        varyings_declare(shader, stage, out);
    }
    bool remaps_depth = dialect.remaps_depth && stage == last_stage_before_rasterising(shader);
    if (remaps_depth)
        include_builtin("DepthRange", out);
    include_builtin("Frame", out);
    include_builtin("Maps", out);
    for (const char *const *name = STAGES[stage].library; *name; name++)
        include_builtin(*name, out);
    if (variant->features & FEATURE_BAKE && stage == HM_STAGE_FRAGMENT)
        include_builtin("BakeFields", out);
    if (has_authors_code(shader, stage)) {
        if (variant->features & FEATURE_BAKE)
            include_builtin("BakeInputs", out);
        add_authors_code(variant, stage, out);
    }
    if (stage == HM_STAGE_FRAGMENT && variant->features & FEATURE_ANY_COVERAGE)
        include_builtin("Coverage", out);
    if (stage == HM_STAGE_FRAGMENT && shader_has(shader, CODE_SURFACE))
        include_builtin(variant->features & FEATURE_BAKE ? "BakeMain" : "SurfaceMain", out);
    else
        add_main(stage, remaps_depth, out);
}

hm_status generate_program(const variant *variant, dialect dialect, report *report, program_source *out) {
    const shader *shader = variant->shader;
    bool failed = false;
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT; stage++) {
        source_init(&out->stages[stage], shader->base.host);
        if (shader_has_stage(shader, stage))
            generate_stage(variant, dialect, stage, &out->stages[stage]);
        failed |= out->stages[stage].text.failed;
    }
    if (failed)
        return FAIL_MEMORY();
    for (hm_stage stage = 0; stage < HM_STAGE_COUNT && !shader->is_builtin; stage++)
        if (shader_has_stage(shader, stage) && has_authors_code(shader, stage) &&
            !complexity_check(&out->stages[stage], dialect.is_for_spirv, shader->path, report))
            return report_status(report);
    return HM_OK;
}

void generate_free(program_source *program) {
    for (size_t stage = 0; stage < HM_STAGE_COUNT; stage++)
        source_free(&program->stages[stage]);
}
