/* Computes the second factor of the split sum: how much a GGX surface reflects in one bounce, which is
   F0 * red + F90 * green.

   sqrt(N.V) runs from 0 to 1 across the table, and roughness down it. The outer texels lie right on those
   ends. */
#pragma once

enum { BRDF_TABLE_SIDE = 32 };

void brdf_table_fill(float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]);

/* Fills the blue channel with how much sheen reflects. It is slower than the rest, and few materials need
   it. */
void brdf_table_add_sheen(float table[BRDF_TABLE_SIDE][BRDF_TABLE_SIDE][4]);
