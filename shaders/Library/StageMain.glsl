// Implements main for every stage except a Surface shader's fragment stage. hm_stage() is the author's statements, or
// the author's own main.
void main() {
#if defined(HM_VERTEX)
    hm_transform_vertex();
#elif defined(HM_TESS_CONTROL)
    copy_vertex(gl_InvocationID);
    hm_set_builtins();
    hm_write_outputs();
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    set_tessellation(1.0);
#elif defined(HM_TESS_EVAL)
    hm_interpolate();
    hm_set_builtins();
    gl_Position = hm_project();
#elif defined(HM_GEOMETRY)
    copy_vertex(0);
    hm_set_builtins();
#else
    hm_begin_fragment();
    outputColor = vec4(0.0, 0.0, 0.0, 1.0);
#endif

#if defined(HM_HAS_STATEMENTS) || defined(HM_HAS_MAIN)
    hm_stage();
#endif

#if defined(HM_VERTEX) && defined(HM_HAS_DISPLACE)
    hm_displace();
    gl_Position = hm_project();
#elif defined(HM_TESS_CONTROL) && defined(HM_HAS_STATEMENTS)
    hm_write_outputs();
#elif defined(HM_TESS_EVAL) && defined(HM_HAS_STATEMENTS)
    gl_Position = hm_project();
#elif defined(HM_FRAGMENT)
    outputColor = hm_end_fragment(outputColor, 0.5);
#endif

    // A baked point lies at the mesh's own UVs, whatever the author's code has done to the varyings.
#if defined(HM_BAKE) && defined(HM_VERTEX)
    gl_Position = hm_project_uv(a_uv);
#elif defined(HM_BAKE) && defined(HM_TESS_EVAL)
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
#endif
}
