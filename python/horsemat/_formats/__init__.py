"""Reading and writing other programs' files.

A format's reader builds a `Surface`, whose parameters are `Value` expressions. A format's writer stores each value
directly if the format can express it, and otherwise bakes it into a texture.
"""
