// Computes how light diffuses under the surface. The object is assumed to be a sphere, so the distance between two
// points follows from their normals.
#ifdef HM_LAYER_SUBSURFACE

// Most light leaves near where it entered, and a little travels far. Lengths are in units of the sphere's radius.
const vec2 HM_DIFFUSION_SHARES = vec2(0.9, 0.1), HM_DIFFUSION_LENGTHS = vec2(0.1, 0.6);

vec3 hm_diffusion_length(Surface s, int term) {
    return HM_DIFFUSION_LENGTHS[term] * clamp(s.subsurface_radius * s.subsurface_color, 1e-4, 1.0);
}

// Diffusion over a length w turns max(c, 0) into max(c, 0) + w / 2 * exp(-|c| / w), which is smooth. This returns the
// factor that preserves the energy over the sphere, times the term's fraction of the light.
vec3 hm_diffusion_weight(Surface s, int term) {
    vec3 w = hm_diffusion_length(s, term);
    return clamp(s.subsurface, 0.0, 1.0) * HM_DIFFUSION_SHARES[term] / (1.0 + 2.0 * w * w * (1.0 - exp(-1.0 / w)));
}

// Returns the fraction of the diffuse light that keeps Lambert's lobe. The rest comes from around the horizon.
vec3 hm_undiffused_share(Surface s) {
    return 1.0 - clamp(s.subsurface, 0.0, 1.0) + hm_diffusion_weight(s, 0) + hm_diffusion_weight(s, 1);
}

// Returns the fraction of the light under the surface that is left after both kinds of transmission.
float hm_opaque_share(Surface s) {
    float share = 1.0;
#ifdef HM_LAYER_TRANSMISSION
    share *= 1.0 - clamp(s.transmission, 0.0, 1.0);
#endif
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION
    share *= 1.0 - clamp(s.diffuse_transmission, 0.0, 1.0);
#endif
    return share;
}

// Returns the irradiance that diffuses to this point, for a light of irradiance 1.
vec3 hm_diffused_light(Surface s, float n_dot_l) {
    vec3 sum = vec3(0.0);
    for (int term = 0; term < 2; term++) {
        vec3 w = hm_diffusion_length(s, term);
        sum += hm_diffusion_weight(s, term) * 0.5 * w * exp(-abs(n_dot_l) / w);
    }
    return sum;
}

// Returns the environment's mean radiance around the horizon, weighted by 1 - |n.l|. That is the whole sphere minus the
// cosine lobes in front and behind. The irradiance on the four faces of a tetrahedron approximates the whole sphere.
vec3 hm_horizon_radiance(vec3 n) {
    const vec2 CORNER = vec2(1.0, -1.0);
    vec3 whole = hm_irradiance(CORNER.xxx) + hm_irradiance(CORNER.xyy) + hm_irradiance(CORNER.yxy) + hm_irradiance(CORNER.yyx);
    return 0.5 * max(whole - hm_irradiance(n) - hm_irradiance(-n), 0.0);
}

// Returns the light that the medium scatters back along the view direction, divided by its albedo. Refraction turns
// that direction steeply inward, where more is absorbed. This is Chandrasekhar's 1 - H(cosine) * root, for H = (1 + 2
// x) / (1 + 2 x root). `root` is the square root of the fraction absorbed at each scattering event, chosen to give the
// albedo at the mean cosine of 2 / 3.
vec3 hm_subsurface_escape(Surface s, float n_dot_v) {
    float ior = max(s.ior, 1.0), cosine = sqrt(1.0 - (1.0 - n_dot_v * n_dot_v) / (ior * ior));
    vec3 root = max(1.0 - s.albedo, 0.0) / (1.0 + 4.0 / 3.0 * s.albedo);
    return mix(vec3(1.0), (1.0 + 4.0 / 3.0 * root) / (1.0 + 2.0 * cosine * root), clamp(s.subsurface, 0.0, 1.0));
}

#endif
