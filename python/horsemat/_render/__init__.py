"""Drawing one image: devices, options, cameras, lights and environments."""
