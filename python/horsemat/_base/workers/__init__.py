"""Long-lived worker processes, which can crash or hang without ending the run.

Workers start as separate programs, although the command line may fork them. Unlike multiprocessing's workers, they
never import the caller's script. So the script needs no `__main__` guard, and may be a notebook.
"""
