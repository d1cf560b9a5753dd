/* Holds all the inputs of one image, with every default resolved. It owns nothing that it points to. */
#pragma once

#include "render/camera.h"
#include "render/environment.h"
#include "render/scene.h"

typedef struct frame {
    scene *scene;
    camera camera;
    bool has_camera_angles; /* if set, a camera with no position frames the subject from these angles */
    float azimuth, elevation;
    hm_up_axis up_axis;
    bool has_projection; /* the host has given clip_from_world */
    mat4 clip_from_world;
    hm_batching batching;
    hm_loading loading;
    report *reloads;        /* receives failed texture reloads; NULL unless reloading is on */
    vec3 subject_bounds[2]; /* the scene's bounds without the ground; a point if the scene is empty */
    environment *environment;
    float environment_rotation, environment_intensity;
    bool is_studio;
    hm_quality quality;
    hm_light lights[HM_MAX_LIGHTS];
    uint32_t light_count;
    float time, turn;
    hm_view view;
    /* The frame is drawn only to compile programs, so no texture is read unless loading is eager. */
    bool is_warm_up;
    /* The most pixels that one unit of u or v can cover, or 0 if that is unknown. Textures are shrunk to this
       resolution. */
    float pixels_per_uv;

    hm_background background;
    float background_color[3];
    hm_tone_map tone_map;
    float exposure, bloom;
    bool uses_host_target, is_linear; /* is_linear applies only to the host's framebuffer */
    uint32_t host_samples;
    image target; /* RGBA, as HM_SAMPLE_U8 or HM_SAMPLE_F32 */

    const char *cache_folder; /* may be NULL */
    report *report;           /* receives shader errors */
    hm_render_stats stats;
} frame;

/* Returns whether the view shows lighting, as opposed to one property of the surface. */
static inline bool frame_is_lit(const frame *frame) {
    return frame->view == HM_VIEW_SHADED || frame->view == HM_VIEW_DIFFUSE || frame->view == HM_VIEW_SPECULAR;
}

/* Returns whether the view's values are written without the sRGB curve. */
static inline bool frame_is_data(const frame *frame) {
    return !frame_is_lit(frame) && frame->view != HM_VIEW_ALBEDO && frame->view != HM_VIEW_EMISSIVE;
}

/* Returns the supersampling factor along each side of a pixel. */
static inline uint32_t frame_scale(const frame *frame) {
    return frame->quality == HM_QUALITY_HIGH ? 2 : 1;
}
