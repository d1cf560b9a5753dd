"""Finding the materials in files, folders and objects, in one way for every command."""
