// Implements the lobes and Fresnel terms of the layers, each compiled only where it is used.

#ifdef HM_LAYER_SHEEN
// Returns Conty and Kulla's fit for the shadowing of upright fibres. src/render/brdf_table.c integrates the same
// lobe.
float hm_sheen_fit(float x, float alpha) {
    float t = (1.0 - alpha) * (1.0 - alpha);
    vec4 k = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), t);
    return k.x / (1.0 + k.y * pow(max(x, 1e-9), k.z)) + k.w * x + mix(-4.32054, -4.85967, t);
}

float hm_sheen_lambda(float cosine, float alpha) {
    float fit = hm_sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(cosine < 0.5 ? fit : 2.0 * hm_sheen_fit(0.5, alpha) - fit);
}

float hm_sheen_alpha(float roughness) {
    return max(roughness * roughness, 0.07 * 0.07);
}

// Returns sheen's D * V * (n.l).
float hm_sheen(vec3 n, vec3 l, float n_dot_v, float roughness) {
    float alpha = hm_sheen_alpha(roughness), n_dot_l = dot(n, l), n_dot_h = dot(n, hm_normalize(l + viewDir));
    float d = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-12), 0.5 / alpha) / (2.0 * HM_PI);
    float hidden = hm_sheen_lambda(n_dot_v, alpha) + hm_sheen_lambda(n_dot_l, alpha);
    return n_dot_l > 0.0 ? d / ((1.0 + hidden) * 4.0 * n_dot_v) : 0.0;
}
#endif

#ifdef HM_LAYER_IRIDESCENCE
// Returns the eye's response to a cosine over wavenumber. It uses Belcour and Barla's Gaussians for X, Y, Z and the
// second peak of X, with lengths in micrometres.
vec3 hm_fringe_color(float path, vec3 shift) {
    const vec4 AREA = vec4(0.846589, 1.000219, 1.001123, 0.153868);
    const vec4 CENTER = vec4(1.6810, 1.7953, 2.2084, 2.2399);
    const vec4 VARIANCE = vec4(0.0043278, 0.0093046, 0.0066121, 0.0045282);
    const mat3 TO_RGB = mat3(3.2404542, -1.5371385, -0.4985314, -0.9692660, 1.8760108, 0.0415560,
                             0.0556434, -0.2040259, 1.0572252);
    float phase = 2.0 * HM_PI * path;
    vec4 humps = AREA * cos(CENTER * phase + shift.xyzx) * exp(-VARIANCE * phase * phase);
    return vec3(humps.x + humps.w, humps.yz) * TO_RGB;
}

// Returns the reflectance of a thin film in air over a base, to the second order of interference.
vec3 hm_thin_film(vec3 base_f0, float ior, float nanometres, float cosine) {
    float inside = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ior * ior), 0.0));
    vec3 root = sqrt(min(base_f0 + 1e-4, 0.9999)), base_ior = (1.0 + root) / (1.0 - root);
    vec3 top = hm_fresnel(hm_f0_between(vec3(ior), 1.0), vec3(1.0), cosine);
    vec3 bottom = hm_fresnel(hm_f0_between(base_ior, ior), vec3(1.0), inside);
    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 through = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    vec3 shift = HM_PI * (1.0 + vec3(lessThan(base_ior, vec3(ior))));
    float path = min(2e-3 * ior * nanometres * inside, 100.0);
    vec3 amplitude = 2.0 * (through - (1.0 - top)) * sqrt(round_trip);
    vec3 fringes = hm_fringe_color(path, shift) + sqrt(round_trip) * hm_fringe_color(2.0 * path, 2.0 * shift);
    return clamp(top + through + amplitude * fringes, 0.0, 1.0);
}
#endif

#if defined(HM_LAYER_TRANSMISSION) || defined(HM_LAYER_DIFFUSE_TRANSMISSION)
float hm_world_thickness(Surface s) {
    return max(s.thickness, 0.0) * pow(abs(determinant(mat3(hm_world_from_object))) + 1e-30, 1.0 / 3.0);
}

// Returns the fraction of light that passes through the volume's whole thickness.
vec3 hm_transmittance(Surface s) {
    return exp(-hm_absorption(s.attenuation_color, s.attenuation_distance) * hm_world_thickness(s));
}
#endif
