// The reflection model. docs/shading.md derives each formula.
HM_TEXTURE(0, 2) uniform sampler2D hm_brdf_table;

// A lamp is a point, so a perfect mirror would never show it.
const float HM_LEAST_LAMP_ROUGHNESS = 0.045;

// What all lights share at one point.
struct hm_Shading {
    vec3 n;
    float n_dot_v;
    float alpha;
    vec3 f0;
    float f90;
    vec3 glossy;    // the share of light that leaves after one bounce off the microfacets
    vec3 scattered; // after several
    vec3 diffuse;   // from under the surface
};

// `cross` keeps 1 - (n.h)^2 exact where n.h is nearly 1, which is where the peak is.
float hm_ggx(vec3 n, vec3 h, float alpha) {
    vec3 off_peak = cross(n, h);
    float tilt = dot(n, h) * alpha;
    float k = alpha / max(dot(off_peak, off_peak) + tilt * tilt, 1e-12);
    return k * k / HM_PI;
}

// Height-correlated Smith, over 4 (n.l)(n.v).
float hm_visibility(float n_dot_l, float n_dot_v, float alpha) {
    float a2 = alpha * alpha;
    return 0.5 / (n_dot_l * sqrt(a2 + (1.0 - a2) * n_dot_v * n_dot_v) +
                  n_dot_v * sqrt(a2 + (1.0 - a2) * n_dot_l * n_dot_l));
}

vec3 hm_fresnel(vec3 f0, float f90, float cosine) {
    float edge = clamp(1.0 - cosine, 0.0, 1.0);
    float edge2 = edge * edge;
    return mix(f0, vec3(f90), edge2 * edge2 * edge);
}

// The share of light that one bounce reflects is f0 * x + f90 * y.
vec2 hm_split_sum(float n_dot_v, float roughness) {
    return textureLod(hm_brdf_table, (0.5 + 31.0 * vec2(sqrt(n_dot_v), roughness)) / 32.0, 0.0).xy;
}

// What the first bounce loses to other microfacets, and later bounces give back: a geometric series in the
// mean Fresnel term.
vec3 hm_scattered(vec3 f0, float f90, vec2 sums) {
    float lost = 1.0 - sums.x - sums.y;
    vec3 mean = f0 + (f90 - f0) / 21.0;
    return (f0 * sums.x + f90 * sums.y) * mean * lost / (1.0 - mean * lost);
}

hm_Shading hm_prepare_shading(Surface s, vec3 n) {
    hm_Shading shading;
    shading.n = n;
    shading.n_dot_v = clamp(dot(n, viewDir), 1e-4, 1.0);
    shading.alpha = s.roughness * s.roughness;

    float contrast = (s.ior - 1.0) / (s.ior + 1.0);
    vec3 dielectric_f0 = vec3(min(contrast * contrast, 1.0) * s.specular);
    vec3 metal_f0 = min(s.albedo, 1.0);
    shading.f0 = mix(dielectric_f0, metal_f0, s.metallic);
    shading.f90 = mix(s.specular, 1.0, s.metallic);

    // Metal and dielectric each keep their own energy, so any mix of the two does.
    vec2 sums = hm_split_sum(shading.n_dot_v, s.roughness);
    vec3 dielectric_scattered = hm_scattered(dielectric_f0, s.specular, sums);
    vec3 reflected = dielectric_f0 * sums.x + s.specular * sums.y + dielectric_scattered;
    shading.glossy = shading.f0 * sums.x + shading.f90 * sums.y;
    shading.scattered = mix(dielectric_scattered, hm_scattered(metal_f0, 1.0, sums), s.metallic);
    shading.diffuse = s.albedo * (1.0 - s.metallic) * (1.0 - reflected);
    return shading;
}

// The radiance that a lamp of unit irradiance gives.
vec3 hm_shade_lamp(hm_Shading shading, vec3 l) {
    float n_dot_l = clamp(dot(shading.n, l), 0.0, 1.0);
    float alpha = max(shading.alpha, HM_LEAST_LAMP_ROUGHNESS * HM_LEAST_LAMP_ROUGHNESS);
    vec3 h = hm_normalize(l + viewDir);
    vec3 glossy = hm_fresnel(shading.f0, shading.f90, dot(viewDir, h)) * hm_ggx(shading.n, h, alpha) *
                  hm_visibility(n_dot_l, shading.n_dot_v, alpha);
    return (glossy + (shading.scattered + shading.diffuse) / HM_PI) * n_dot_l;
}

// A glossy lobe is narrower than the hemisphere that `ao` was measured over, so less of it is hidden.
float hm_glossy_occlusion(hm_Shading shading, float ao) {
    return clamp(pow(shading.n_dot_v + ao, exp2(-16.0 * shading.alpha - 1.0)) - 1.0 + ao, 0.0, 1.0);
}

vec3 hm_shade_environment(hm_Shading shading, vec3 irradiance, float ao) {
    vec3 mirror = reflect(-viewDir, shading.n);
    // A pixel sees a spread of directions, which blurs the reflection as roughness would.
    vec3 across = dFdx(mirror), down = dFdy(mirror);
    float alpha = sqrt(shading.alpha * shading.alpha + min(0.02 * (dot(across, across) + dot(down, down)), 0.01));
    // A rough lobe leans from the mirror direction toward the normal.
    float gloss = 1.0 - shading.alpha;
    vec3 dominant = mix(shading.n, mirror, gloss * (sqrt(gloss) + shading.alpha));
    return shading.glossy * hm_radiance(dominant, alpha) * hm_glossy_occlusion(shading, ao) +
           (shading.scattered + shading.diffuse) * irradiance * ao;
}
