//! The features of a Mapbox Vector Tile (specification 2.1).

use glam::DVec2;

use super::{
    packed::gunzip,
    protobuf::{Field, Message, zigzag},
};
use crate::geo::TileId;

pub struct Feature<'a> {
    pub layer: &'a str,
    pub tags: &'a [(&'a str, &'a str)],
    /// One of the constants below.
    pub kind: u64,
    /// Its points, its lines or its rings, on the Mercator square. An outline runs clockwise, and its holes follow it.
    pub parts: Vec<Vec<DVec2>>,
}

impl Feature<'_> {
    pub const POINTS: u64 = 1;
    pub const POLYGONS: u64 = 3;
}

/// Calls `visit` with each feature of the layers that have one of some `names`.
pub fn each(bytes: &[u8], id: TileId, names: &[&str], visit: &mut dyn FnMut(Feature<'_>)) -> Result<(), String> {
    let unpacked = bytes.starts_with(&[0x1f, 0x8b]).then(|| gunzip(bytes)).transpose()?;
    let mut read = || {
        for layer in Message::read(unpacked.as_deref().unwrap_or(bytes))?.nested(3) {
            let layer = Message::read(layer)?;
            let name = layer.nested(1).next()?;
            if let Some(name) = names.iter().find(|wanted| wanted.as_bytes() == name) {
                each_in_layer(name, &layer, id, visit)?;
            }
        }
        Some(())
    };
    read().ok_or("it is not a vector tile, or is cut short".into())
}

fn each_in_layer(name: &str, layer: &Message, id: TileId, visit: &mut dyn FnMut(Feature<'_>)) -> Option<()> {
    let keys: Vec<_> = layer.nested(3).map(|key| str::from_utf8(key).ok()).collect::<Option<_>>()?;
    let values: Vec<_> = layer.nested(4).map(value_text).collect::<Option<_>>()?;
    let (min, max) = id.area().extent();
    let unit = (max - min) / layer.number(5).unwrap_or(4096).max(1) as f64;
    for feature in layer.nested(2) {
        let feature = Message::read(feature)?;
        let tag = |pair: &[u64]| Some((*keys.get(pair[0] as usize)?, values.get(pair[1] as usize)?.as_str()));
        let tags: Vec<_> = feature.packed(2)?.chunks_exact(2).map(tag).collect::<Option<_>>()?;
        let mut parts = parts(&feature.packed(4)?)?;
        parts.iter_mut().flatten().for_each(|at| *at = min + *at * unit);
        visit(Feature { layer: name, tags: &tags, kind: feature.number(3).unwrap_or_default(), parts });
    }
    Some(())
}

fn parts(commands: &[u64]) -> Option<Vec<Vec<DVec2>>> {
    const MOVE_TO: u64 = 1;
    const CLOSE_PATH: u64 = 7;
    let (mut parts, mut at, mut commands) = (Vec::<Vec<_>>::new(), DVec2::ZERO, commands.iter().copied());
    while let Some(command) = commands.next() {
        for _ in (0..command >> 3).take_while(|_| command & 7 != CLOSE_PATH) {
            at += DVec2::new(zigzag(commands.next()?) as f64, zigzag(commands.next()?) as f64);
            if command & 7 == MOVE_TO {
                parts.push(Vec::new());
            }
            parts.last_mut()?.push(at);
        }
    }
    Some(parts)
}

fn value_text(value: &[u8]) -> Option<String> {
    Some(match Message::read(value)?.0.first() {
        Some(&(1, Field::Bytes(text))) => String::from_utf8_lossy(text).into(),
        Some(&(2, Field::Bytes(float))) => f64::from(f32::from_le_bytes(float.try_into().ok()?)).to_string(),
        Some(&(3, Field::Bytes(double))) => f64::from_le_bytes(double.try_into().ok()?).to_string(),
        Some(&(6, Field::Number(signed))) => zigzag(signed).to_string(),
        Some(&(_, Field::Number(number))) => (number as i64).to_string(),
        _ => String::new(),
    })
}
