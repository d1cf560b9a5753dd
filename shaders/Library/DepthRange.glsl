// Maps clip-space depth from the range -w to w to the range 0 to w. It is included only in the last stage before
// rasterising.
vec4 hm_remap_depth(vec4 position) {
#ifdef HM_FLIPS_Y
    position.y = -position.y; // so that row 0 of the target is at Y = -1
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
