/* Loads what a document refers to: its shader, its parents and its textures. Problems go to the loader's
   report, and checking goes on past them, so that one run finds them all. */
#pragma once

#include "asset/loader.h"
#include "material/definition.h"

enum { LOAD_MAX_ANCESTORS = 32 };

/* These load a shader or a material, and return NULL if the report has gained errors. `text`, if not NULL, is
   the file's contents. */
shader *load_shader(loader *loader, const char *path, const char *text);
definition *load_material(loader *loader, const char *path, const char *text);

/* Adds the "parameters" of a document that has nothing else. */
void load_overrides(loader *loader, const char *path, const char *text, settings *settings);
