"""Reading and writing other programs' files.

A format's reader makes a `Surface` of `Value`s. Its writer fits those to what the format can hold, and bakes the rest.
"""
