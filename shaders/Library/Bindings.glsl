// Where resources bind. Vulkan needs that in the source; OpenGL 3.3 cannot have it there.
#ifdef VULKAN
#define HM_BLOCK(group) layout(std140, set = group, binding = 0)
#define HM_TEXTURE(group, slot) layout(set = group, binding = slot)
#else
#define HM_BLOCK(group) layout(std140)
#define HM_TEXTURE(group, slot)
#endif
