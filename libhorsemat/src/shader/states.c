#include "shader/states.h"

static const char *const CULL_MODES[] = {"back", "front", "none", NULL};
static const char *const DEPTH_FUNCS[] = {"less_equal",    "less",   "equal", "not_equal", "greater",
                                          "greater_equal", "always", "never", NULL};
static const char *const BLEND_MODES[] = {"opaque",   "mask",     "alpha", "premultiplied",
                                          "additive", "multiply", NULL};
static const char *const QUEUES[] = {"background", "opaque", "mask", "transparent", "overlay", NULL};
static const int32_t QUEUE_VALUES[] = {HM_RENDER_QUEUE_BACKGROUND, HM_RENDER_QUEUE_OPAQUE,
                                       HM_RENDER_QUEUE_MASK, HM_RENDER_QUEUE_TRANSPARENT,
                                       HM_RENDER_QUEUE_OVERLAY};

#define STATE(member, kind) FIELD(states, member, #member, kind)

/* The rows are in the order of hm_state_flag's bits. */
const field STATE_FIELDS[] = {
    {STATE(cull_mode, FIELD_CHOICE), .choices = CULL_MODES, .help = "Which faces are culled. Default: back."},
    {STATE(depth_test, FIELD_BOOL), .help = "Whether nearer surfaces hide this one. Default: true."},
    {STATE(depth_write, FIELD_BOOL),
     .help = "Whether this surface hides others. Default: true unless blended."},
    {STATE(depth_func, FIELD_CHOICE), .choices = DEPTH_FUNCS,
     .help = "The comparison that the depth test uses. Default: less_equal."},
    {STATE(blend_mode, FIELD_CHOICE), .choices = BLEND_MODES,
     .help = "How the surface is combined with what is behind it. Default: opaque."},
    {STATE(render_queue, FIELD_INTEGER), .choices = QUEUES, .choice_values = QUEUE_VALUES, .maximum = 5000,
     .help = "The drawing order, lowest first. The names stand for 1000, 2000, 2450, 3000 and 4000. "
             "The default depends on blend_mode."},
    {STATE(cast_shadows, FIELD_BOOL),
     .help = "Whether this surface casts shadows. Default: true unless blended."},
    {STATE(receive_shadows, FIELD_BOOL), .help = "Whether shadows fall on this surface. Default: true."},
    {0},
};

const char *states_blend_name(hm_blend_mode mode) {
    return BLEND_MODES[mode];
}

states states_resolve(const states *of_shader, const states *of_material) {
    states given = *of_shader;
    fields_merge(STATE_FIELDS, of_material, &given);
    bool is_solid = !states_is_blended(given.blend_mode);
    states all = {.given = (1U << (COUNT_OF(STATE_FIELDS) - 1)) - 1,
                  .render_queue =
                      given.blend_mode == HM_BLEND_MODE_MASK ? HM_RENDER_QUEUE_MASK : HM_RENDER_QUEUE_OPAQUE,
                  .depth_test = true,
                  .depth_write = is_solid,
                  .cast_shadows = is_solid,
                  .receive_shadows = true};
    if (!is_solid)
        all.render_queue = HM_RENDER_QUEUE_TRANSPARENT;
    fields_merge(STATE_FIELDS, &given, &all);
    return all;
}
