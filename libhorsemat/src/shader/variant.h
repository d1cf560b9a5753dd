/* Defines a variant, which is one program of a shader. */
#pragma once

#include "shader/shader.h"

enum { VIEW_COUNT = HM_VIEW_SPECULAR + 1 };

/* Lists the features that the renderer adds to a variant. An exported one has none of these. */
enum {
    FEATURE_CASTER = 1 << 0, /* it is drawn into a shadow map */
    FEATURE_SHADOWS = 1 << 1,
    FEATURE_SCENE_COLOR = 1 << 2,
    FEATURE_TRUE_LOBE = 1 << 3,
    FEATURE_OWN_BLENDING = 1 << 4, /* it uses alpha to coverage, or dual-source blending */
    /* A software driver runs a loop's body at least once, and slowly, so these two fix the number of
       lights. */
    FEATURE_NO_LIGHT = 1 << 5,
    FEATURE_ONE_LIGHT = 1 << 6,
    FEATURE_BATCHED = 1 << 7, /* see batch.h */
    FEATURE_ARRAYS = 1 << 8,
    FEATURE_NO_SKY = 1 << 9,
    /* It writes tone-mapped sRGB. The tone map is in the bits from FEATURE_TONE_MAP_SHIFT up. */
    FEATURE_DISPLAY = 1 << 10,
    /* A mask has a coverage texture with this map's UV mapping. */
    FEATURE_ALBEDO_COVERAGE = 1 << 11,
    FEATURE_OPACITY_COVERAGE = 1 << 12,
    FEATURE_CUTOFF_COVERAGE = 1 << 13,
    FEATURE_ANY_COVERAGE = FEATURE_ALBEDO_COVERAGE | FEATURE_OPACITY_COVERAGE | FEATURE_CUTOFF_COVERAGE,
    FEATURE_SOLID = 1 << 14, /* these are the two draws of Library/Coverage.glsl */
    FEATURE_FRINGE = 1 << 15,
    FEATURE_GBUFFER = 1 << 16,   /* see Library/GBuffer.glsl */
    FEATURE_BAKE = 1 << 17,      /* see bake.h */
    FEATURE_OCCLUSION = 1 << 18, /* see Library/Occlusion.glsl */
    FEATURE_RAYS = 1 << 19,      /* see Library/Rays.glsl */
    FEATURE_TONE_MAP_SHIFT = 20,
};

/* Lists the maps of the built-in shaders whose UV mapping a coverage texture can use, in the order of
   image/opacity.h. The coverage samplers take the slots after the properties' samplers. */
enum { COVERAGE_SOURCE_COUNT = 3 };
extern const struct coverage_source {
    uint32_t feature;
    const char *property, *sampler;
} COVERAGE_SOURCES[COVERAGE_SOURCE_COUNT];

typedef struct variant {
    const shader *shader;
    keyword_set keywords;
    hm_blend_mode blend_mode;
    hm_view view;
    uint32_t features;
    /* For each [Map], indexed by its keyword, these name the earlier map that it shares with: that property's
       index plus one, or 0 for none. An exported variant shares nothing. */
    struct map_sharing {
        uint8_t sampler; /* the map whose sampler it reads */
        uint8_t texel;   /* the map that also has the same UVs, so that one fetch serves both */
    } sharing[SHADER_MAX_KEYWORDS];
} variant;

/* Builds a variant from the names in a descriptor, and reports those that are unknown. */
variant variant_from_names(const shader *shader, const hm_variant_desc *desc, report *report);

/* Returns a key that is equal for variants that have the same GLSL, even from two loads of a shader. */
uint64_t variant_key(const variant *variant);

/* Returns whether the shader has a keyword of this name, and it is on in this variant. */
bool variant_has_keyword(const variant *variant, const char *name);

/* Returns whether a layer's code is compiled in: the shader writes to the layer, and its keyword is not
   off. */
bool variant_has_layer(const variant *variant, layer layer);

/* Returns whether the property samples a texture in this variant. */
bool variant_samples(const variant *variant, const property *property);

/* These return the map whose sampler a property reads, and the map whose UVs it uses. Each is the property
   itself if it shares nothing. */
const property *variant_sampler_owner(const variant *variant, const property *property);
const property *variant_texel_owner(const variant *variant, const property *property);

/* Returns whether the property has a sampler of its own. The samplers take the material set's slots in
   property order. */
bool variant_has_sampler(const variant *variant, const property *property);

/* Records that `map` reads the sampler of `owner`, at the UVs of `texel_owner`, which may be `map` itself. */
void variant_share(variant *variant, const property *map, const property *owner, const property *texel_owner);

/* Returns the same variant of another version of the shader, whose keywords and maps are matched by name. */
variant variant_remap(const variant *old, const shader *fresh);

/* Writes the names of `keywords` as a JSON array. */
void variant_write_keywords(const shader *shader, keyword_set keywords, const char *key, buffer *json);
