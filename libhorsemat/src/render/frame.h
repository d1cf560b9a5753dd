/* Holds everything that one image is made from, with no default left open. It borrows all that it points
   to. */
#pragma once

#include "render/camera.h"
#include "render/environment.h"
#include "render/scene.h"

typedef struct frame {
    scene *scene;
    camera camera;
    bool has_camera_angles; /* from which a camera with no position frames the subject */
    float azimuth, elevation;
    hm_up_axis up_axis;
    bool has_projection; /* of the host's own */
    mat4 clip_from_world;
    hm_batching batching;
    hm_loading loading;
    report *reloads;        /* for textures that fail to reload; NULL unless reloading is on */
    vec3 subject_bounds[2]; /* the scene's, without the ground; a point if it is empty */
    environment *environment;
    float environment_rotation, environment_intensity;
    bool is_studio;
    hm_quality quality;
    hm_light lights[HM_MAX_LIGHTS];
    uint32_t light_count;
    float time, turn;
    hm_view view;
    bool is_warm_up; /* drawn only to compile programs, so no texture is read unless loading is eager */
    /* At most this many pixels lie along one unit of u or v; 0 if that is unknown. Maps are shrunk to it. */
    float pixels_per_uv;

    hm_background background;
    float background_color[3];
    hm_tone_map tone_map;
    float exposure, bloom;
    bool uses_host_target,
        is_linear; /* whether it goes to the host's framebuffer, and then whether as linear light */
    uint32_t host_samples;
    image target; /* RGBA, as HM_SAMPLE_U8 or HM_SAMPLE_F32 */

    const char *cache_folder; /* may be NULL */
    report *report;           /* for shaders' errors */
    hm_render_stats stats;
} frame;

/* Returns whether the view shows light, and not a property of the surface. */
static inline bool frame_is_lit(const frame *frame) {
    return frame->view == HM_VIEW_SHADED || frame->view == HM_VIEW_DIFFUSE || frame->view == HM_VIEW_SPECULAR;
}

/* Returns whether the view is written as it is, with no sRGB curve. */
static inline bool frame_is_data(const frame *frame) {
    return !frame_is_lit(frame) && frame->view != HM_VIEW_ALBEDO && frame->view != HM_VIEW_EMISSIVE;
}

/* Returns the supersampling factor along each side of a pixel. */
static inline uint32_t frame_scale(const frame *frame) {
    return frame->quality == HM_QUALITY_HIGH ? 2 : 1;
}
