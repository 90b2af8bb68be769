//! The wasm modules and the app's static files.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::shell::{cargo, command, joined, npm, root, run, target_folder};
use crate::{licences, setup};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Each module's name, and the crate's feature that makes it.
pub const MODULES: [(&str, &str); 3] =
    [("shadecast", "web-map"), ("shadecast_answers", "web-answers"), ("shadecast_files", "web-files")];

/// What the modules are built from.
const SOURCES: [&str; 6] = [".cargo", "Cargo.lock", "Cargo.toml", "shaders", "src", "xtask/src/build.rs"];

/// What rustc's wasm32 target turns on, and SIMD. Stripping can drop the section that would tell wasm-opt.
const WASM_FEATURES: [&str; 7] = [
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
    "--enable-simd",
];

/// Makes the modules smaller without the cost of `opt-level = "s"`, which leaves the shading loops unvectorised.
const LESS_INLINING: &str = "-Cllvm-args=-inline-threshold=70";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    /// What is shipped.
    Full,
    /// The same for this machine alone, where the size of what loads on demand is not worth wasm-opt.
    Local,
    /// Incremental, without LTO or wasm-opt.
    Quick,
}

/// Builds each module, or the one named, into `www/wasm`: `NAME.js`, its typings and `NAME_bg.wasm`.
pub fn wasm(effort: Effort, only: Option<&str>) -> Result<()> {
    setup::wasm_target()?;
    let chosen: Vec<_> = MODULES.into_iter().filter(|(name, _)| only.is_none_or(|only| only == *name)).collect();
    ensure!(!chosen.is_empty(), "there is no wasm module called `{}`", only.unwrap_or_default());
    // Cargo compiles one module at a time, and on one core. The one before is finished meanwhile.
    thread::scope(|scope| {
        let (mut packages, mut finishing) = (Some(scope.spawn(setup::npm_packages)), Vec::new());
        for (name, feature) in chosen {
            let effort = if effort == Effort::Local && name == MODULES[0].0 { Effort::Full } else { effort };
            let origin = compile(name, feature, effort)?;
            packages.take().map_or(Ok(()), joined)?;
            finishing.extend(origin.map(|origin| scope.spawn(move || finish(name, effort, origin))));
        }
        finishing.into_iter().try_for_each(joined)
    })?;
    // The workers' script holds the bindings of every module.
    if only.is_none() { run(npm().args(["run", "--silent", "build:worker"])) } else { Ok(()) }
}

fn output(file: String) -> PathBuf {
    root().join("www/wasm").join(file)
}

/// Says what a finished module was built from.
fn stamp(name: &str) -> PathBuf {
    output(format!(".{name}.built-from"))
}

fn compiled(name: &str) -> PathBuf {
    target_folder().join(WASM_TARGET).join(format!("{name}.wasm"))
}

/// Returns what the module is built from, unless it is finished already.
fn compile(name: &str, feature: &str, effort: Effort) -> Result<Option<String>> {
    let (profile, folder) = if effort == Effort::Quick { ("dev", "debug") } else { ("wasm", "wasm") };
    // Cargo links every module to one path, so it takes each for stale after building another.
    let changed = SOURCES.iter().filter_map(|source| last_change(&root().join(source))).max();
    let origin = |effort: Effort| format!("{effort:?} {changed:?}");
    let will_do = |known: String| known == origin(effort) || (effort == Effort::Local && known == origin(Effort::Full));
    if fs::read_to_string(stamp(name)).is_ok_and(will_do) {
        return Ok(None);
    }
    let _ = fs::remove_file(stamp(name));
    run(cargo()
        .args(["rustc", "--lib", "--crate-type", "cdylib", "--target", WASM_TARGET, "--profile", profile])
        .args(["--no-default-features", "--features", feature, "--"])
        .args((effort != Effort::Quick).then_some(LESS_INLINING)))?;
    fs::copy(target_folder().join(WASM_TARGET).join(folder).join("shadecast.wasm"), compiled(name))?;
    Ok(Some(origin(effort)))
}

fn finish(name: &str, effort: Effort, origin: String) -> Result<()> {
    Bindgen::new()
        .input_path(compiled(name))
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(output(String::new()))
        .context("wasm-bindgen failed")?;
    if effort == Effort::Full {
        let module = output(format!("{name}_bg.wasm"));
        run(command("node")
            .args(["node_modules/binaryen/bin/wasm-opt", "-Os", "--strip-debug", "--strip-producers"])
            // A second round finds another kilobyte, which is worth its time in the module that every page loads.
            .args((name == MODULES[0].0).then_some("-Os"))
            .args(WASM_FEATURES)
            .arg(&module)
            .arg("-o")
            .arg(&module))?;
    }
    Ok(fs::write(stamp(name), origin)?)
}

fn last_change(path: &Path) -> Option<SystemTime> {
    let inside = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| last_change(&entry.path()));
    inside.max().flatten().max(fs::metadata(path).and_then(|file| file.modified()).ok())
}

/// Builds the app into `www/dist`.
pub fn app(effort: Effort) -> Result<()> {
    wasm(effort, None)?;
    run(npm().args(["run", "--silent", "build:app"]))?;
    if effort == Effort::Full { licences::write_for_web(&root().join("www/dist")) } else { Ok(()) }
}

/// Builds the npm package's modules, typings and scripts into `www/lib`.
pub fn package(effort: Effort) -> Result<()> {
    wasm(effort, None)?;
    let _ = fs::remove_dir_all(root().join("www/lib"));
    run(npm().args(["run", "--silent", "build:package"]))?;
    if effort == Effort::Full { licences::write_for_web(&root().join("www/lib")) } else { Ok(()) }
}
