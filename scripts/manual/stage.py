"""Gathers the pages of the manual's site: the committed ones, and those that are generated.

stage.py PROGRAM WORK

WORK has the site's npm packages. This writes `pages` and `contents.json` there.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import commands
import javascript_api
import python_api

REPOSITORY = Path(__file__).resolve().parents[2]
CONTENTS = REPOSITORY / "docs/README.md"

#: Code, in which nothing is a link; or a link, with its text and its target.
CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|(!?)\[((?:[^\[\]`]|`[^`\n]*`)*)\]\(([^)\s]+)\)", re.S | re.M)


def staged(source: Path) -> Path:
    """Where a page of the repository lies among the site's pages."""
    path = source.relative_to(REPOSITORY)
    return path.with_name("index.md") if path.name == "README.md" else path


def relinked(source: Path, all_pages: list[Path], pages: Path, broken: list[str]) -> str:
    """A page's text, with each other file that it links to copied into the site."""

    def replace(match: re.Match[str]) -> str:
        is_picture, text, target = match.groups()
        if not target or re.match(r"[a-z]+:|#", target):
            return match[0]
        path, mark, anchor = target.partition("#")
        file = (source.parent / path).resolve()
        if not file.exists() or not file.is_relative_to(REPOSITORY):
            broken.append(f"{source.relative_to(REPOSITORY)}: there is no {target}")
            return match[0]
        if file.is_dir():
            return text
        place = staged(file)
        if file not in all_pages:
            # A browser shows source code only if it is served as text.
            if not is_picture:
                place = Path("files", place.with_name(place.name + ("" if file.suffix == ".zip" else ".txt")))
            copy = pages / place if is_picture else pages / "public" / place
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        relative = Path(os.path.relpath(place, staged(source).parent)).as_posix()
        return f"{is_picture}[{text}](./{relative}{mark}{anchor})"

    return CODE_OR_LINK.sub(replace, source.read_text("utf-8"))


def sidebar(all_pages: list[Path], broken: list[str]) -> list[dict[str, object]]:
    """A group for each heading of docs/README.md, with the first link of each row of its table."""
    groups: list[dict[str, object]] = []
    listed = {REPOSITORY / "README.md", CONTENTS}
    for section in CONTENTS.read_text("utf-8").split("\n## ")[1:]:
        items = []
        for text, target in re.findall(r"^\| \[(.*?)\]\((.*?)\)", section, re.MULTILINE):
            listed.add(page := (CONTENTS.parent / target).resolve())
            items.append({"text": text, "link": f"/{staged(page).with_suffix('').as_posix()}"})
        groups.append({"text": section.partition("\n")[0], "collapsed": bool(groups), "items": items})
    broken += [f"docs/README.md does not list {staged(page)}" for page in all_pages if page not in listed]
    return groups


def main(program: Path, work: Path) -> None:
    pages = work / "pages"
    shutil.rmtree(pages, ignore_errors=True)
    written = (page for page in (REPOSITORY / "docs").rglob("*.md") if "node_modules" not in page.parts)
    all_pages = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *sorted(written)]
    generated = {
        "docs/api/commands.md": commands.markdown(program),
        "docs/api/python.md": python_api.markdown(REPOSITORY / "python"),
        "docs/api/javascript.md": javascript_api.write(REPOSITORY, work, pages / "docs/api/entries"),
    }
    broken: list[str] = []
    for source in all_pages:
        page = pages / staged(source)
        page.parent.mkdir(parents=True, exist_ok=True)
        text = relinked(source, all_pages, pages, broken)
        page.write_text(f"{text}\n{generated.get(staged(source).as_posix(), '')}", "utf-8")
    (work / "contents.json").write_text(json.dumps(sidebar(all_pages, broken)), "utf-8")
    if broken:
        sys.exit("\n".join(broken))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
