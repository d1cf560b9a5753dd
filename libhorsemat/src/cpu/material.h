/* Holds a material in the form that the CPU's kernels read. It copies the numbers, and borrows the texels. */
#pragma once

#include "image/mips.h"
#include "material/instance.h"
#include "shader/variant.h"

/* Lists the parameters of PBR that the kernels read. Unlit has only the first two. */
typedef enum cpu_input_name {
    INPUT_ALBEDO,
    INPUT_OPACITY,
    INPUT_METALLIC,
    INPUT_ROUGHNESS,
    INPUT_NORMAL,
    INPUT_AO,
    INPUT_IOR,
    INPUT_SPECULAR,
    INPUT_SPECULAR_COLOR,
    INPUT_EMISSIVE,
    INPUT_EMISSIVE_STRENGTH,
    INPUT_HEIGHT,
    INPUT_HEIGHT_SCALE,
    INPUT_COUNT
} cpu_input_name;

/* Holds everything that determines which texels of a map lie under a pixel. It has no padding, so that it can
   be compared with memcmp. */
typedef struct cpu_placement {
    float u[3], v[3]; /* the rows of the UV transform */
    uint32_t uv_set, width, height, levels;
    hm_wrap wrap[2];
    hm_filter filter;
} cpu_placement;

typedef struct cpu_texture {
    const mips *mips;
    bool is_srgb;
} cpu_texture;

typedef struct cpu_input {
    float value[4];   /* the constant, or the map's factor */
    const mips *mips; /* NULL for a constant */
    cpu_placement placement;
    int channel; /* the single channel to read, or -1 for red, green and blue */
    bool is_srgb, is_inverted;
    float normal_matrix[4];
} cpu_input;

typedef struct cpu_material {
    cpu_input inputs[INPUT_COUNT];
    bool is_unlit, is_blended, has_parallax, receives_shadows;
} cpu_material;

/* Returns the feature of a variant that the kernels do not support, such as "clearcoat", or NULL if there is
   none. */
const char *cpu_material_find_unsupported(const variant *variant);

/* Reads an instance that the kernels support. `maps` has the texels of each property that the variant
   samples. */
void cpu_material_read(const instance *instance, const variant *variant, const cpu_texture *maps,
                       cpu_material *out);
