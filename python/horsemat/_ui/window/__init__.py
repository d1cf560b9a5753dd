"""The window of `horsemat view`."""
