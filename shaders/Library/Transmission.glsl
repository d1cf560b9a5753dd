// Computes the light that shows through glass.
#ifdef HM_LAYER_TRANSMISSION

#ifdef HM_SCENE_COLOR
HM_TEXTURE(0, 4) uniform sampler2D hm_scene_color; // the opaque part of the image, premultiplied
#endif

// Describes the volume behind a fragment. Without ray tracing, it is modelled as a slab where the surface is flat, and
// as a sphere where it curves.
struct hm_Volume {
    float ior, specular, alpha, thickness, roundness;
    vec3 absorption;
};

// Returns the GGX alpha of light through a thin wall. Roughness scatters light only as far as the surface bends it.
float hm_transmission_alpha(Surface s) {
    return s.roughness * s.roughness * clamp(2.0 * s.ior - 2.0, 0.0, 1.0);
}

vec2 hm_on_screen(vec3 point) {
    vec4 clip = hm_screen_from_world * vec4(point, 1.0);
    return clip.xy / max(clip.w, 1e-6);
}

// Composites the background over the sky, for light that arrives along `direction` from the image position `seen`. The
// background is a card behind the subject. Light that is bent far enough comes from beyond its edge, which gives glass
// its outline.
vec3 hm_over_sky(vec3 sky, vec2 seen, vec3 direction, float blur) {
    vec4 backdrop = hm_backdrop_at(seen, 10.0 * blur);
    float on_card = backdrop.a > 0.0 ? smoothstep(0.5, 0.95, -dot(direction, viewDir)) : 0.0;
    return mix(sky, backdrop.rgb, on_card);
}

// Returns the premultiplied colour of the opaque objects at a position in the image.
vec4 hm_scene_through(vec2 seen, float blur) {
    vec4 scene = vec4(0.0);
#ifdef HM_SCENE_COLOR
    vec2 uv = 0.5 + 0.5 * seen, size = vec2(textureSize(hm_scene_color, 0));
    float texels = max(0.5 * blur * size.y, 1.0);
    for (int i = 0; i < 8; i++) {
        vec2 offset = 0.25 * sqrt(float(i) + 0.5) * vec2(cos(2.39996 * float(i)), sin(2.39996 * float(i)));
        scene += clamp(textureLod(hm_scene_color, uv + offset * texels / size, log2(texels)), 0.0, 1e30) / 8.0;
    }
#endif
    return scene;
}

// Returns a sampled microfacet normal at high quality, and otherwise the surface's normal. It advances `u`.
vec3 hm_volume_facet(hm_Volume volume, vec3 n, vec3 ray, inout vec2 u) {
#ifdef HM_TRUE_LOBE
    vec2 point = u;
    u = hm_next_point(u);
    return hm_sample_facet(n, ray, volume.thickness > 0.0 ? volume.alpha : 0.0, point);
#else
    return n;
#endif
}

// Returns the GGX alpha that blurs the sky as much as crossing the volume does. Tilting a microfacet bends the ray by
// `bend` times that angle, where a mirror would bend it by twice the angle. A sphere refocuses most of what the first
// surface scatters.
float hm_volume_blur(hm_Volume volume, float n_dot_v) {
    if (volume.thickness == 0.0)
        return 0.5 * volume.alpha * min(2.0 * volume.ior - 2.0, 1.0);
#ifdef HM_TRUE_LOBE
    return 0.0; // the facets are sampled
#else
    float bend = (sqrt(volume.ior * volume.ior - 1.0 + n_dot_v * n_dot_v) - n_dot_v) * inversesqrt(max(n_dot_v, 0.2));
    return 0.5 * volume.alpha * bend * mix(1.6, 1.15, volume.roundness);
#endif
}

// Returns the light that comes through the slab or the sphere, directly and after one or two internal reflections.
vec3 hm_through_volume(hm_Volume volume, vec3 n, vec2 u) {
    float blur = hm_volume_blur(volume, dot(n, viewDir));
    vec3 facet = hm_volume_facet(volume, n, -viewDir, u), ray = refract(-viewDir, facet, 1.0 / volume.ior);
    blur += HM_TAIL_BLUR * distance(facet, n);
    vec3 position = v_position, weight = vec3(1.0), sum = vec3(0.0);
    for (int i = 0; i < 3; i++) {
        float chord = volume.thickness * mix(1.0, abs(dot(n, ray)), volume.roundness);
        position += ray * chord;
        weight *= exp(-volume.absorption * chord);
        n = hm_normalize(mix(-n, reflect(n, ray), volume.roundness));
        facet = i < 2 ? hm_volume_facet(volume, -n, ray, u) : -n;
        blur += HM_TAIL_BLUR * distance(facet, -n);
        vec3 outside = refract(ray, facet, volume.ior);
        float fresnel = i < 2 && volume.thickness > 0.0 ? hm_dielectric_fresnel(-dot(facet, ray), 1.0 / volume.ior) : 0.0;
        fresnel *= fresnel < 1.0 ? volume.specular : 1.0;
        ray = reflect(ray, facet);
        outside = outside == vec3(0.0) ? ray : outside;

        // A pixel covers a range of directions, which blurs the sky as roughness would.
        float spread = blur;
#ifndef HM_TRUE_LOBE
        spread = sqrt(blur * blur + min(0.005 * (dot(dFdx(outside), dFdx(outside)) + dot(dFdy(outside), dFdy(outside))), 0.01));
#endif
        vec3 behind = hm_radiance(outside, spread);
        if (i == 0) { // objects are assumed to be one thickness behind the glass
            vec2 seen = hm_on_screen(position + outside * volume.thickness);
            vec4 scene = hm_scene_through(seen, blur);
            behind = scene.rgb + (1.0 - scene.a) * hm_over_sky(behind, seen, outside, blur);
        }
        sum += weight * (1.0 - fresnel) * behind;
        weight *= fresnel;
        blur += 0.9 * volume.alpha; // a reflection scatters more than a refraction does
    }
    return sum;
}

