"""The names of a project's own files. They stand apart, since every batch command needs them."""

PROJECT_FILE = "project.godot"
"""It lies in the folder that res:// paths start from."""
IMPORT_SUFFIX = ".import"
"""What the file of an asset's import settings adds to its name."""
