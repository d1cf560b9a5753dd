#include "shader/interface_header.h"

#include "shader/interface.h"

typedef struct c_member {
    const char *type, *name, *extent;
    size_t offset;
    const char *comment;
} c_member;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MEMBER(block, type, name, extent, comment) \
    { type, #name, extent, offsetof(block, name), comment }
/* NOLINTEND(bugprone-macro-parentheses) */

static const c_member LIGHT[] = {
    MEMBER(light_block, "float", position, "[4]",
           "x, y, z, 1; or the direction toward a directional light, and 0"),
    MEMBER(light_block, "float", color, "[4]", "RGB times the intensity; then 1 / range, or 0"),
    MEMBER(light_block, "float", axis, "[4]", "a spot's cone; 0, 0, 0, 1 for other lights"),
    MEMBER(light_block, "float", attenuation, "[4]",
           "constant, linear, quadratic; 1, 0, 0 for a directional light"),
    MEMBER(light_block, "float", shadow_tile, "[4]", "exported shaders do not read it"),
    MEMBER(light_block, "float", shadow_from_world, "[4][4]", "exported shaders do not read it"),
    {0},
};

static const c_member FRAME[] = {
    MEMBER(frame_block, "float", clip_from_world, "[4][4]", "column-major, to the host's clip space"),
    MEMBER(frame_block, "float", screen_from_world, "[4][4]",
           "the camera's matrix with Y up, which positions the backdrop"),
    MEMBER(frame_block, "float", camera_position, "[3]", "in world space"),
    MEMBER(frame_block, "float", time, "", "in seconds"),
    MEMBER(frame_block, "float", environment_turn, "[2]",
           "the cosine and sine of the environment's rotation about +Y"),
    MEMBER(frame_block, "float", environment_intensity, "", "multiplies the environment"),
    MEMBER(frame_block, "int32_t", light_count, "", "how many of the lights are used"),
    MEMBER(frame_block, "float", backdrop, "[2][4]",
           "two checker colours seen through glass; with alpha 0, the environment is seen"),
    MEMBER(frame_block, "float", backdrop_squares, "[2]",
           "the number of checker squares across and down the image"),
    MEMBER(frame_block, "float", exposure_scale, "", "exported shaders do not read it"),
    MEMBER(frame_block, "float", padding, "", "unused"),
    MEMBER(frame_block, "hm_light_block", lights, "[HM_FRAME_BLOCK_LIGHTS]",
           "fill the first even if light_count is 0"),
    {0},
};

static const c_member OBJECT[] = {
    MEMBER(object_block, "float", world_from_object, "[4][4]", "column-major"),
    MEMBER(object_block, "float", normal_matrix, "[3][4]",
           "inverse transpose; [0][3] is 1, or -1 if it mirrors"),
    {0},
};

static void write_struct(const char *name, const c_member *members, size_t size, buffer *text) {
    buffer_format(text, "typedef struct %s {\n", name);
    for (const c_member *each = members; each->name; each++)
        buffer_format(text, "    %s %s%s; /* %s */\n", each->type, each->name, each->extent, each->comment);
    buffer_format(text, "} %s;\n\n", name);
    for (const c_member *each = members; each->name; each++)
        buffer_format(text, "static_assert(offsetof(%s, %s) == %zu, \"std140\");\n", name, each->name,
                      each->offset);
    buffer_format(text, "static_assert(sizeof(%s) == %zu, \"std140\");\n\n", name, size);
}

void interface_header_write(buffer *text) {
    buffer_add(text, "/* The uniform blocks hm_Frame and hm_Object of horsemat's exported shaders. */\n"
                     "#ifndef HM_BLOCKS_H\n#define HM_BLOCKS_H\n\n"
                     "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n\n");
    buffer_format(text, "enum { HM_FRAME_BLOCK_LIGHTS = %d };\n\n", HM_MAX_LIGHTS);
    write_struct("hm_light_block", LIGHT, sizeof(light_block), text);
    write_struct("hm_frame_block", FRAME, sizeof(frame_block), text);
    write_struct("hm_object_block", OBJECT, sizeof(object_block), text);
    buffer_add(text, "#endif\n");
}
