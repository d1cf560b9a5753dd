// Turns the scene's linear, premultiplied samples into the picture. Each sample is tone mapped before they are
// averaged, or one bright sample would fill its pixel and bring the jagged edge back.
#ifdef HM_VERTEX

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}

#else

HM_BLOCK(0) uniform hm_Output {
    vec4 hm_background[2];
    float hm_exposure_scale;
    float hm_checker_side;
};

#if HM_SAMPLES > 1
HM_TEXTURE(0, 1) uniform sampler2DMS hm_scene;
#define HM_ROWS textureSize(hm_scene).y
#else
HM_TEXTURE(0, 1) uniform sampler2D hm_scene;
#define HM_ROWS textureSize(hm_scene, 0).y
#endif

layout(location = 0) out vec4 hm_picture;

vec3 hm_srgb_encode(vec3 c) {
    return mix(1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThanEqual(c, vec3(0.0031308)));
}

vec4 hm_develop(vec4 stored) {
    // Half floats overflow to infinity, and a custom shader may write anything.
    vec3 color = mix(clamp(stored.rgb, 0.0, HM_IS_FLOAT == 1 ? 1e30 : 65504.0), vec3(0.0), isnan(stored.rgb));
    color *= hm_exposure_scale;
#if HM_IS_FLOAT
    return vec4(color, stored.a);
#else
    // Additive light has colour but no coverage.
    float coverage = stored.a > 0.0 ? stored.a : 1.0;
    return vec4(HM_TONE_MAP(min(color / coverage, 1e9)) * coverage, stored.a);
#endif
}

void main() {
    // The scene was drawn bottom row first, and the picture is top row first.
    ivec2 at = ivec2(gl_FragCoord.x, float(HM_ROWS) - gl_FragCoord.y);
    vec4 color = vec4(0.0);
    for (int i = 0; i < HM_SAMPLES; i++)
        color += hm_develop(texelFetch(hm_scene, at, i)) / float(HM_SAMPLES);

    vec2 square = floor(gl_FragCoord.xy / hm_checker_side);
    vec4 background = fract(0.5 * (square.x + square.y)) < 0.25 ? hm_background[0] : hm_background[1];
#if HM_IS_DATA && !HM_IS_FLOAT
    background.rgb = hm_srgb_encode(background.rgb);
#endif
    color += background * (1.0 - color.a);

    // Straight alpha can show additive light only by giving it some coverage.
    float brightest = min(max(max(color.r, color.g), color.b), 1.0);
    color.a = HM_IS_FLOAT == 0 || color.a == 0.0 ? max(color.a, brightest) : color.a;
    color.rgb /= max(color.a, 1e-20);
#if !HM_IS_DATA && !HM_IS_FLOAT
    color.rgb = hm_srgb_encode(color.rgb);
#endif
    hm_picture = color;
}

#endif
