/* Supports drawing many materials of one variant in one call. Their uniform blocks become rows of a table,
   and each instance has a row index. A row omits the options of the textures that the variant does not
   sample. */
#pragma once

#include "shader/source.h"
#include "shader/variant.h"

/* The table's size is the largest uniform block that every device supports. */
enum { BATCH_TABLE_SIZE = 16384, BATCH_MAX_MATERIALS = 256 };

/* Returns whether only the library's vertex transform reads the object's matrices. */
bool batch_ignores_object(const variant *variant);

bool batch_is_possible(const variant *variant);

/* Returns whether every texture is read only through its accessor, so that it may be a layer of an array. */
bool batch_takes_arrays(const variant *variant);

/* Returns the size of a row in bytes, which is a multiple of 16. */
size_t batch_row_size(const variant *variant);

/* Packs a material's std140 block into a row. `layer` is the material's layer in each texture array. */
void batch_pack_row(const variant *variant, const void *block, uint32_t layer, void *row);

/* Declares the table in place of the uniform block, with a global of the same name for each of the block's
   members. */
void batch_declare(const variant *variant, arena *arena, source *out);
