"""Escaping and formatting text for display."""


def printable(text: str) -> str:
    """Escape the characters in untrusted text that could control a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def escape_html(text: str) -> str:
    """Escape untrusted text for use inside an HTML element."""
    import html

    # In Jupyter, MathJax would typeset whatever lies between two dollar signs.
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def plural(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 file" and "2 files"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
