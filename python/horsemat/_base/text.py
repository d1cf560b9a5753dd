"""Making text fit to show."""


def printable(text: str) -> str:
    """Escape the characters in a user's text that could steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def escape_html(text: str) -> str:
    """Escape a user's text for the contents of an element."""
    import html

    # In Jupyter, MathJax would typeset whatever lies between two dollar signs.
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def plural(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 file" and "2 files"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