#ifdef HM_RAYS
// Traces one path through the scene's glass. Returns its light times its weight in rgb, and its weight in alpha. The
// light is `untraced` if the mesh has no far side.
vec4 hm_through_scene(Surface s, hm_Volume volume, vec3 origin, vec3 n, vec3 u, vec3 untraced) {
    bool is_volume = volume.thickness > 0.0 && hm_facing() > 0.0;
    vec3 facet = hm_sample_facet(n, -viewDir, volume.alpha, u.xy);
    vec3 ray = is_volume ? refract(-viewDir, facet, 1.0 / volume.ior) : -viewDir;
    hm_Path path = hm_start_path(origin, ray, is_volume ? volume.absorption : vec3(0.0));
    path.ior_shift = volume.ior - clamp(s.ior, 1.0, 100.0);
    path.blur = is_volume ? HM_TAIL_BLUR * distance(facet, n) : hm_volume_blur(volume, dot(n, viewDir));
    vec3 next = vec3(hm_next_point(u.xy), u.z);
#ifdef HM_SCENE_COLOR
    hm_trace_path(s, 12, true, next, path);
#else
    hm_trace_path(s, 12, false, next, path);
#endif
    vec2 seen = hm_on_screen(path.origin + (path.is_on_opaque ? 0.0 : volume.thickness) * path.direction);
    vec4 scene = path.is_on_opaque || !hm_ray_scene.covers_all_opaque ? hm_scene_through(seen, path.blur) : vec4(0.0);
    vec3 behind = hm_over_sky(hm_radiance(path.sky_direction, path.blur), seen, path.sky_direction, path.blur);
    behind = path.is_on_opaque && scene.a > 0.0 ? scene.rgb / scene.a : scene.rgb + (1.0 - scene.a) * behind;
    return path.sample_weight * vec4(path.walls > 0 || !is_volume ? path.light + path.weight * behind : untraced, 1.0);
}
#endif

#if defined(HM_RAYS)
const int HM_VOLUME_SAMPLES = 6;
#elif defined(HM_TRUE_LOBE) && defined(HM_LAYER_DISPERSION)
const int HM_VOLUME_SAMPLES = 12;
#elif defined(HM_TRUE_LOBE)
const int HM_VOLUME_SAMPLES = 10;
#elif defined(HM_LAYER_DISPERSION)
const int HM_VOLUME_SAMPLES = 3;
#else
const int HM_VOLUME_SAMPLES = 1;
#endif

// Returns the light that comes through the volume, after absorption.
vec3 hm_transmitted_radiance(Surface s, vec3 n) {
    float ior = clamp(s.ior, 1.0, 100.0), thickness = hm_world_thickness(s);
    float curvature = length(fwidth(normal)) / max(length(fwidth(v_position)), 1e-20);
    hm_Volume volume = hm_Volume(ior, s.specular, s.roughness * s.roughness, thickness, clamp(0.65 * curvature * thickness, 0.0, 1.0),
                                 hm_absorption(s.attenuation_color, s.attenuation_distance));
#ifdef HM_RAYS
    vec3 untraced = hm_through_volume(volume, n, hm_sample_point(0, 1).xy), origin = v_position - hm_ray_offset();
#endif
    vec3 sum = vec3(0.0), weights = vec3(0.0);
    for (int i = 0; i < HM_VOLUME_SAMPLES; i++) {
        vec3 channels = vec3(1.0);
#ifdef HM_LAYER_DISPERSION // each sample is of one channel, and the Abbe number is 20 / dispersion
        channels = vec3(equal(ivec3(i % 3), ivec3(0, 1, 2)));
        volume.ior = max(ior + (ior - 1.0) * max(s.dispersion, 0.0) / 40.0 * float(i % 3 - 1), 1.0);
        int index = i / 3, count = HM_VOLUME_SAMPLES / 3;
#else
        int index = i, count = HM_VOLUME_SAMPLES;
#endif
#if defined(HM_RAYS)
        vec4 light = hm_through_scene(s, volume, origin, n, hm_sample_point(index, count).xzy, untraced);
#elif defined(HM_TRUE_LOBE)
        vec4 light = vec4(hm_through_volume(volume, n, hm_sample_point(index, count).xy), 1.0);
#else
        vec4 light = vec4(hm_through_volume(volume, n, vec2(0.0)), 1.0);
#endif
        sum += channels * light.rgb;
        weights += channels * light.a;
    }
    return sum / weights;
}

#endif
