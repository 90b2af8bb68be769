//! Installs what is missing, or says which line would.

use std::env;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::build::WASM_TARGET;
use crate::needs::{self, Need};
use crate::shell::{command, npm, read, root, run};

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

/// Installs the browsers, EGL, Vulkan, Python and the independent readers that the tests need, where it may. Returns what
/// is still lacking, which on a machine for continuous integration must be nothing.
pub fn system_packages() -> Result<Vec<&'static Need>> {
    let packages: Vec<_> = needs::lacking().iter().flat_map(|need| need.debian).copied().collect();
    if !packages.is_empty() && needs::on_path("apt-get").is_some() {
        let install = format!("apt-get update && apt-get install -y --no-install-recommends {}", packages.join(" "));
        if read(command("id").arg("-u")).as_deref() == Some("0") {
            run(command("sh").args(["-c", &install]).env("DEBIAN_FRONTEND", "noninteractive"))?;
        } else {
            eprintln!("Some tests need system packages. This line installs them:\n\n  sudo sh -c '{install}'\n");
        }
    }
    let lacking = needs::lacking();
    let names: Vec<_> = lacking.iter().map(|need| need.name).collect();
    ensure!(names.is_empty() || env::var_os("CI").is_none(), "the tests need {}", names.join(", "));
    Ok(lacking)
}
