//! What a release consists of.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;

use anyhow::{Context, Result};

use crate::build::{self, Effort};
use crate::shell::{command, npm, program, read, root, run, target_folder, with_cargo_settings};
use crate::{check, licences, manual, portable, python, setup};

/// Makes the wheel, the source distribution, the npm tarball, the program's archive and the static site in `dist`.
pub fn make() -> Result<()> {
    python::environment()?;
    let settings = portable::settings()?;
    python::wheel_files(&settings)?;
    build::package(Effort::Full)?;
    let (out, beside) = (root().join("dist"), target_folder().join("archived"));
    for folder in [&out, &beside] {
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder)?;
    }

    let maturin = |task| {
        let mut maturin = with_cargo_settings(python::module("maturin"));
        maturin.args([task, "--out", "dist"]).env("MATURIN_NO_MISSING_BUILD_BACKEND_WARNING", "1");
        maturin
    };
    let tag = format!("--compatibility=manylinux_{}", portable::GLIBC.replace('.', "_"));
    run(maturin("build").arg("--release").args((!settings.is_empty()).then_some(tag)).envs(settings))?;
    run(&mut maturin("sdist"))?;
    run(npm().args(["pack", "--silent", "--ignore-scripts", "--pack-destination", "dist"]))?;

    let version = read(command("node").args(["--print", "require('./package.json').version"]));
    let version = version.context("package.json has no version")?;
    let archive = |name: &str| {
        let mut tar = command("tar");
        tar.args(["czf", &format!("dist/shadecast-{version}-{name}.tar.gz"), "LICENSE-APACHE", "LICENSE-MIT"]);
        tar
    };
    let name = format!("shadecast{EXE_SUFFIX}");
    manual::build(&program("release"), &beside.join("manual"))?;
    licences::write_for_native(&beside)?;
    fs::copy(program("release"), beside.join(&name))?;
    run(archive(&format!("{ARCH}-{OS}")).arg("-C").arg(&beside).args([&name, licences::FILE, "manual"]))?;
    run(archive("site").arg("-C").arg(root().join("www/dist")).args([".", "-C"]).arg(&beside).arg("manual"))
}

/// Tries each of those outside the checkout.
pub fn try_out() -> Result<()> {
    setup::system_packages()?;
    run(command("node").args(["--test", "www/tests/dist.mjs"]).envs(check::browsers()))
}
