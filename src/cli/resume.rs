//! The file in which a GeoTIFF's finished tiles wait, so that the same command can go on after a break.

use std::{
    fs::{self, File, TryLockError},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use shadecast::terrain::TileJson;

use crate::{
    drafts,
    output::{self, folder_of},
    rasters::ends_in,
};

/// Inputs of no more bytes than these in all are also compared by their content.
const MAX_READ: u64 = 32 << 20;

/// The most bytes of TileJSON.
const MAX_DESCRIPTION: u64 = 4_000_000;

/// Begins the file. The hash of its recipe follows.
const MARK: &[u8; 24] = b"Shadecast work in hand\n\0";

pub struct Spool {
    /// It is made when the first tile comes, so that a run which fails at once leaves nothing.
    file: Option<File>,
    /// `NAME.part` beside the output, and what that file begins with. Without a name it vanishes with the program.
    named: Option<(PathBuf, Vec<u8>)>,
}

impl Spool {
    /// The spool for an output. One for a `resumable` piece of work, which that text describes, outlasts the program.
    pub fn open(output: &Path, resumable: Option<&String>) -> io::Result<Self> {
        let nameless = || Ok(Self { file: Some(tempfile::tempfile_in(folder_of(output))?), named: None });
        let Some(recipe) = resumable.and_then(|work| recipe(work)) else { return nameless() };
        let mut path = output.as_os_str().to_owned();
        path.push(".part");
        let head = [&MARK[..], &recipe.to_le_bytes()].concat();
        let Ok(mut file) = File::options().read(true).write(true).open(&path) else {
            return if Path::new(&path).exists() {
                nameless()
            } else {
                Ok(Self { file: None, named: Some((path.into(), head)) })
            };
        };
        lock(&file)?;
        let mut found = Vec::new();
        (&mut file).take(head.len() as u64).read_to_end(&mut found)?;
        // A file of that name which is not ours is left alone. On a full disk, ours may end within the mark.
        if !found.iter().zip(MARK).all(|(found, mark)| found == mark) {
            return nameless();
        }
        if found != head {
            file.set_len(0).and_then(|()| file.rewind()).and_then(|()| file.write_all(&head))?;
        }
        Ok(Self { file: Some(file), named: Some((path.into(), head)) })
    }

    pub fn remove(self) {
        // The file is still locked, so no other run has taken it over.
        self.named.map(|(path, _)| fs::remove_file(path));
    }

    fn head(&self) -> &[u8] {
        self.named.as_ref().map_or(&[], |(_, head)| head)
    }
}

/// Keeps other runs off a file until it is closed. A file system without locks lets every run pass.
pub fn lock(file: &File) -> io::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(in_use()),
        _ => Ok(()),
    }
}

fn in_use() -> io::Error {
    io::Error::other("another run is writing it; wait for that, stop it, or name another output")
}

/// All that the values depend on: the program, its arguments, and every file that it has opened as an input. There is
/// none if an input is a pipe, which may hold anything next time.
fn recipe(work: &str) -> Option<u64> {
    let inputs = drafts::inputs();
    if !inputs.iter().all(|input| input.is_file() || input.is_dir()) {
        return None;
    }
    let mut files: Vec<_> = inputs.iter().flat_map(|input| tiles_of(input)).chain(inputs.clone()).collect();
    files.sort();
    files.dedup();
    let stamp = |path: PathBuf| {
        let facts = fs::metadata(&path).ok().filter(|facts| facts.is_file())?;
        Some((path, facts.len(), facts.modified().ok()))
    };
    let stamps: Vec<_> = files.into_par_iter().filter_map(stamp).collect();
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), work, Vec::from_iter(std::env::args_os().skip(1)), &stamps).hash(&mut hasher);
    if stamps.iter().map(|(_, size, _)| size).sum::<u64>() <= MAX_READ {
        stamps.iter().for_each(|(path, ..)| checksum(path).ok().hash(&mut hasher));
    }
    Some(hasher.finish())
}

/// The CRC-32 of a file's content.
pub fn checksum(path: &Path) -> io::Result<u32> {
    let mut reader = flate2::CrcReader::new(File::open(path)?);
    io::copy(&mut reader, &mut io::sink())?;
    Ok(reader.crc().sum())
}

/// The description and the tiles on a disk that a folder or TileJSON stands for.
fn tiles_of(input: &Path) -> Vec<PathBuf> {
    let description = match input.is_dir() {
        true => input.join("tiles.json"),
        false if ends_in(input, &["json"]) => input.into(),
        false => return Vec::new(),
    };
    let described = output::read(&description, MAX_DESCRIPTION).ok().and_then(|bytes| TileJson::parse(&bytes).ok());
    let template = described.and_then(|described| described.tiles.into_iter().next());
    let Some(template) = template.or(input.is_dir().then(|| "{z}/{x}/{y}".into())) else { return Vec::new() };
    let mut paths = vec![folder_of(&description).to_path_buf()];
    for part in Path::new(&template) {
        paths = paths.par_iter().flat_map_iter(|folder| matching(folder, &part.to_string_lossy())).collect();
    }
    paths.push(description);
    paths
}

/// The entries of a folder that one part of a template may name, such as `{y}.png`.
fn matching(folder: &Path, part: &str) -> Vec<PathBuf> {
    let (Some((start, _)), Some((_, end))) = (part.split_once('{'), part.rsplit_once('}')) else {
        return vec![folder.join(part)];
    };
    let fits = |name: &str| {
        name.strip_prefix(start).is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
            && name.ends_with(end)
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| fits(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

impl Read for Spool {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.as_mut().map_or(Ok(0), |file| file.read(buffer))
    }
}

impl Seek for Spool {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let start = self.head().len() as u64;
        self.file.as_mut().map_or(Ok(start), |file| file.seek(to))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let (None, Some((path, head))) = (&self.file, &self.named) {
            let made = File::options().read(true).write(true).create_new(true).open(path);
            let taken = |error: io::Error| if error.kind() == io::ErrorKind::AlreadyExists { in_use() } else { error };
            let file = self.file.insert(made.map_err(taken)?);
            lock(file)?;
            file.write_all(head)?;
        }
        self.file.as_mut().map_or(Ok(0), |file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
