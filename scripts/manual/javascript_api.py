"""The reference of the npm package, from its types as TypeDoc reads them."""

import json
import re
import subprocess
from pathlib import Path


def write(repository: Path, work: Path, folder: Path) -> str:
    """Writes a page for each of the package's entries into `folder`, and returns a list of links to them."""
    exports = json.loads((repository / "package.json").read_text("utf-8"))["exports"]
    entries = [entry.removeprefix(".").removeprefix("/") for entry in exports if not entry.endswith(".json")]
    sources = [repository / "www/src" / entry / "index.ts" for entry in entries]
    options: dict[str, Path] = {
        "--options": work / ".vitepress/typedoc.json",
        "--tsconfig": repository / "www/tsconfig.lib.json",
        "--out": folder,
    }
    typedoc = work / "node_modules/typedoc/bin/typedoc"
    subprocess.run(["node", typedoc, *(word for pair in options.items() for word in pair), *sources], check=True)

    (folder / "README.md").unlink()
    links = []
    for entry in entries:
        page, name = folder / f"{entry or 'index'}.md", f"shadecast/{entry}".removesuffix("/")
        page.write_text(re.sub(r"^# .*", f"# `{name}`", page.read_text("utf-8"), count=1), "utf-8")
        links.append(f"- [`{name}`]({folder.name}/{page.name})")
    return "\n".join(links) + "\n"
