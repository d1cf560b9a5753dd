// Computes the light that a leaf or a sheet of paper scatters through to its other side.
#ifdef HM_LAYER_DIFFUSE_TRANSMISSION

// Returns the fraction of the light that enters from behind and leaves in front.
vec3 hm_diffuse_transmittance(Surface s) {
    vec3 share = clamp(s.diffuse_transmission, 0.0, 1.0) * max(s.diffuse_transmission_color, 0.0) * hm_transmittance(s);
#ifdef HM_LAYER_TRANSMISSION
    share *= 1.0 - clamp(s.transmission, 0.0, 1.0);
#endif
    return share;
}

// Returns the irradiance on the back of the surface, for a light of irradiance 1.
vec3 hm_back_irradiance(Surface s, vec3 n, int light_index, vec3 toward) {
    // A volume's own far side must not shadow it, so the shadow map is read where the light enters.
    float lit = hm_shadow_at(light_index, v_position + toward * hm_world_thickness(s), normal, toward);
    // Any shadow caster is assumed to be another wall of the same material. A hollow sphere spreads the light that it
    // lets in over four times the area that caught it, which is on average half of what its inside would get with no
    // shadow.
    return max(-dot(n, toward), 0.0) * mix(0.5 * min(hm_diffuse_transmittance(s), 1.0), vec3(1.0), lit);
}

#endif
