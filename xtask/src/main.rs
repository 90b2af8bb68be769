//! Builds, serves, tests and measures Shadecast, setting up whatever a fresh checkout lacks.

mod build;
mod check;
mod dist;
mod licences;
mod manual;
mod needs;
mod portable;
mod python;
mod setup;
mod shell;

use std::process::ExitCode;

use anyhow::{Result, bail};

use build::Effort;
use shell::{cargo, command, humble_cargo, program, root, run, side_by_side};

const USAGE: &str = "\
usage: cargo xtask TASK

  serve [ARGS]           build everything and serve the map; ARGS go to `shadecast serve`
  test                   run all tests: Rust, EGL, Vulkan, Python and browser
  lint                   rustfmt, clippy (native and wasm), ESLint, Prettier, tsc, ruff, mypy, interfaces and links
  interfaces [ARGS]      compare the public interfaces with the last release's; ARGS go to scripts/interfaces.py
  pytest [ARGS]          build the Python package in place, on a quick app, and test it; ARGS go to pytest
  bench NAME [ARGS]      run the benchmark in benches/NAME
  wasm [--quick] [NAME]  build the wasm modules, or one, into www/wasm; --quick leaves out LTO and wasm-opt
  app [--quick]          build the wasm modules, then the app's static files into www/dist
  package [--quick]      build the wasm modules, then the npm package into www/lib
  wheel-files            build what the wheel holds beside the extension; pip runs this
  dist [--untried]       make the packages, the program's archive and the site in dist, and try each
  installs               install the crate and the npm and Python packages from source, elsewhere, and try each";

/// The options of `shadecast serve` that bring data of which it makes tiles.
const OWN_DATA: [&str; 6] = ["--dem", "--overlay", "--above-ground", "--buildings", "--model", "--scene"];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match task(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn task(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["serve", rest @ ..] => serve(rest),
        ["test"] => check::test(),
        ["lint"] => check::lint(),
        ["interfaces", rest @ ..] => {
            build::app(Effort::Full).and_then(|()| python::environment()).and_then(|()| check::interfaces(rest))
        }
        ["pytest", rest @ ..] => build::app(Effort::Quick).and_then(|()| check::test_python(rest)),
        ["bench", name, rest @ ..] => bench(name, rest),
        ["wasm", "--quick", name @ ..] => build::wasm(Effort::Quick, name.first().copied()),
        ["wasm", name @ ..] => build::wasm(Effort::Full, name.first().copied()),
        ["app"] => build::app(Effort::Full),
        ["app", "--quick"] => build::app(Effort::Quick),
        ["package"] => build::package(Effort::Full),
        ["package", "--quick"] => build::package(Effort::Quick),
        ["wheel-files"] => python::wheel_files(&Vec::new()),
        ["dist"] => dist::make().and_then(|()| dist::try_out()),
        ["dist", "--untried"] => dist::make(),
        ["installs"] => check::installs(),
        _ => bail!(USAGE),
    }
}

fn serve(arguments: &[&str]) -> Result<()> {
    // A server needs none of the native code for a GPU, which takes minutes to compile.
    let mut lean = vec!["--profile", "lean", "--no-default-features", "--features", "server"];
    // Only making tiles of the user's own data repays the minutes that optimising the library takes.
    if arguments.iter().any(|argument| OWN_DATA.iter().any(|option| argument.starts_with(option))) {
        lean.extend(["--config", "profile.lean.package.shadecast.opt-level=1"]);
    }
    // The wasm modules come one after another, each on one core, so the library must not hold them up.
    side_by_side(|| build::app(Effort::Local), || run(humble_cargo().args(["build", "--lib"]).args(&lean)))?;
    // The library makes the tiles. The program around it only has to start.
    run(cargo().args(["rustc", "--bin", "shadecast"]).args(&lean).args(["--", "-Copt-level=0"]))?;
    run(command(&program("lean").to_string_lossy()).arg("serve").args(arguments))
}

fn bench(name: &str, arguments: &[&str]) -> Result<()> {
    let folder = root().join("benches").join(name);
    if folder.join("main.rs").exists() {
        run(cargo()
            .args(["bench", "--bench", name, "--no-default-features", "--features", "cli", "--"])
            .args(arguments))
    } else if folder.join("run.mjs").exists() {
        build::wasm(Effort::Full, None)?;
        run(command("node").arg(folder.join("run.mjs")).args(arguments))
    } else if folder.join("run.py").exists() {
        python::environment()?;
        build::app(Effort::Full)?;
        python::develop(true)?;
        run(python::python().arg(folder.join("run.py")).args(arguments).env("SHADECAST_BIN", program("release")))
    } else {
        bail!("there is no benchmark called `{name}`: the folders in benches/ are their names")
    }
}
