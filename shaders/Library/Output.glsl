// Converts the scene's linear, premultiplied samples to the image. Each sample is tone mapped before averaging, since
// one bright sample would otherwise dominate its pixel and undo the anti-aliasing.
#ifdef HM_VERTEX

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}

#else

HM_BLOCK(0) uniform hm_Output {
    vec4 hm_background[2];
    float hm_exposure_scale;
    float hm_checker_side;
    float hm_bloom;
    float hm_first_row; // the first row of this band of the image
    vec2 hm_image_size;
};

#if HM_SAMPLES > 1
HM_TEXTURE(0, 1) uniform sampler2DMS hm_scene;
#define HM_ROWS textureSize(hm_scene).y
#else
HM_TEXTURE(0, 1) uniform sampler2D hm_scene;
#define HM_ROWS textureSize(hm_scene, 0).y
#endif

layout(location = 0) out vec4 hm_output_color;

#if HM_HAS_BLOOM
HM_TEXTURE(0, 2) uniform sampler2D hm_bloom_source;

// Returns the mean of six blurs, each twice as wide as the one before, up to a tenth of the image.
vec3 hm_blurred(vec2 uv) {
    vec2 size = vec2(textureSize(hm_bloom_source, 0));
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 6 * 16; i++) {
        float texel = max(size.x, size.y) / 16.0 / exp2(float(i / 16)), turn = 2.39996 * float(i);
        vec2 offset = 0.42 * sqrt(float(i % 16) + 0.5) * texel * vec2(cos(turn), sin(turn));
        vec2 at = uv + offset / size;
        vec3 tap = textureLod(hm_bloom_source, at, log2(texel)).rgb;
        sum += mix(clamp(tap, 0.0, 1e30), vec3(0.0), isnan(tap));
    }
    return sum / (6.0 * 16.0);
}
#endif

vec4 hm_expose_sample(vec4 stored, vec3 glow) {
    // Half floats overflow to infinity, and a custom shader may write anything.
    vec3 color = mix(clamp(stored.rgb, 0.0, hm_exposure_scale < 1.0 / 64.0 || HM_IS_FLOAT == 1 ? 1e30 : 65504.0), vec3(0.0), isnan(stored.rgb));
    color = min(mix(color, glow, hm_bloom) * hm_exposure_scale, 1e30);
#if HM_IS_FLOAT
    return vec4(color, stored.a);
#else
    // Additive light has colour but no coverage.
    float coverage = stored.a > 0.0 ? stored.a : 1.0;
    return vec4(HM_TONE_MAP(min(color / coverage, 1e9)) * coverage, stored.a);
#endif
}

void main() {
    // The scene was drawn bottom row first, and the image is top row first.
    vec2 pixel = gl_FragCoord.xy + vec2(0.0, hm_first_row);
    vec3 glow = vec3(0.0);
#if HM_HAS_BLOOM
    glow = hm_blurred(vec2(pixel.x, hm_image_size.y - pixel.y) / hm_image_size);
#endif
    const int COUNT = HM_SCALE * HM_SCALE * HM_SAMPLES;
    vec4 color = vec4(0.0);
    for (int i = 0; i < COUNT; i++) {
        ivec2 at = HM_SCALE * ivec2(gl_FragCoord.xy) + ivec2(i / HM_SAMPLES % HM_SCALE, i / HM_SAMPLES / HM_SCALE);
        color += hm_expose_sample(texelFetch(hm_scene, ivec2(at.x, HM_ROWS - 1 - at.y), i % HM_SAMPLES), glow) / float(COUNT);
    }

    vec2 square = floor(pixel / hm_checker_side);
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
    hm_output_color = color;
}

#endif
