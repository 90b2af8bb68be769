//! Tests and lints.

use anyhow::Result;

use crate::build::{self, Effort, MODULES, WASM_TARGET};
use crate::setup;
use crate::shell::{cargo, command, npm, run, target_folder};

/// Runs every test. The browser tests get the wasm module that is shipped, and the program that `cargo test` built.
pub fn test() -> Result<()> {
    setup::system_packages()?;
    build::app(Effort::Full)?;
    build::package(Effort::Full)?;
    // The Rust tests that read the reference material are marked `ignore`.
    let with_shared = std::env::var_os("SHADECAST_SHARED").map(|_| "--include-ignored");
    run(cargo().args(["test", "--"]).args(with_shared).env("SHADECAST_OFFLINE", "1"))?;
    run(npm().arg("test").env("SHADECAST_BIN", target_folder().join("debug/shadecast")))
}

/// Tries the four ways to install. Those from git see the last commit, not the working tree.
pub fn installs() -> Result<()> {
    setup::system_packages()?;
    build::app(Effort::Full)?;
    build::package(Effort::Full)?;
    let mut node = command("node");
    run(node.args(["--test", "www/tests/installs.mjs"]).env("CARGO_TARGET_DIR", target_folder()))
}

pub fn lint() -> Result<()> {
    // The type checker reads the wasm module's typings, and the program embeds the app.
    build::app(Effort::Full)?;
    let deny = ["--", "-D", "warnings"];
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets"]).args(deny))?;
    for (_, feature) in MODULES {
        let wasm = ["--target", WASM_TARGET, "--no-default-features", "--features", feature];
        run(cargo().arg("clippy").args(wasm).args(deny))?;
    }
    run(npm().args(["run", "lint"]))
}
