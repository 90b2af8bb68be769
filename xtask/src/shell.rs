//! Running other programs from the repository's root.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

/// The repository's root. Cargo names it at run time, so a build that was copied elsewhere works where it is now.
pub fn root() -> PathBuf {
    let xtask = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()));
    xtask.parent().map(Path::to_owned).unwrap_or_default()
}

/// Where Cargo puts what it builds.
pub fn target_folder() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The `shadecast` that a profile with this folder builds.
pub fn program(folder: &str) -> PathBuf {
    target_folder().join(folder).join(format!("shadecast{}", env::consts::EXE_SUFFIX))
}

/// The reference material, if there is any.
pub fn shared_folder() -> Option<PathBuf> {
    let beside = || Some(root().join("../shared")).filter(|folder| folder.join("reference").is_dir());
    env::var_os("SHADECAST_SHARED").map(|named| root().join(named)).or_else(beside)
}

/// The files in a folder, so many levels deep, without any npm packages among them.
pub fn files_in(folder: &Path, levels: usize) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let paths = paths.filter(|path| levels > 0 && !path.ends_with("node_modules"));
    paths.flat_map(|path| if path.is_dir() { files_in(&path, levels - 1) } else { vec![path] }).collect()
}

/// Rust's name for this machine's kind, such as `x86_64-unknown-linux-gnu`.
pub fn host() -> Result<String> {
    read(command("rustc").args(["--print", "host-tuple"])).context("rustc does not run; is it installed?")
}

/// A command that runs in the root and is told where the reference material is, if there is any.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    if let Some(folder) = shared_folder() {
        command.env("SHADECAST_SHARED", folder);
    }
    command
}

pub fn cargo() -> Command {
    with_cargo_settings(command("cargo"))
}

/// One that takes only the time that others leave, where the system has a word for that.
pub fn humble_cargo() -> Command {
    let mut nice = with_cargo_settings(command("nice"));
    nice.arg("cargo");
    if cfg!(unix) { nice } else { cargo() }
}

/// Tells Cargo to embed the app in `www/dist` rather than build one of its own, and to build for any Python.
pub fn with_cargo_settings(mut cargo: Command) -> Command {
    cargo.env("SHADECAST_APP_DIR", root().join("www/dist"));
    cargo.envs([("PYO3_NO_PYTHON", "1"), ("PYO3_BUILD_EXTENSION_MODULE", "1")]);
    // `cargo run` describes the xtask in these. Build scripts watch some, and would run again after a plain `cargo`.
    for (name, _) in
        env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    cargo
}

pub fn npm() -> Command {
    command(if cfg!(windows) { "npm.cmd" } else { "npm" })
}

/// Runs a command to its end, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("could not start `{line}`; is it installed?"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

/// Does both at once. Downloads, LTO and wasm-opt each keep one core busy at most, and leave the rest to the other.
pub fn side_by_side(first: impl FnOnce() -> Result<()>, second: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        // Said at once, since the other may take minutes to end.
        let first = first().inspect_err(|error| eprintln!("{error:#}"));
        first.and(joined(second))
    })
}

pub fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// What a command prints, if it runs and succeeds.
pub fn read(command: &mut Command) -> Option<String> {
    let output = command.stderr(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
