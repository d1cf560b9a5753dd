"""The user interfaces: Jupyter displays and widgets, the viewer window, and the command line."""
