//! The manual as a searchable site.

use std::fs;
use std::path::{self, Path};

use anyhow::Result;

use crate::python;
use crate::shell::{command, npm, root, run, target_folder};

/// Builds the site into `out`, which is emptied first, and fails on any broken link, picture or anchor.
///
/// The commands' reference is the help of `program`. That of JavaScript needs the wasm modules' typings, so build the
/// app first.
pub fn build(program: &Path, out: &Path) -> Result<()> {
    // Nothing is installed or generated under `docs`, which goes into archives as it is.
    let (work, out) = (target_folder().join("manual"), path::absolute(root().join(out))?);
    install(&work)?;
    python::environment()?;
    fs::create_dir_all(work.join(".vitepress/theme"))?;
    for file in ["config.ts", "typedoc.json", "tsconfig.json", "theme/index.ts", "theme/manual.css"] {
        fs::copy(root().join("docs/site").join(file), work.join(".vitepress").join(file))?;
    }
    run(python::python().arg("scripts/manual/stage.py").arg(program).arg(&work))?;

    let tool = |script: &str| {
        let mut node = command("node");
        node.current_dir(&work).arg(work.join("node_modules").join(script));
        node
    };
    run(tool("typescript/bin/tsc").args(["--project", ".vitepress"]))?;
    let _ = fs::remove_dir_all(&out);
    run(tool("vitepress/bin/vitepress.js").args(["build", "--outDir"]).arg(&out))?;
    run(python::python().arg("scripts/manual/check_links.py").arg(&out))
}

/// Installs the npm packages of `docs/package.json` in `work`, unless they are there.
fn install(work: &Path) -> Result<()> {
    let (lock, stamp) = (fs::read(root().join("docs/package-lock.json"))?, work.join("installed-from.json"));
    if fs::read(&stamp).is_ok_and(|known| known == lock) {
        return Ok(());
    }
    fs::create_dir_all(work)?;
    for file in ["package.json", "package-lock.json"] {
        fs::copy(root().join("docs").join(file), work.join(file))?;
    }
    run(npm().current_dir(work).args(["ci", "--include=dev", "--ignore-scripts", "--loglevel=error"]))?;
    Ok(fs::write(stamp, lock)?)
}
