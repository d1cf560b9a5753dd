// Reads a fragment's inputs from the texture that src/render/gbuffer_pass.c creates, in place of varyings. Its points
// lie in 2 x 2 quads, so derivatives work as they do on a triangle.
#ifdef HM_VERTEX

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}

#else

HM_TEXTURE(0, 4) uniform sampler2D hm_gbuffer;

#ifdef HM_OCCLUSION
const int HM_STACKS = 7;
#else
const int HM_STACKS = 5;
#endif

vec4 hm_read_gbuffer(int stack) {
    return texelFetch(hm_gbuffer, ivec2(gl_FragCoord.xy) + ivec2(0, stack * (textureSize(hm_gbuffer, 0).y / HM_STACKS)), 0);
}

vec3 v_position = hm_read_gbuffer(0).xyz;
vec3 v_normal = hm_read_gbuffer(1).xyz;
vec4 v_tangent = hm_read_gbuffer(2);
vec2 v_uv = hm_read_gbuffer(3).xy;
vec2 v_uv1 = hm_read_gbuffer(3).zw;
vec4 v_color = hm_read_gbuffer(4);
#ifdef HM_OCCLUSION
vec4 hm_hidden = hm_read_gbuffer(5);
vec4 hm_walls = hm_read_gbuffer(6);
#endif

#endif
