//! The wasm module and the app's static files.

use std::fs;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::setup;
use crate::shell::{cargo, command, npm, root, run, target_folder};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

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

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// What is shipped.
    Full,
    /// Incremental, without LTO or wasm-opt.
    Quick,
}

/// Builds `www/wasm/shadecast.js`, its typings and `shadecast_bg.wasm`.
pub fn wasm(effort: Effort) -> Result<()> {
    setup::wasm_target()?;
    setup::npm_packages()?;
    let (profile, folder) = if effort == Effort::Full { ("wasm", "wasm") } else { ("dev", "debug") };
    run(cargo()
        .args(["rustc", "--lib", "--crate-type", "cdylib", "--target", WASM_TARGET, "--profile", profile])
        .args(["--no-default-features", "--features", "web"]))?;

    let linked = target_folder().join(WASM_TARGET).join(folder).join("shadecast.wasm");
    let out = root().join("www/wasm");
    let (module, stamp) = (out.join("shadecast_bg.wasm"), out.join(".built-from"));
    let origin = format!("{profile} {:?}", fs::metadata(&linked)?.modified()?);
    if fs::read_to_string(&stamp).is_ok_and(|known| known == origin) {
        return Ok(());
    }
    let _ = fs::remove_file(&stamp);
    Bindgen::new()
        .input_path(&linked)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(&out)
        .context("wasm-bindgen failed")?;
    if effort == Effort::Full {
        run(command("node")
            .args(["node_modules/binaryen/bin/wasm-opt", "-O2", "--strip-debug", "--strip-producers"])
            .args(WASM_FEATURES)
            .arg(&module)
            .arg("-o")
            .arg(&module))?;
    }
    Ok(fs::write(stamp, origin)?)
}

/// Builds the app into `www/dist`.
pub fn app(effort: Effort) -> Result<()> {
    wasm(effort)?;
    run(npm().args(["run", "--silent", "build:app"]))
}
