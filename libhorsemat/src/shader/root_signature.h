/* Lays out the root signature that a shader's HLSL needs. Reflection exports it, and a backend that compiles
   HLSL creates it. */
#pragma once

#include "shader/interface.h"

/* Describes a parameter of a root signature. Each bind set is a register space. Its uniform block is a
   root descriptor at b0, and its textures and samplers each have a table, starting at t1 and s1. */
typedef struct root_parameter {
    enum { ROOT_BLOCK, ROOT_TEXTURES, ROOT_SAMPLERS } kind;
    bind_set set;
    uint32_t count; /* the number of descriptors in a table */
} root_parameter;

typedef struct root_signature {
    root_parameter parameters[3 * SET_COUNT];
    uint32_t count;
} root_signature;

/* Appends a set's parameters. */
void root_signature_add_set(root_signature *signature, bind_set set, bool has_block, uint32_t texture_count);
