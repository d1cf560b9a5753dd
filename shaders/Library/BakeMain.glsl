// Implements the fragment stage that bakes a Surface shader. Uniforms choose what it writes, so that one program serves
// every field: see src/shader/bake.h.

const int HM_BAKE_COVERAGE = 0, HM_BAKE_VALUES = 1;

#ifdef HM_BAKE_UNLIT
// Returns a surface whose albedo is the colour that an unlit shader shows.
Surface hm_unlit_surface(Surface s) {
    vec3 reflected = vec3(0.0);
    hm_ambient(s, hm_world_from_tangent(s.normal), vec3(1.0), reflected);
    Surface unlit = hm_default_surface();
    unlit.albedo = max(reflected + s.emissive * s.emissive_strength, 0.0);
    unlit.opacity = s.opacity;
    unlit.alpha_cutoff = s.alpha_cutoff;
    return unlit;
}
#endif

void main() {
    outputColor = vec4(1.0, 0.0, 0.0, 1.0);
    if (hm_bake_output != HM_BAKE_COVERAGE) {
        hm_begin_baking();
        Surface surface = hm_default_surface();
        hm_surface(surface);
        hm_finalize_surface(surface);
#ifdef HM_BAKE_UNLIT
        surface = hm_unlit_surface(surface);
#endif
        hm_drop_unused_layers(surface);
        hm_fold_fields(surface);
        hm_clamp_fields(surface);
        HM_BAKE_FIELDS(surface)
        outputColor.rgb = hm_bake_output == HM_BAKE_VALUES ? hm_bake_values : vec3(hm_bake_differences);
    }
}
