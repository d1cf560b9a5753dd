// Where resources bind. Vulkan needs that in the source; OpenGL 3.3 cannot have it there.
#ifdef VULKAN
#define HM_BLOCK(group) layout(std140, set = group, binding = 0)
#define HM_TEXTURE(group, slot) layout(set = group, binding = slot)
#define HM_LOCATION(slot) layout(location = slot)
#define HM_WINDING cw // its tessellation domain is upside down
#define gl_VertexID gl_VertexIndex
#define gl_InstanceID gl_InstanceIndex
#else
#define HM_BLOCK(group) layout(std140)
#define HM_TEXTURE(group, slot)
#define HM_LOCATION(slot)
#define HM_WINDING ccw
#endif
