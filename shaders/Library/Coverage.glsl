// Computes the fraction of a pixel that a masked material covers. Averaged opacity cannot give that, so where the maps
// are minified it comes from coverage textures, which hold the fraction of texels that pass the cutoff. See
// src/render/opacity_pixels.c.

// Returns the covered fraction in x. y goes from 0 where the material's own maps are minified to 1 where they are
// magnified.
vec2 hm_read_coverage(sampler2D map, vec4 u, vec4 v) {
    vec2 uv = hm_transform_uv(u, v, hm_uv_set(u)), across = dFdx(uv) / 4.0, down = dFdy(uv) / 4.0;
    float share = 0.25 * (texture(map, uv - across - down, -1.0).r + texture(map, uv + across - down, -1.0).r +
                          texture(map, uv - across + down, -1.0).r + texture(map, uv + across + down, -1.0).r);
    float magnified = texture(map, uv, 1.0).g;
    return vec2(mix(share, hm_smooth_cutoff(share, 0.5), magnified), magnified);
}

// Returns the alpha to draw with. A cut-out is drawn twice: with HM_SOLID where it covers whole pixels, and blended
// with HM_FRINGE where it covers parts of pixels. If it is drawn only once, as in a shadow map, partial coverage is
// dithered.
float hm_coverage(Surface surface) {
    vec2 found = vec2(1.0);
#ifdef HM_ALBEDO_COVERAGE
    found *= hm_read_coverage(hm_coverage_albedo, hm_options_albedo[0], hm_options_albedo[1]);
#endif
#ifdef HM_OPACITY_COVERAGE
    found *= hm_read_coverage(hm_coverage_opacity, hm_options_opacity[0], hm_options_opacity[1]);
#endif
#ifdef HM_CUTOFF_COVERAGE
    found *= hm_read_coverage(hm_coverage_alpha_cutoff, hm_options_alpha_cutoff[0], hm_options_alpha_cutoff[1]);
#endif
    if (v_color.a < 0.999) // the coverage textures do not include vertex alpha
        found.x *= step(surface.alpha_cutoff, v_color.a * hm_value_albedo.a * hm_value_opacity);

    float opacity = clamp(surface.opacity, 0.0, 1.0);
#if defined(HM_SOLID) || defined(HM_FRINGE)
    float share = mix(found.x, hm_smooth_cutoff(opacity, surface.alpha_cutoff), found.y);
#ifdef HM_SOLID
    return step(0.998, share);
#else
    return share < 0.999 ? share : 0.0; // the two draws overlap a little, so that rounding leaves no gap
#endif
#else
    // Jimenez's interleaved gradient noise is evenly distributed over each 3 x 3 pixels, which suits the shadow filter.
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
#ifdef HM_OWN_BLENDING
    float exact = hm_smooth_cutoff(opacity, surface.alpha_cutoff);
#else
    float exact = step(surface.alpha_cutoff, opacity);
#endif
    return found.y > 0.5 ? exact : step(0.002 + 0.996 * noise, found.x);
#endif
}
