/* Drawing many materials of one variant at once. Their blocks become rows of one table, which an instance
   indexes. A row leaves out the options of the textures that the variant does not sample. */
#pragma once

#include "shader/source.h"
#include "shader/variant.h"

/* The least that a uniform block may hold on any device. */
enum { BATCH_TABLE_SIZE = 16384, BATCH_MAX_MATERIALS = 256 };

/* Whether a mesh's place matters only to the library's own vertex transform. */
bool batch_ignores_object(const variant *variant);

bool batch_is_possible(const variant *variant);

/* Whether every texture is read only through its accessor, so that it may be a layer of an array. */
bool batch_takes_arrays(const variant *variant);

/* In bytes, a multiple of 16. */
size_t batch_row_size(const variant *variant);

/* `block` is the std140 one. `layer` is the material's in each array. */
void batch_pack_row(const variant *variant, const void *block, uint32_t layer, void *row);

/* Takes the place of the uniform block, with a global of the same name for each of its members. */
void batch_declare(const variant *variant, arena *arena, source *out);
