"""Fails if a built site links to a page, a picture or an anchor that it lacks, or loads anything from another host.

check_links.py SITE
"""

import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        #: Each address, and whether the browser fetches it without a click.
        self.links: set[tuple[str, bool]] = set()
        self.feed(file.read_text("utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name == "id":
                self.anchors.add(value)
            elif value and name in ("href", "src"):
                self.links.add((value, tag != "a"))


def problems(site: Path) -> list[str]:
    pages = {file: Page(file) for file in site.resolve().rglob("*.html")}
    found = [] if pages else [f"{site} has no pages"]
    for file, page in sorted(pages.items()):
        for link, is_loaded in sorted(page.links):
            scheme, host, path, _, anchor = urlsplit(link)
            target = (file.parent / unquote(path)).resolve() if path else file
            target = target / "index.html" if target.is_dir() else target
            if scheme or host:
                problem = "is loaded from another host" if host and is_loaded else None
            elif not target.is_relative_to(site.resolve()) or not target.exists():
                problem = "is not in the site"
            elif anchor and (target not in pages or unquote(anchor) not in pages[target].anchors):
                problem = "names no heading"
            else:
                problem = None
            if problem:
                found.append(f"{file.relative_to(site.resolve())}: {link} {problem}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
