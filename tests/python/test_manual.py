"""The check that the manual's build makes of its links."""

import subprocess
import sys

from support import REPOSITORY


def test_each_broken_link_picture_and_anchor_is_named_and_sound_ones_are_not(tmp_path):
    (tmp_path / "guides").mkdir()
    (tmp_path / "guides/index.html").write_text('<h2 id="größe">Size</h2><a href="../index.html">Home</a>', "utf-8")
    sound = ["guides/#gr%C3%B6%C3%9Fe", "#top", "https://example.org/"]
    broken = ["guides/#size", "gone.html", "/guides/", "../outside.html"]
    loaded = ["gone.webp", "https://example.org/logo.png"]
    tags = [f'<a href="{link}">' for link in sound + broken] + [f'<img src="{link}">' for link in loaded]
    (tmp_path / "index.html").write_text('<h1 id="top">' + "".join(tags))
    check = [sys.executable, REPOSITORY / "scripts/manual/check_links.py", tmp_path]
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 1
    assert {line.split()[1] for line in done.stderr.splitlines()} == {*broken, *loaded}
