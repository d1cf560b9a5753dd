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
    FEATURE_OWN_BLENDING = 1 << 4, /* alpha to coverage, or a second colour */
    FEATURE_NO_LIGHT = 1 << 5,     /* a software driver runs a loop's body once at least, and slowly */
    FEATURE_ONE_LIGHT = 1 << 6,
    FEATURE_BATCHED = 1 << 7, /* see batch.h */
    FEATURE_ARRAYS = 1 << 8,
    FEATURE_NO_SKY = 1 << 9,
    FEATURE_DISPLAY =
        1 << 10, /* it writes tone-mapped sRGB; the tone map is in the bits from the shift below */
    FEATURE_ALBEDO_COVERAGE = 1 << 11, /* a mask has a coverage texture that lies as this map does */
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

/* Lists the built-in shaders' maps that a coverage texture can lie along, in the order of image/opacity.h.
 * The samplers take the slots after the properties'. */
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
    /* These say, by a [Map]'s keyword, which earlier map it shares with: 0 for none, or else one more than
       that property's index. An exported variant shares nothing. */
    struct map_sharing {
        uint8_t sampler; /* it has no sampler of its own, and reads that map's */
        uint8_t texel;   /* it has the same UVs too, so that one fetch serves both */
    } sharing[SHADER_MAX_KEYWORDS];
} variant;

/* Builds a variant from the names in a descriptor, and reports those that are unknown. */
variant variant_from_names(const shader *shader, const hm_variant_desc *desc, report *report);

/* Returns a key that is equal for variants that have the same GLSL, even from two loads of a shader. */
uint64_t variant_key(const variant *variant);

/* Returns whether the layer's code is compiled in: the shader writes to it, and has not switched it off. */
bool variant_has_layer(const variant *variant, layer layer);

/* Returns whether the property reads a texture here. */
bool variant_samples(const variant *variant, const property *property);

/* These return the map whose sampler a property reads, and the map at whose UVs it does. Each is the property
   itself unless it shares. */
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
