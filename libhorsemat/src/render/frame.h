/* Everything that one picture is made from, with no default left open. It borrows all that it points to. */
#pragma once

#include "render/camera.h"
#include "render/environment.h"
#include "render/scene.h"

typedef struct frame {
    scene *scene;
    camera camera;
    environment *environment;
    hm_light lights[HM_MAX_LIGHTS];
    uint32_t light_count;
    float time;
    hm_view view;
    bool is_rehearsal; /* only for its programs, so no texture is read */
    /* At most this many pixels lie along one unit of u or v; 0 if that is unknown. Maps are shrunk to it. */
    float pixels_per_uv;

    hm_background background;
    float background_color[3];
    hm_tone_map tone_map;
    float exposure;
    image target; /* RGBA, as HM_SAMPLE_U8 or HM_SAMPLE_F32 */

    const char *cache_folder; /* may be NULL */
    report *report;           /* for shaders' errors */
    hm_render_stats stats;
} frame;
