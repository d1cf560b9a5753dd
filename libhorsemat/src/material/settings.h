/* Holds values for some of a shader's properties. A definition has one such list, and each instance
   another. */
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

/* These make a setting: a constant at the property's default, or a texture with default options and no layers
   yet. */
setting setting_constant(const property *property);
setting setting_texture(const property *property);

bool setting_is_default(const setting *setting);

/* Appends a layer, and takes over the reference even when it returns false for lack of memory. A NULL
   `texture` also means that memory ran out. */
bool setting_add_layer(const host *host, setting *setting, texture *texture);
void setting_free(const host *host, setting *setting);

const setting *settings_find(const settings *settings, const property *property);

/* Adds or replaces a setting. It takes over the setting even when it returns false for lack of memory. */
bool settings_put(settings *settings, setting *setting);

/* Removes a property's setting or, for a NULL property, every setting. */
void settings_remove(settings *settings, const property *property);

/* Moves the settings to another shader, and keeps each one that fits a property of the same name and type. */
void settings_change_shader(settings *settings, shader *shader);
void settings_free(settings *settings);
