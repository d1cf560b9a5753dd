// Computes the light that a leaf or a sheet of paper scatters through to its other side.
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION

// Returns how far the light goes under the surface, in the world's units.
float hm_diffuse_path_length(Surface s) {
    return max(s.thickness, 0.0) * pow(abs(determinant(mat3(hm_world_from_object))) + 1e-30, 1.0 / 3.0);
}

// Returns the share of the light that enters from behind and leaves in front.
vec3 hm_diffuse_transmittance(Surface s) {
    vec3 unabsorbed = exp(-hm_absorption(s.attenuation_color, s.attenuation_distance) * hm_diffuse_path_length(s));
    vec3 share = clamp(s.diffuse_transmission, 0.0, 1.0) * max(s.diffuse_transmission_color, 0.0) * unabsorbed;
#ifdef HM_LAYER_TRANSMISSION
    share *= 1.0 - clamp(s.transmission, 0.0, 1.0);
#endif
    return share;
}

// Returns the irradiance on the back of the surface, for a light of irradiance 1.
vec3 hm_back_irradiance(Surface s, vec3 n, int light_index, vec3 toward) {
    // A volume's own far side casts no shadow on it, so the shadow is read where the light enters.
    float lit = hm_shadow_at(light_index, v_position + toward * hm_diffuse_path_length(s), normal, toward);
    // What does cast one is taken to be another wall of this material. A hollow ball spreads what it lets in over
    // four times the area that caught it, which is half of what its inside would get, on average, with no shadow.
    return max(-dot(n, toward), 0.0) * mix(0.5 * min(hm_diffuse_transmittance(s), 1.0), vec3(1.0), lit);
}

#endif
