/* Loads a document and everything that it refers to: its shader, its parents and its textures. Problems go to
   the loader's report, and checking continues after them, so that one run finds them all. */
#pragma once

#include "asset/loader.h"
#include "material/definition.h"

enum { LOAD_MAX_ANCESTORS = 32 };

/* These load a shader or a material, and return NULL after reporting an error. If `text` is not NULL, it is
   the file's contents. */
shader *load_shader(loader *loader, const char *path, const char *text);
definition *load_material(loader *loader, const char *path, const char *text);

/* Reads a document that may have only "parameters", and adds them to `settings`. */
void load_overrides(loader *loader, const char *path, const char *text, settings *settings);
