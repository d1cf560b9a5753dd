#include "preview/studio.h"

#include "image/panorama.h"

enum { WIDTH = 512, HEIGHT = 256 };

/* Describes a glowing rectangle that faces the origin, from distance 1. */
typedef struct soft_box {
    vec3 toward;
    vec2 half_size;
    float radiance;
} soft_box;

static const soft_box BOXES[] = {
    {{-0.62f, 0.58f, 0.53f}, {0.46f, 0.34f}, 6.5f}, /* key: above, to the left of the camera */
    {{0.90f, 0.12f, 0.42f}, {0.18f, 0.60f}, 3.6f},  /* fill: a tall strip on the right */
    {{0.35f, 0.62f, -0.70f}, {0.70f, 0.20f}, 3.0f}, /* rim: behind and above */
};

static float box_radiance(soft_box box, vec3 direction) {
    vec3 right, up;
    float facing = glm_vec3_dot(direction, box.toward);
    if (facing < 0.5f)
        return 0;
    glm_vec3_crossn(GLM_YUP, box.toward, right);
    glm_vec3_crossn(box.toward, right, up);
    float x = fabsf(glm_vec3_dot(direction, right)) / facing, y = fabsf(glm_vec3_dot(direction, up)) / facing;
    const float corner = 0.06f, feather = 0.03f;
    float outside =
        hypotf(fmaxf(x - box.half_size[0] + corner, 0), fmaxf(y - box.half_size[1] + corner, 0)) - corner;
    float hot_spot = 1 - 0.25f * (glm_pow2(x / box.half_size[0]) + glm_pow2(y / box.half_size[1]));
    return box.radiance * fmaxf(hot_spot, 0) * (1 - glm_smoothstep(-feather, feather, outside));
}

/* Returns the room's radiance: a pool of light on the floor that fades into a dark horizon, and walls that
   are bright on the key light's side and dark on the other. Polished metal shows only its surroundings, so
   the room needs that contrast. */
static float room_radiance(const vec3 direction) {
    float height = direction[1],
          key_side = glm_smoothstep(-0.7f, 0.9f, 0.35f * direction[2] - 0.94f * direction[0]);
    float floor = glm_lerp(0.04f, 0.50f, glm_smoothstep(0.08f, 0.95f, -height)) * (0.7f + 0.5f * key_side);
    float walls =
        glm_lerp(0.07f, 0.75f, key_side) * glm_lerp(1, 0.22f, glm_smoothstep(-0.05f, 0.55f, height));
    float ceiling = 0.30f * glm_smoothstep(0.55f, 1, height);
    return glm_lerp(floor, walls + ceiling, glm_smoothstep(-0.14f, -0.04f, height));
}

static hm_status generate(const host *host, const void *unused, image *panorama) {
    (void)unused;
    *panorama = (image){NULL, WIDTH, HEIGHT, 4, HM_SAMPLE_F32};
    float *texel = panorama->pixels = host_alloc_raw(host, image_size(panorama));
    if (!texel)
        return FAIL_MEMORY();
    vec3 equator[WIDTH];
    for (size_t x = 0; x < WIDTH; x++)
        panorama_direction(((float)x + 0.5f) / WIDTH, 0.5f, equator[x]);
    for (size_t y = 0; y < HEIGHT; y++) {
        float down = GLM_PIf * (((float)y + 0.5f) / HEIGHT), ring = sinf(down), up = cosf(down);
        for (size_t x = 0; x < WIDTH; x++, texel += 4) {
            vec3 direction = {ring * equator[x][0], up, ring * equator[x][2]};
            float radiance = room_radiance(direction);
            for (size_t i = 0; i < COUNT_OF(BOXES); i++)
                radiance += box_radiance(BOXES[i], direction);
            glm_vec4_fill(texel, radiance);
        }
    }
    return HM_OK;
}

hm_status studio_create_environment(const host *host, const char *cache, environment **out) {
    return environment_from_generator(host, generate, NULL, 0, cache, out);
}

/* Returns the key light. It shines from inside the key soft box, so that a glossy surface shows one highlight
   and not two. */
hm_light studio_key_light(void) {
    const float *toward = BOXES[0].toward;
    return (hm_light){
        .direction = {-toward[0], -toward[1], -toward[2]}, .color = {1, 1, 1}, .intensity = 0.7f};
}
