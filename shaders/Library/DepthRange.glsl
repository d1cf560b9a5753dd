// Maps depth from OpenGL's clip space, -w to w, to a driver's 0 to w. Only the last stage before rasterising has this.
vec4 hm_remap_depth(vec4 position) {
#ifdef HM_DIRECT3D
    position.y = -position.y; // so that row 0 is at Y = -1 there too
#endif
    return vec4(position.xy, 0.5 * (position.z + position.w), position.w);
}

#ifdef HM_GEOMETRY
void hm_emit_remapped() {
    vec4 position = gl_Position;
    gl_Position = hm_remap_depth(position);
    EmitVertex();
    gl_Position = position;
}
#define EmitVertex hm_emit_remapped
#endif
