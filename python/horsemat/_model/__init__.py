"""The material model: shaders, materials, textures, images, meshes and scenes."""
