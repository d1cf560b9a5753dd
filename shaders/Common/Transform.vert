// The standard vertex transform: sets gl_Position and every v_ variable from the mesh's a_ attributes.
hm_transform_vertex();
