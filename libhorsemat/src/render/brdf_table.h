/* Computes the BRDF table of the split-sum approximation. A GGX surface reflects F0 * red + F90 * green of
   the light in a single bounce.

   sqrt(N.V) runs from 0 to 1 along a row, and roughness from 0 to 1 down a column. The centres of the outer
   texels lie exactly at 0 and 1. */
#pragma once

enum { BRDF_TABLE_SIDE = 32 };

void brdf_table_fill(float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]);

/* Fills the blue channel with the directional albedo of sheen. This is separate because it is slow, and few
   materials need it. */
void brdf_table_add_sheen(float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]);
