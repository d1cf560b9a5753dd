"""Finding the materials in files, folders and objects. Every command uses this, so all find the same materials."""
