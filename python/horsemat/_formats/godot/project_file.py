"""What marks a project. It stands apart, since every batch command needs it for its boundary."""

PROJECT_FILE = "project.godot"
"""It lies in the folder that res:// paths start from."""
