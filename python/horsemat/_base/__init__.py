"""Plumbing that knows nothing of materials: errors, files, colour, text, and running work in parallel."""
