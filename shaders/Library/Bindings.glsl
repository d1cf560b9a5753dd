// Defines the macros that declare bindings. SPIR-V needs bindings in the source, and GLSL 330 does not allow them
// there.
#ifdef VULKAN // glslang defines this whenever it compiles for SPIR-V
#define HM_BLOCK(group) layout(std140, set = group, binding = 0)
#define HM_TEXTURE(group, slot) layout(set = group, binding = slot)
#define HM_LOCATION(slot) layout(location = slot)
#define HM_WINDING cw // the tessellation domain's origin is at the top here
#define gl_VertexID gl_VertexIndex
#define gl_InstanceID gl_InstanceIndex
#else
#extension GL_ARB_shading_language_420pack : enable // for line continuations
#define HM_BLOCK(group) layout(std140)
#define HM_TEXTURE(group, slot)
#define HM_LOCATION(slot)
#define HM_WINDING ccw
#endif

// Compilers disagree on these deprecated names, so each is given one meaning.
#define texture2D texture
#define textureCube texture
#define gl_FragColor outputColor
#define noise1 hm_noise1
#define noise2 hm_noise2
#define noise3 hm_noise3
#define noise4 hm_noise4
