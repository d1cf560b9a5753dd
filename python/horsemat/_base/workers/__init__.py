"""Long-lived worker processes that may crash or hang without harm to the run.

They are started as programs of their own, except that a command may fork them. Unlike multiprocessing's, they never
import the caller's script, so it needs no `__main__` guard, and may be a notebook.
"""
