"""What people see: Jupyter's displays and widgets, the window, and the command line."""
