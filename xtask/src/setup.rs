//! Installs what is missing, or says which line would.

use std::env;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::build::WASM_TARGET;
use crate::shell::{command, npm, read, root, run};

/// The programs that tests run: a setting that can name each, its names on the PATH, and its Debian package.
const PROGRAMS: [(Option<&str>, &[&str], &str); 4] = [
    (Some("SHADECAST_CHROMIUM"), &["chromium", "chromium-browser", "google-chrome"], "chromium"),
    (Some("SHADECAST_FIREFOX"), &["firefox", "firefox-esr"], "firefox-esr"),
    (None, &["ffprobe"], "ffmpeg"),
    (None, &["gdalinfo"], "gdal-bin"),
];

/// Mesa's EGL, and the libraries by which it is known to be there.
const LIBRARIES: [(&str, &[&str]); 3] = [
    ("libEGL.so.1", &["libegl1"]),
    ("libEGL_mesa.so.0", &["libegl-mesa0", "libgl1-mesa-dri"]),
    ("libGLESv2.so.2", &["libgles2"]),
];

pub fn wasm_target() -> Result<()> {
    let libraries = read(command("rustc").args(["--print", "target-libdir", "--target", WASM_TARGET]));
    if libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
        return Ok(());
    }
    run(command("rustup").args(["target", "add", WASM_TARGET]))
        .with_context(|| format!("Rust's {WASM_TARGET} target is missing; install it the way you installed Rust"))
}

pub fn npm_packages() -> Result<()> {
    let changed = |path| fs::metadata(root().join(path)).and_then(|file| file.modified()).ok();
    if changed("node_modules/.package-lock.json") >= changed("package-lock.json") {
        return Ok(());
    }
    // The package's own `prepare` script would call this task again.
    run(npm().args(["ci", "--include=dev", "--ignore-scripts"]))
}

/// Installs the browsers, EGL and the independent readers that the tests need.
pub fn system_packages() -> Result<()> {
    let missing = missing_packages();
    if missing.is_empty() {
        return Ok(());
    }
    if !on_path("apt-get") {
        bail!("the tests need these, by their Debian names: {}. Install them and run this again", missing.join(", "));
    }
    let install = format!("apt-get update && apt-get install -y --no-install-recommends {}", missing.join(" "));
    if read(command("id").arg("-u")).as_deref() != Some("0") {
        bail!("the tests need some system packages. Run this line, then try again:\n\n  sudo sh -c '{install}'\n");
    }
    run(command("sh").args(["-c", &install]).env("DEBIAN_FRONTEND", "noninteractive"))
}

fn missing_packages() -> Vec<&'static str> {
    let programs = PROGRAMS
        .into_iter()
        .filter(|(setting, names, _)| setting.and_then(env::var_os).is_none() && !names.iter().copied().any(on_path))
        .map(|(_, _, package)| package);
    // Without `ldconfig` this is not a system on which the program uses EGL.
    let known = read(command("/sbin/ldconfig").arg("-p"));
    let libraries = LIBRARIES
        .into_iter()
        .filter(|(library, _)| known.as_ref().is_some_and(|known| !known.contains(library)))
        .flat_map(|(_, packages)| packages.iter().copied());
    let display = (cfg!(target_os = "linux") && !on_path("Xvfb")).then_some("xvfb");
    programs.chain(libraries).chain(display).collect()
}

fn on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::var_os("PATH").is_some_and(|path| env::split_paths(&path).any(|folder| folder.join(&file).exists()))
}
