"""Compares the public interfaces of the crate, the npm package and the Python package with the last release's.

Each is a list of lines in `tests/released/interfaces`. A line that the product no longer has fails the check, unless
it is marked as dropped. `cargo xtask lint` runs this, after `cargo doc`.
"""

import argparse
import html
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).resolve().parent.parent
RELEASED = ROOT / "tests/released/interfaces"
DROPPED = "dropped: "

#: A method, a variant or a field on a page of rustdoc's, with its declaration.
MEMBER = re.compile(
    r'<section id="(?:method|tymethod|associatedconstant|variant)\.[^"]*".*?class="code-header">(.*?)</h[34]>'
    r'|<span id="structfield\.[^"]*".*?<code>(.*?)</code>',
    re.S,
)
TRAIT_IMPLEMENTATION = re.compile(r'<section id="impl-[^"]*".*?class="code-header">(.*?)</h3>', re.S)


def plain(markup: str) -> str:
    """A declaration on one line. The names of parameters are left out, since no caller writes them."""
    text = " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).replace("ⓘ", "").split())
    return re.sub(r"(?<=\() |, (?=\))|(?<=[( ])\w+: ", "", text) if "fn " in text else text


def items(docs: Path) -> Iterator[tuple[str, Path]]:
    """Each public path of the crate, with the page of what it names."""
    for page, name in re.findall(r'<li><a href="([^"#]+\.html)">([\w:]+)</a>', (docs / "all.html").read_text("utf-8")):
        yield name, docs / page
    for index in docs.rglob("index.html"):
        for name, page in re.findall(r'id="reexport\.(\w+)".*?href="([^"#]+\.html)"', index.read_text("utf-8")):
            yield "::".join([*index.parent.relative_to(docs).parts, name]), index.parent / page


def crate(docs: Path) -> Iterator[str]:
    """From the pages that rustdoc has written for the crate."""
    for name, page in items(docs):
        text = page.read_text("utf-8")
        own, _, traits = re.split('id="(?:synthetic|blanket)-implementations"', text)[0].partition('id="trait-impl')
        yield name
        if page.name.startswith(("fn.", "constant.", "type.")):
            yield f"{name}: {plain(re.findall('item-decl.>(.*?)</pre>', text, re.S)[0])}"
        yield from (f"{name}: {plain(''.join(found))}" for found in MEMBER.findall(own.split('id="deref-methods')[0]))
        yield from (f"{name}: {plain(found)}" for found in TRAIT_IMPLEMENTATION.findall(traits))


def npm(checkout: Path) -> Iterator[str]:
    """Each entry's exports and their members, as TypeScript sees them."""
    script = (
        "import { declaredNames } from './www/tests/support/names.mjs';"
        "console.log(JSON.stringify(declaredNames(process.argv[1])))"
    )
    entries = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script, checkout], cwd=ROOT))
    for entry, exports in entries.items():
        for name, members in exports.items():
            yield from (f"shadecast{entry[1:]}: {name}{suffix}" for suffix in ["", *(f".{it}" for it in members)])


def python(owner: griffe.Object | griffe.Alias) -> Iterator[str]:
    """Each public name, and each way in which a parameter may be given or left out."""
    for member in owner.members.values():
        if not member.is_public:
            continue
        yield member.path
        if member.is_class:
            yield from python(member)
        elif member.is_function:
            for place, parameter in enumerate(owner[member.name].parameters):
                yield f"{member.path}({parameter.name})"
                if parameter.kind in (griffe.ParameterKind.positional_only, griffe.ParameterKind.positional_or_keyword):
                    yield f"{member.path}({parameter.name}) is at place {place}"
                if not parameter.required:
                    yield f"{member.path}({parameter.name}) is optional"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=Path, help="the crate's folder of rustdoc pages")
    parser.add_argument("--checkout", type=Path, default=ROOT, help="the sources that those pages are of")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--accept", action="store_true", help="mark what is gone as dropped")
    action.add_argument("--record", action="store_true", help="take these interfaces as those of the last release")
    arguments = parser.parse_args()

    package = griffe.load("shadecast", search_paths=[arguments.checkout / "python"], allow_inspection=False)
    interfaces = {"crate": crate(arguments.docs), "npm": npm(arguments.checkout), "python": python(package)}
    broken = []
    for name, lines in interfaces.items():
        present, file = set(lines), RELEASED / f"{name}.txt"
        released = sorted(present) if arguments.record else file.read_text("utf-8").splitlines()
        gone = [line for line in released if line not in present and not line.startswith(DROPPED)]
        print(f"{name}: {len(gone)} of the release's {len(released)} lines are newly gone")
        if arguments.record or arguments.accept:
            file.write_text("".join(f"{DROPPED * (line in gone)}{line}\n" for line in released), "utf-8")
        else:
            broken += gone
    if broken:
        raise SystemExit(
            "\n".join(broken) + "\nThe last release had these. Keep them, or give the changelog the upgrade step for "
            "any that the manual showed and run `cargo xtask interfaces --accept`."
        )


if __name__ == "__main__":
    main()
