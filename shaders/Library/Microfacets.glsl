// Implements the terms of the reflection model. docs/internals/shading.md derives each formula.
HM_TEXTURE(0, 2) uniform sampler2D hm_brdf_table;

// Lights are points, so without this minimum a perfect mirror would show no highlight.
const float HM_MIN_ALPHA = 0.045 * 0.045;

// A refracted sample represents more directions the further its microfacet is tilted. It blurs the sky by this fraction
// of the tilt.
const float HM_TAIL_BLUR = 0.03;

// Describes a GGX lobe: the tangent, bitangent and normal, and alpha along the first two.
struct hm_Lobe {
    mat3 frame;
    vec2 alpha;
};

// Bends a normal back to the silhouette if a normal map has turned it away from the eye.
vec3 hm_visible_normal(vec3 n) {
    return hm_normalize(n - viewDir * min(dot(n, viewDir) - 1e-3, 0.0));
}

hm_Lobe hm_lobe(vec3 n, vec3 tangent, vec2 alpha) {
    vec3 b = cross(n, tangent);
    b = hm_normalize(dot(b, b) > 1e-12 ? b : cross(n, abs(n.x) < 0.6 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
    return hm_Lobe(mat3(cross(b, n), b, n), alpha);
}

// Returns the GGX distribution. This function and the next take vectors in the lobe's frame.
float hm_ggx(vec3 h, vec2 alpha) {
    vec3 stretched = vec3(h.xy / alpha, h.z);
    float spread = max(dot(stretched, stretched), 1e-9);
    return 1.0 / (HM_PI * alpha.x * alpha.y * spread * spread);
}

// Returns height-correlated Smith shadowing, divided by 4 (n.l)(n.v).
float hm_visibility(vec3 l, vec3 v, vec2 alpha) {
    return 0.5 / max(l.z * length(vec3(v.xy * alpha, v.z)) + v.z * length(vec3(l.xy * alpha, l.z)), 1e-12);
}

// Returns D * V * (n.l), for a light.
float hm_specular_term(hm_Lobe lobe, vec3 toward) {
    vec3 l = toward * lobe.frame, v = viewDir * lobe.frame;
    vec2 alpha = max(lobe.alpha, HM_MIN_ALPHA);
    return l.z > 0.0 ? hm_ggx(hm_normalize(l + v), alpha) * hm_visibility(l, v, alpha) * l.z : 0.0;
}

vec3 hm_fresnel(vec3 f0, vec3 f90, float cosine) {
    float edge = clamp(1.0 - cosine, 0.0, 1.0);
    float edge2 = edge * edge;
    return mix(f0, f90, edge2 * edge2 * edge);
}

// Returns the exact reflectance of a smooth boundary, where `ratio` is the far side's index over the near side's.
float hm_dielectric_fresnel(float cosine, float ratio) {
    cosine = clamp(cosine, 1e-4, 1.0);
    float squared = ratio * ratio - 1.0 + cosine * cosine, far = sqrt(max(squared, 0.0));
    vec2 near = cosine * vec2(1.0, ratio * ratio), amplitudes = (near - far) / (near + far);
    return squared > 0.0 ? 0.5 * dot(amplitudes, amplitudes) : 1.0;
}

// Returns the coefficient of Beer's law for a volume that leaves `color` after a distance, where 0 stands for infinity.
vec3 hm_absorption(vec3 color, float distance) {
    return distance > 0.0 ? -log(clamp(color, 1e-12, 1.0)) / max(distance, 1e-20) : vec3(0.0);
}

vec3 hm_f0_between(vec3 ior, float other) {
    vec3 contrast = (ior - other) / (ior + other);
    return contrast * contrast;
}

// Reads the BRDF table. A single bounce off GGX reflects f0 * x + f90 * y of the light, and sheen reflects z.
vec3 hm_brdf_lookup(float n_dot_v, float roughness) {
    vec2 texel = 0.5 + 31.0 * vec2(sqrt(n_dot_v), roughness);
    // The table may be one corner of a larger texture: see Rays.glsl.
    return textureLod(hm_brdf_table, min(texel, 31.5) / vec2(textureSize(hm_brdf_table, 0)), 0.0).xyz;
}

// Returns the light that the first bounce loses to other microfacets and later bounces return. It is a geometric series
// in the mean Fresnel term.
vec3 hm_multiple_scattering(vec3 f0, vec3 f90, vec2 shares) {
    float lost = max(1.0 - shares.x - shares.y, 0.0);
    vec3 mean = f0 + (f90 - f0) / 21.0;
    return (f0 * shares.x + f90 * shares.y) * mean * lost / (1.0 - mean * lost);
}

#ifdef HM_CLASSIC_BRDF
// Returns the textbook Cook-Torrance term without Fresnel, times (n.l).
float hm_classic_specular_term(hm_Lobe lobe, vec3 toward, float roughness) {
    vec3 l = toward * lobe.frame, v = viewDir * lobe.frame;
    float k = (roughness + 1.0) * (roughness + 1.0) / 8.0, n_dot_l = max(l.z, 0.0);
    float d = hm_ggx(hm_normalize(l + v), vec2(max(roughness * roughness, HM_MIN_ALPHA)));
    return d * n_dot_l / (4.0 * mix(n_dot_l, 1.0, k) * mix(v.z, 1.0, k));
}
#endif
