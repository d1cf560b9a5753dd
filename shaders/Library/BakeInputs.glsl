// While baking there is no camera, and triangles lie in UV space. This file substitutes the camera's variables in the
// author's code, so that they follow the requested view direction and do not depend on the tile being drawn.

mat4 hm_bake_clip_from_world() {
    mat4 moved = mat4(1.0);
    moved[3].xyz = vec3(0.0, 0.0, 1.0) - hm_bake_view.xyz;
    return hm_screen_from_world * moved;
}

#define hm_clip_from_world hm_bake_clip_from_world()
#define hm_screen_from_world hm_bake_clip_from_world()

#ifdef HM_FRAGMENT
vec3 hm_bake_camera_position;
vec4 hm_bake_frag_coord;
float hm_bake_winding; // -1 where the UVs are mirrored, so that derivatives have the handedness of a front face

void hm_begin_baking() {
    hm_begin_fragment();
    viewDir = hm_world_from_tangent(hm_bake_view.xyz);
    lightDir = hm_world_from_tangent(hm_bake_light.xyz);
    lightColor = hm_bake_light_color.rgb;
    hm_bake_camera_position = v_position + 4.0 * length(hm_bake_view.xyz) * viewDir;
    vec2 on_screen = vec2(v_uv.x, 1.0 - v_uv.y) + hm_bake_view.xy;
    hm_bake_frag_coord = vec4(1024.0 * on_screen, 0.5 * normalize(hm_bake_view.xyz).z, 1.0);
    hm_bake_winding = gl_FrontFacing ? 1.0 : -1.0;
}

#define hm_camera_position hm_bake_camera_position
#define gl_FragCoord hm_bake_frag_coord
#define gl_FrontFacing true
#define dFdy(value) (hm_bake_winding * dFdy(value))
#endif
