/* Saves the host's OpenGL state, sets the state that we rely on, and restores the host's. */
#pragma once

#include "gpu/gpu.h"
#include "mesh/mesh.h"

#include <glad/gl.h>

enum { GL_STATE_UNITS = FRAME_TEXTURE_COUNT + GPU_MAX_SET_TEXTURES, GL_STATE_TEXTURE_TARGETS = 4 };

/* Holds the state that uploads and readbacks change. */
typedef struct gl_transfer_state {
    GLint pixel_store[12], buffers[3];
} gl_transfer_state;

typedef struct gl_state {
    GLint framebuffers[2], viewport[4];
    bool encodes_srgb;

    uint32_t enabled; /* a bit for each entry of CAPABILITIES in gl_state.c */
    GLint program, vertex_array, array_buffer, uniform_buffer, active_texture, clip_control[2];
    GLint blend_factors[4], blend_equations[2], cull_face, front_face, depth_func, polygon_mode[2],
        patch_vertices;
    GLboolean depth_mask, color_mask[4];
    GLfloat depth_range[2], attributes[VERTEX_ATTRIBUTE_COUNT][4];
    struct {
        GLint buffer;
        GLint64 start, size;
    } blocks[SET_COUNT];
    uint32_t unit_count;
    struct {
        GLint textures[GL_STATE_TEXTURE_TARGETS], sampler;
    } units[GL_STATE_UNITS];
} gl_state;

/* gl_state_save_target saves the host's framebuffers and viewport, and gl_state_save saves all the rest. */
void gl_state_save_target(const GladGLContext *gl, gl_state *state);
void gl_state_save(const GladGLContext *gl, const gpu_limits *limits, gl_state *state);
void gl_state_restore(const GladGLContext *gl, const gl_state *state);

/* Saves the host's transfer state, and sets the state that our uploads and readbacks need. */
void gl_state_prepare_transfers(const GladGLContext *gl, gl_transfer_state *saved);
void gl_state_restore_transfers(const GladGLContext *gl, const gl_transfer_state *saved);

/* Sets the state that every draw of ours relies on, and that no pipeline sets. */
void gl_state_prepare_drawing(const GladGLContext *gl);
