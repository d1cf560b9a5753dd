// Provides functions for the stages between the vertex and the fragment stage.
#ifdef HM_TESS_CONTROL
// Splits each edge of the triangle into `level` segments.
void set_tessellation(float level) {
    gl_TessLevelInner[0] = level;
    gl_TessLevelOuter[0] = level;
    gl_TessLevelOuter[1] = level;
    gl_TessLevelOuter[2] = level;
}
#endif

#ifdef HM_GEOMETRY
// Emits a vertex at v_position. Call copy_vertex(i) to start the next one.
void emit_vertex() {
    gl_Position = hm_project();
    EmitVertex();
}
#endif
