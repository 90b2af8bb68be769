//! Tests and lints.

use std::fs;

use anyhow::Result;

use crate::build::{self, Effort, MODULES, WASM_TARGET};
use crate::needs::Need;
use crate::shell::{cargo, command, npm, program, root, run, shared_folder, side_by_side, target_folder};
use crate::{manual, needs, python, setup};

/// The Rust tests that need EGL have one of these in their names.
const EGL_TESTS: [&str; 2] = ["render::tests", "gpu"];

/// The Rust and Python tests that run the raster engine's kernels have this in their names.
const VULKAN_TESTS: &str = "gpu";

/// Runs every test that this machine can, and names the others. The browser tests get the wasm module that is shipped,
/// and the program that `cargo test` built.
pub fn test() -> Result<()> {
    let (mut lacking, mut skipped) = (Vec::new(), Vec::new());
    let install = || {
        lacking = setup::system_packages()?;
        if lacking.iter().any(|need| need.name == needs::PYTHON) { Ok(()) } else { python::environment() }
    };
    // Installing waits for the network and the disk, and the compilers need none of it.
    side_by_side(install, || {
        side_by_side(
            || build::app(Effort::Full).and_then(|()| build::package(Effort::Full)),
            || run(cargo().args(["build", "--lib", "--examples"]).args(python::PACKAGES)),
        )
    })?;
    let lacks = |name| lacking.iter().any(|need| need.name == name);

    let mut rust = cargo();
    rust.arg("test").args(python::PACKAGES).arg("--").env("SHADECAST_OFFLINE", "1");
    if shared_folder().is_some() && !lacks(needs::GDAL) {
        rust.arg("--include-ignored");
    } else {
        skipped.push("the Rust tests marked `ignore`, which need SHADECAST_SHARED and GDAL".to_owned());
    }
    if lacks(needs::EGL) {
        rust.args(EGL_TESTS.into_iter().flat_map(|name| ["--skip", name]));
        skipped.push(format!("the Rust tests with {} in their names, which need EGL", EGL_TESTS.join(" or ")));
    }
    if lacks(needs::VULKAN) {
        rust.args(["--skip", VULKAN_TESTS]);
        skipped.push(format!("the Rust and Python tests with {VULKAN_TESTS} in their names, which need Vulkan"));
    }
    if lacks(needs::PYTHON) {
        run(&mut rust)?;
        skipped.push(format!("tests/python, which needs {}", needs::PYTHON));
    } else {
        // Pytest leaves a core idle for much of its time.
        let chosen = if lacks(needs::VULKAN) { format!("not {VULKAN_TESTS}") } else { String::new() };
        python::develop(false)?;
        side_by_side(|| run(&mut rust), || pytest(&["-k", &chosen]))?;
    }

    skipped.extend(test_javascript(&lacking)?);
    skipped.iter().for_each(|what| println!("Skipped: {what}"));
    Ok(())
}

/// Runs `www/tests`, whose tests skip themselves for a need that is lacking. Returns what they have skipped.
fn test_javascript(lacking: &[&Need]) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root().join("www/tests"))? {
        files.push(format!("www/tests/{}", entry?.file_name().display()));
    }
    files.retain(|file| file.ends_with(".test.mjs"));
    files.sort();
    let lacking: Vec<_> = lacking.iter().filter_map(|need| need.name.split(' ').next()).collect();
    let skipped = target_folder().join("skipped-tests.txt");
    run(command("node")
        .args(["--test", "--test-concurrency=2", "--test-reporter=spec", "--test-reporter-destination=stdout"])
        .args(["--test-reporter=./www/tests/support/skipped.mjs", "--test-reporter-destination"])
        .arg(&skipped)
        .args(files)
        .envs(browsers())
        .env("SHADECAST_LACKING", lacking.join(","))
        .env("SHADECAST_PYTHON", python::python().get_program())
        .env("SHADECAST_BIN", program("debug")))?;
    Ok(fs::read_to_string(skipped)?.lines().map(String::from).collect())
}

/// Runs pytest on an extension that shares all its dependencies with the Rust tests. The app must be there.
pub fn test_python(arguments: &[&str]) -> Result<()> {
    python::environment()?;
    python::develop(false)?;
    pytest(arguments)
}

fn pytest(arguments: &[&str]) -> Result<()> {
    run(python::module("pytest").args(arguments).envs(browsers()).env("SHADECAST_BIN", program("debug")))
}

/// The setting for each browser that this machine has.
pub fn browsers() -> impl Iterator<Item = (&'static str, String)> {
    let browsers = [("SHADECAST_CHROMIUM", needs::chromium()), ("SHADECAST_FIREFOX", needs::firefox())];
    browsers.into_iter().filter_map(|(setting, path)| Some((setting, path?)))
}

/// Tries the ways to install from source. Those from git see the last commit, not the working tree.
pub fn installs() -> Result<()> {
    setup::system_packages()?;
    build::app(Effort::Full)?;
    build::package(Effort::Full)?;
    let mut node = command("node");
    run(node.args(["--test", "www/tests/installs.mjs"]).env("CARGO_TARGET_DIR", target_folder()))
}

pub fn lint() -> Result<()> {
    // The type checker reads the wasm modules' typings. The program embeds the app, and any build of that will do: a
    // new one would have the program compiled again.
    if root().join("www/dist/index.html").exists() {
        build::wasm(Effort::Full, None)?
    } else {
        build::app(Effort::Full)?
    }
    python::environment()?;
    // The manual holds the program's help. After the tests, this builds nothing.
    python::develop(false)?;
    side_by_side(
        || lint_rust().and_then(|()| interfaces(&[])),
        || lint_scripts().and_then(|()| manual::build(&program("debug"), &target_folder().join("manual-site"))),
    )
}

/// Compares the public interfaces with those of the last release.
pub fn interfaces(arguments: &[&str]) -> Result<()> {
    // With the features that clippy has checked the dependencies with.
    run(cargo().args(["doc", "--quiet", "--no-deps", "--lib"]).args(python::PACKAGES))?;
    run(python::python().arg("scripts/interfaces.py").arg(target_folder().join("doc/shadecast")).args(arguments))
}

fn lint_rust() -> Result<()> {
    let deny = ["--", "-D", "warnings"];
    run(cargo().args(["fmt", "--all", "--check"]))?;
    // With the packages and profiles of the tests, so that their macros and their C are not compiled again.
    run(cargo().args(["clippy", "--all-targets"]).args(python::PACKAGES).args(deny))?;
    run(cargo().args(["clippy", "--package", "xtask"]).args(deny))?;
    for (_, feature) in MODULES {
        let wasm = ["--target", WASM_TARGET, "--profile", "wasm", "--no-default-features", "--features", feature];
        run(cargo().arg("clippy").args(wasm).args(deny))?;
    }
    Ok(())
}

fn lint_scripts() -> Result<()> {
    run(npm().args(["run", "lint"]))?;
    run(python::module("ruff").arg("check"))?;
    run(python::module("ruff").args(["format", "--check"]))?;
    run(&mut python::module("mypy"))
}
