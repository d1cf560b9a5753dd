/* Holds values for some of a shader's properties. A definition has one such list, and each instance has
   another for its overrides. */
#pragma once

#include "material/entry.h"
#include "material/texture.h"
#include "shader/shader.h"

typedef struct setting {
    const property *property;
    entry entry; /* entry.numbers is the uniform's contents: the constant, or the texture's factor */
    ARRAY(texture *) layers; /* strong references; none for a constant */
} setting;

typedef struct settings {
    shader *shader; /* a strong reference */
    ARRAY(setting) list;
} settings;

/* These create a setting: a constant with the property's default value, or a texture with default options and
   no layers yet. */
setting setting_constant(const property *property);
setting setting_texture(const property *property);

bool setting_is_default(const setting *setting);

/* Appends a layer, and takes over the caller's reference even if it fails. Returns false when memory runs
   out, which a NULL `texture` also means. */
bool setting_add_layer(const host *host, setting *setting, texture *texture);
void setting_free(const host *host, setting *setting);

const setting *settings_find(const settings *settings, const property *property);

/* Adds or replaces a setting, and takes it over even if it fails. Returns false when memory runs out. */
bool settings_put(settings *settings, setting *setting);

/* Removes a property's setting or, for a NULL property, every setting. */
void settings_remove(settings *settings, const property *property);

/* Moves the settings to another shader. A setting is kept if that shader has a property of the same name and
   type that accepts its value. */
void settings_change_shader(settings *settings, shader *shader);
void settings_free(settings *settings);
