"""Diagnostics by their codes, and reports of them in each output format."""
