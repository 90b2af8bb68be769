//! What a run may not leave behind or replace: its unfinished outputs, and the files that it reads.
//!
//! Both are facts of the whole process, since a signal may come at any time, and commands open their sources and their
//! outputs in either order.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, Once, PoisonError},
};

use anyhow::Result;

use crate::{output::folder_of, usage};

struct Files {
    drafts: Vec<PathBuf>,
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

fn files() -> MutexGuard<'static, Files> {
    static FILES: Mutex<Files> = Mutex::new(Files { drafts: Vec::new(), inputs: Vec::new(), outputs: Vec::new() });
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A path without links, whether or not its file exists.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

/// Whether writing `output` would change what is read from `input`. Of a folder, that is its description or a tile.
fn harms(output: &Path, input: &Path) -> bool {
    let Ok(within) = output.strip_prefix(input) else { return false };
    let is_number = |part: &std::ffi::OsStr| part.to_str().is_some_and(|part| part.parse::<u32>().is_ok());
    within.with_extension("").iter().all(is_number) && within.iter().count() % 3 == 0 || within == "tiles.json"
}

fn check(files: &Files) -> Result<()> {
    match files.outputs.iter().find(|output| files.inputs.iter().any(|input| harms(output, input))) {
        Some(output) => {
            Err(usage(format!("{} belongs to this command's input; name another output", output.display())))
        }
        None => Ok(()),
    }
}

/// Keeps every output off a file, or off the tiles of a folder.
pub fn protect(input: &Path) -> Result<()> {
    let mut files = files();
    files.inputs.push(resolved(input));
    check(&files)
}

/// The files and folders that have been protected so far.
pub fn inputs() -> Vec<PathBuf> {
    files().inputs.clone()
}

/// Refuses an output that would harm an input, now or when that is opened.
pub fn announce(output: &Path) -> Result<()> {
    let mut files = files();
    files.outputs.push(resolved(output));
    check(&files)
}

/// Makes a file or a folder with `make`, and removes it if the program is interrupted.
pub fn draft<T: AsRef<Path>>(make: impl FnOnce() -> std::io::Result<T>) -> std::io::Result<T> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| drop(watch()));
    let mut files = files();
    make().inspect(|draft| files.drafts.push(draft.as_ref().into()))
}

/// Without signals, as in some sandboxes, the program just runs on.
fn watch() -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let interrupted = runtime.block_on(async { interruption() })?;
    std::thread::spawn(move || {
        let signal = runtime.block_on(interrupted);
        // The lock stays held, so that no new draft is made.
        let files = files();
        for draft in &files.drafts {
            // A frame may arrive while its folder is being emptied.
            let _ = (0..10)
                .find(|_| !draft.exists() || fs::remove_file(draft).or_else(|_| fs::remove_dir_all(draft)).is_ok());
        }
        std::process::exit(128 + signal)
    });
    Ok(())
}

/// The number of the first signal that asks the program to end.
#[cfg(unix)]
fn interruption() -> std::io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => SignalKind::interrupt().as_raw_value(),
            _ = terminate.recv() => SignalKind::terminate().as_raw_value(),
        }
    })
}

#[cfg(windows)]
fn interruption() -> std::io::Result<impl Future<Output = i32>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.map_or(2, |()| 2) })
}
