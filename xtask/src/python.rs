//! The Python package: an environment with its tools, its extension, and what its wheel holds beside that.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::build::{self, Effort};
use crate::portable::Settings;
use crate::shell::{cargo, command, npm, program, root, run, target_folder};
use crate::{licences, needs};

/// Cargo gives a dependency the features that all its chosen packages want, so builds that share one choose both.
pub const PACKAGES: [&str; 4] = ["--package", "shadecast", "--package", "shadecast-python"];

/// Makes `target/python` with the `dev` group of `pyproject.toml`, unless it is as new as that.
pub fn environment() -> Result<()> {
    let (folder, wanted) = (target_folder().join("python"), fs::read(root().join("pyproject.toml"))?);
    let stamp = folder.join("installed-from.toml");
    if fs::read(&stamp).is_ok_and(|known| known == wanted) {
        return Ok(());
    }
    ensure!(needs::has_python(), "this needs Python 3.11 or later with its venv module (Debian: python3-venv)");
    run(command(needs::PYTHON_PROGRAM).args(["-m", "venv"]).arg(&folder))?;
    run(module("pip").args(["install", "--quiet", "pip>=25.1"]))?;
    run(module("pip").args(["install", "--quiet", "--no-compile", "--group", "dev"]))?;
    Ok(fs::write(stamp, wanted)?)
}

/// The environment's Python, which imports the package from this checkout.
pub fn python() -> Command {
    let program = if cfg!(windows) { "python/Scripts/python.exe" } else { "python/bin/python" };
    let mut python = command(&target_folder().join(program).to_string_lossy());
    python.env("PYTHONPATH", root().join("python"));
    python
}

pub fn module(name: &str) -> Command {
    let mut python = python();
    python.args(["-m", name]);
    python
}

/// Builds the extension and the notebook's map into `python/shadecast`. The app must be there.
pub fn develop(release: bool) -> Result<()> {
    // With the examples, dependencies have the features that `cargo test` gave them.
    let (flag, folder) = if release { ("--release", "release") } else { ("--examples", "debug") };
    run(cargo().args(["build", "--lib", "--bins", flag]).args(PACKAGES))?;
    let built = target_folder().join(folder).join(format!("{DLL_PREFIX}shadecast_python{DLL_SUFFIX}"));
    let placed = root().join("python/shadecast").join(if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" });
    // A running Python may have the old one mapped.
    let _ = fs::remove_file(&placed);
    fs::copy(built, placed)?;
    notebook()
}

fn notebook() -> Result<()> {
    run(npm().args(["run", "--silent", "build:notebook"]))
}

/// Puts the program, the notebook's map and the licences where maturin looks for them.
pub fn wheel_files(settings: &Settings) -> Result<()> {
    build::app(Effort::Full)?;
    run(cargo().args(["build", "--release", "--bins"]).args(PACKAGES).envs(settings.clone()))?;
    let scripts = root().join("python/data/scripts");
    fs::create_dir_all(&scripts)?;
    fs::copy(program("release"), scripts.join(format!("shadecast{EXE_SUFFIX}")))?;
    notebook()?;
    licences::write_for_native(&root().join("python/shadecast/static"))
}
