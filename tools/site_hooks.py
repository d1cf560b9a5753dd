"""MkDocs hooks that bring the files outside docs/ that the manual links to into the site.

The pages' links are written to work in the repository. In the site, the changelog and each linked source file become
pages, and any other linked file is copied for download.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parent.parent
CHANGELOG = "CHANGELOG.md"
LINK_TARGET = re.compile(r"(?<=\]\()(?!https?:)[^)#]+")
LANGUAGES = {".c": "c", ".py": "python", ".matershader": "glsl", ".mtlx": "xml"}


def resolve(target: str, page: str) -> str:
    """Return a link's target as a path from the repository's root, which `page` is too."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), target))


def site_path(path: str) -> str:
    """Return where a file of the repository lies in the site's sources."""
    if path == CHANGELOG:
        return "changelog.md"
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"source/{path}.md" if Path(path).suffix in LANGUAGES else f"source/{path}"


def site_contents(path: str) -> str:
    text = (ROOT / path).read_text("utf-8")
    if language := LANGUAGES.get(Path(path).suffix):
        return f"# {path}\n\n```{language}\n{text}```\n"
    return text


def on_files(files: Files, config: MkDocsConfig) -> Files:
    linked = {CHANGELOG}
    for page in files.documentation_pages():
        targets = LINK_TARGET.findall(page.content_string)
        linked.update(resolve(target, f"docs/{page.src_uri}") for target in targets)
    for path in sorted(linked):
        if not path.startswith("docs/"):
            files.append(File.generated(config, site_path(path), content=site_contents(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    place = page.file.src_uri
    if place.startswith("source/"):
        return markdown
    origin = CHANGELOG if place == site_path(CHANGELOG) else f"docs/{place}"

    def relink(target: re.Match[str]) -> str:
        return posixpath.relpath(site_path(resolve(target[0], origin)), posixpath.dirname(place) or ".")

    return LINK_TARGET.sub(relink, markdown)
