"""The reference of the commands, from the program's own help."""

import re
import subprocess
from collections import Counter
from pathlib import Path

#: A heading of the help, and the text under it.
Group = tuple[str, str]


def _help(program: Path, *words: str) -> str:
    return subprocess.run([program, *words, "--help"], check=True, capture_output=True, encoding="utf-8").stdout


def _escaped(text: str) -> str:
    """Text for a table's cell. What the help has in backticks stays code."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"([<\[*_{])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts).replace("|", r"\|")


def _options(text: str) -> str:
    """Clap indents an option by up to six spaces, and its description by ten. Short help has both on one line."""
    text = re.sub(r"^( {2,6}\S.*?) {2,}(?=\S)", r"\1\n" + 10 * " ", text, flags=re.MULTILINE)
    rows = ["| Option | Meaning |", "|---|---|"]
    for name, description in re.findall(r"^ {2,6}(\S.*)\n((?:(?: {10}.*)?\n)*)", text + "\n", re.MULTILINE):
        # The help shows the value that a variable has on this machine.
        description = re.sub(r"\[env: (\w+)=.*\]", r"[or set `\1`]", description)
        description = re.sub(r"^ +- ([\w-]+): +(.*?)\.?$", r"`\1`: \2.", description, flags=re.MULTILINE)
        description = re.sub(r"(?<![.:\]\s])\n\s*(?=Possible values)", ". ", description)
        rows.append(f"| {_escaped(f'`{name}`')} | {_escaped(description)} |")
    if len(rows) == 2:
        raise ValueError(f"no options were understood in this help:\n{text}")
    return "\n".join(rows)


def markdown(program: Path) -> str:
    """A section for each command. A group of options that several commands share is printed once, at the end."""
    listed = re.findall(r"^  ([a-z]+)  +\S", _help(program), re.MULTILINE)
    heads: dict[str, str] = {}
    groups: dict[str, list[Group]] = {}
    for name in (name for name in listed if name != "help"):
        heads[name], *rest = re.split(r"^(\S.*):\n(?=  )", _help(program, name), flags=re.MULTILINE)
        groups[name] = [(heading, text.rstrip()) for heading, text in zip(rest[::2], rest[1::2], strict=True)]

    shared: dict[str, str] = {}
    for (heading, text), count in Counter(group for own in groups.values() for group in own).most_common():
        if count > 2 and heading not in ("Options", "Arguments"):
            shared.setdefault(heading, text)
    titles = {heading: heading.partition(" (")[0] for heading in shared}

    parts = []
    for name, own in groups.items():
        about, _, usage = heads[name].partition("Usage: ")
        usage = re.sub(r"^\S+", "shadecast", usage.strip())
        parts += [f"## `{name}`", _escaped(about), f"```text\n{usage}\n```"]
        links = []
        for heading, text in own:
            if shared.get(heading) == text:
                anchor = re.sub(r"[^\w -]", "", titles[heading].lower()).replace(" ", "-")
                links.append(f"[{titles[heading]}](#{anchor})")
            else:
                parts += [f"**{heading}**", _options(text)]
        if links:
            parts.append(f"It also takes these shared options: {', '.join(links)}.")
    parts.append("## Shared options")
    for heading, text in shared.items():
        parts += [f"### {titles[heading]}", f"{heading}:" if heading != titles[heading] else "", _options(text)]
    return "\n\n".join(parts) + "\n"
