"""Diagnostic codes, and reports in each output format."""
