//! Files that appear whole or not at all, and what is shown while they are made.

use std::{
    fs,
    io::{self, BufWriter, Write},
    iter,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use tempfile::NamedTempFile;

use crate::{drafts, usage};

/// A file that is written under another name beside its own, and vanishes unless it is committed.
pub struct Output {
    draft: NamedTempFile,
    path: PathBuf,
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        if path.is_dir() {
            bail!("cannot write {}: it is a folder; name a file", path.display());
        }
        drafts::announce(path)?;
        let draft = drafts::draft(|| {
            tempfile::Builder::new().prefix(".shadecast-").make_in(folder_of(path), |draft| fs::File::create_new(draft))
        });
        let draft = draft.map_err(|error| io::Error::from(error.kind()));
        Ok(Self {
            draft: draft.with_context(|| format!("cannot write into {}", folder_of(path).display()))?,
            path: path.into(),
        })
    }

    pub fn writer(&self) -> BufWriter<&fs::File> {
        BufWriter::with_capacity(1 << 16, self.draft.as_file())
    }

    /// Writes all of a small file, and commits it.
    pub fn fill(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let written = self.draft.as_file().write_all(bytes.as_ref());
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        self.commit()
    }

    pub fn commit(self) -> Result<()> {
        self.draft.persist(&self.path).map(drop).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Writes a small file at once.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    Output::create(path)?.fill(bytes)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The choice that goes with a file's extension, in any letter case.
pub fn format_of<T: Copy>(path: &Path, formats: &[(&str, T)]) -> Result<T> {
    let found = formats.iter().find(|(name, _)| path.extension().is_some_and(|given| given.eq_ignore_ascii_case(name)));
    found.map(|&(_, format)| format).ok_or_else(|| {
        let names: Vec<_> = formats.iter().map(|(name, _)| format!(".{name}")).collect();
        usage(format!("the name {} must end in one of {}", path.display(), names.join(", ")))
    })
}

/// The bytes of a file that has no more than `limit` of them.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    Ok(shadecast::scene::read_limited(path, limit)?)
}

/// Unlike `print!`, this does not panic on a closed pipe.
pub fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// On one line.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
    Ok(out.write_all(b"\n").and_then(|()| out.flush())?)
}

/// A bar on a terminal's standard error, which is gone once it is dropped. A log gets a line now and then instead.
pub fn progress(doing: &'static str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        let watched = bar.downgrade();
        thread::spawn(move || {
            for pause in pauses() {
                thread::sleep(pause);
                let Some(bar) = watched.upgrade().filter(|bar| !bar.is_finished()) else { return };
                // A log that has gone is no reason to stop the work.
                let _ = writeln!(
                    io::stderr(),
                    "{}",
                    progress_line(doing, bar.position() as f64 / total as f64, bar.elapsed())
                );
            }
        });
    }
    bar
}

/// The times between the lines of a log: none for a short run, and one a minute for a long one.
fn pauses() -> impl Iterator<Item = Duration> {
    [10, 20, 30].into_iter().chain(iter::repeat(60)).map(Duration::from_secs)
}

fn progress_line(doing: &str, share: f64, elapsed: Duration) -> String {
    match Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - share.min(1.0)) / share) {
        Ok(left) => format!("{doing}: {:.0}%, about {} left", (100.0 * share).floor(), HumanDuration(left)),
        Err(_) => format!("{doing}: 0% after {}", HumanDuration(elapsed)),
    }
}

/// Users' text without the characters that would steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Says what an answer takes for granted, where the answer itself has no room for that.
pub fn note_assumptions(assumptions: &[shadecast::sight::Assumption]) {
    if !assumptions.is_empty() {
        eprintln!("assumed: {}", shadecast::sight::Assumption::line(assumptions));
    }
}

#[test]
fn a_log_is_told_the_time_left_once_any_work_is_done() {
    let line = |share| progress_line("Shading", share, Duration::from_secs(60));
    assert_eq!([0.25, 0.0].map(line), ["Shading: 25%, about 3 minutes left", "Shading: 0% after 60 seconds"]);
}
