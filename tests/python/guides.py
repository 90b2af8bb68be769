"""Running a guide's own commands, and holding what it shows against what they give."""

import re
import shlex
import subprocess

from support import REPOSITORY

#: A guide first uses the sample town. From this heading on, it uses files that the reader brings.
OWN_DATA = "\n## With "


class Guide:
    def __init__(self, name, own_data=False):
        sample, _, own = (REPOSITORY / "docs/guides" / f"{name}.md").read_text().partition(OWN_DATA)
        self.text = own if own_data else sample

    def blocks(self, language):
        return re.findall(rf"^```{language}\n(.*?)^```", self.text, re.DOTALL | re.MULTILINE)

    def commands(self):
        lines = (line for block in self.blocks("sh") for line in block.splitlines())
        return [line.removeprefix("shadecast ") for line in lines if line.startswith("shadecast ")]

    def follow(self, program, folder, change=lambda command: command):
        """Runs each command, and checks the output that the guide prints."""
        printed = ""
        assert self.commands()
        for command in self.commands():
            done = subprocess.run([program, *shlex.split(change(command))], cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            printed += done.stdout + done.stderr
        self.shows(printed)
        return printed

    def shows(self, printed):
        for line in (line for block in self.blocks("text") for line in block.splitlines() if line != "…"):
            assert line in printed.splitlines(), f"{line}\nis not in\n{printed}"

    def says(self, words):
        return words in " ".join(self.text.split())

    def tabulates(self, table):
        """Checks the guide's table whose headings are all columns of `table`."""
        [found] = re.findall(r"^\|(?: `\w+` \|)+\n(?:\|.*\n)+", self.text, re.MULTILINE)
        header, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in found.splitlines())
        given = table[header].astype(str).to_numpy().tolist()
        for row in rows:
            assert row in given, f"{row} is not in {given}"
