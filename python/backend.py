"""What pip calls to build from source: maturin, once the xtask has made the program and the notebook's map."""

import os
import subprocess
from pathlib import Path
from typing import Any

import maturin

ROOT = Path(__file__).resolve().parent.parent


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    subprocess.run(["cargo", "xtask", "wheel-files"], cwd=ROOT, check=True)
    # As the xtask has them, so that Cargo builds nothing twice.
    os.environ.update(SHADECAST_APP_DIR=str(ROOT / "www" / "dist"), MATURIN_NO_MISSING_BUILD_BACKEND_WARNING="1")
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    (ROOT / "python" / "data").mkdir(exist_ok=True)
    return str(maturin.build_sdist(sdist_directory, config_settings))
