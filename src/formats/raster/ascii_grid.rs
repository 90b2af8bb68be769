//! Esri's ASCII grid: a header of names and numbers, and then the cells from the north-west, as words.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, SeekFrom},
};

use glam::{DAffine2, DVec2, UVec2};

use super::{
    facts::{Facts, check_size},
    file::Content,
    input::Input,
};
use crate::formats::points::parse_number;

/// A piece is whole rows, with about so many cells.
const CELLS: u32 = 1 << 18;

const NAMES: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

pub struct AsciiGrid {
    pub size: UVec2,
    pub chunk: UVec2,
    /// Where each piece begins in the file, and where the last one ends.
    offsets: Vec<u64>,
}

/// Whether a file that begins so is one.
pub fn begins(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head).to_lowercase();
    head.trim_start_matches('\u{feff}').split_whitespace().next().is_some_and(|word| NAMES.contains(&word))
}

/// Old programs end a text with the character 26.
fn is_gap(byte: u8) -> bool {
    byte <= b' '
}

fn cell(word: &str) -> Option<f64> {
    parse_number(word).or_else(|| matches!(&*word.to_lowercase(), "nan" | "-nan" | "null" | "*").then_some(f64::NAN))
}

pub fn open(content: &Content) -> Result<(AsciiGrid, Facts), String> {
    let (mut input, mut head) = (content.open()?, Vec::new());
    input.by_ref().take(4096).read_to_end(&mut head).map_err(|error| error.to_string())?;
    let head = head.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let (mut words, mut stated, mut start) =
        (head.trim_start_matches('\u{feff}').split_whitespace(), HashMap::new(), 0);
    while let Some(name) = words.next().map(str::to_lowercase).filter(|name| NAMES.contains(&&**name)) {
        let word = words.next().ok_or("it is cut short in its header")?;
        stated.insert(name.clone(), cell(word).ok_or_else(|| format!("its {name} \"{word:.20}\" is not a number"))?);
        start = (word.as_ptr().addr() - head.as_ptr().addr() + word.len()) as u64;
    }
    let number = |names: &[&str]| {
        names
            .iter()
            .find_map(|&name| stated.get(name).copied())
            .ok_or_else(|| format!("its header has no {}", names[0]))
    };
    let size = check_size(DVec2::new(number(&["ncols"])?, number(&["nrows"])?).as_uvec2())?;
    let step = DVec2::new(number(&["cellsize", "dx"])?, number(&["cellsize", "dy"])?);
    let edge = |corner, centre, step: f64| {
        number(&[corner]).or_else(|missing| Ok(number(&[centre]).or(Err::<_, String>(missing))? - step / 2.0))
    };
    let [west, south]: [Result<f64, String>; 2] =
        [edge("xllcorner", "xllcenter", step.x), edge("yllcorner", "yllcenter", step.y)];
    let corner = DVec2::new(west?, south? + f64::from(size.y) * step.y);
    let placement = DAffine2::from_translation(corner) * DAffine2::from_scale(step * DVec2::new(1.0, -1.0));

    let chunk = UVec2::new(size.x, (CELLS / size.x).clamp(1, size.y));
    let (offsets, count) =
        index(&mut *input, start, chunk.element_product().into()).map_err(|error| error.to_string())?;
    match size.as_u64vec2().element_product() {
        cells if count < cells => Err(format!("it is cut short: it has {count} of {cells} cells")),
        cells if count > cells => Err(format!("it has {count} cells, but its header promises {cells}")),
        _ => {
            let facts =
                Facts { placement: Some(placement), no_data: number(&["nodata_value"]).ok(), ..Facts::default() };
            Ok((AsciiGrid { size, chunk, offsets }, facts))
        }
    }
}

/// The offsets of every so many words from `offset` on and of the file's end, and the number of words.
fn index(input: &mut dyn Input, mut offset: u64, every: u64) -> std::io::Result<(Vec<u64>, u64)> {
    input.seek(SeekFrom::Start(offset))?;
    let (mut input, mut offsets, mut count, mut in_gap) =
        (BufReader::with_capacity(1 << 16, input), Vec::new(), 0, true);
    while let bytes @ [_, ..] = input.fill_buf()? {
        for &byte in bytes {
            if in_gap && !is_gap(byte) {
                if count == offsets.len() as u64 * every {
                    offsets.push(offset);
                }
                count += 1;
            }
            (in_gap, offset) = (is_gap(byte), offset + 1);
        }
        let length = bytes.len();
        input.consume(length);
    }
    offsets.push(offset);
    Ok((offsets, count))
}

impl AsciiGrid {
    /// What `map` makes of each cell of the piece that begins at `origin`.
    pub fn read(&self, input: &mut dyn Input, origin: UVec2, map: impl Fn(f64) -> f32) -> Result<Vec<f32>, String> {
        let (piece, mut bytes) = ((origin.y / self.chunk.y) as usize, Vec::new());
        let (start, end) = (self.offsets[piece], self.offsets[piece + 1]);
        let read = input.seek(SeekFrom::Start(start)).and_then(|_| input.take(end - start).read_to_end(&mut bytes));
        read.map_err(|error| error.to_string())?;
        let words = (0..).zip(bytes.split(|&byte| is_gap(byte)).filter(|word| !word.is_empty()));
        let height = |(index, word): (u32, &[u8])| {
            let (word, row, column) =
                (String::from_utf8_lossy(word), origin.y + index / self.size.x, index % self.size.x);
            let wrong =
                || format!("\"{word:.20}\" in row {}, column {} of its cells is no number", row + 1, column + 1);
            cell(&word).map(&map).ok_or_else(wrong)
        };
        words.map(height).collect()
    }
}
