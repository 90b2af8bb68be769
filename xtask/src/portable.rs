//! Building on Linux for an older C library than the machine's own, with Zig as the C compiler and the linker.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::python;
use crate::shell::{host, run, target_folder};

/// That of RHEL 8, and older than that of Amazon Linux 2023.
pub const GLIBC: &str = "2.28";

/// Environment variables for Cargo.
pub type Settings = Vec<(String, String)>;

/// Installs Zig, and returns what makes Cargo use it. Other systems than Linux with glibc need nothing.
pub fn settings() -> Result<Settings> {
    let host = host()?;
    let Some(processor) = host.strip_suffix("-unknown-linux-gnu") else { return Ok(Vec::new()) };
    run(python::module("pip").args(["install", "--quiet", "--group", "dist"]))?;
    // cargo-zigbuild translates the flags of rustc and of build scripts. Cargo takes one file for a linker, with no
    // arguments. With that, Cargo and maturin share one build.
    let compiler = target_folder().join("zig-cc");
    let script = format!(
        "#!/bin/sh\ntools=\"$(dirname \"$0\")/python/bin\"\nexport CARGO_ZIGBUILD_PYTHON_PATH=\"$tools/python\"\n\
         exec \"$tools/cargo-zigbuild\" zig cc -- -target {processor}-linux-gnu.{GLIBC} -fno-sanitize=all \"$@\"\n"
    );
    fs::write(&compiler, script)?;
    run(Command::new("chmod").arg("+x").arg(&compiler))?;
    let (name, compiler) = (host.replace('-', "_"), compiler.to_string_lossy().into_owned());
    Ok(vec![
        (format!("CARGO_TARGET_{}_LINKER", name.to_uppercase()), compiler.clone()),
        (format!("CC_{name}"), compiler),
    ])
}
