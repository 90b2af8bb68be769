//! Buildings from a Mapbox Vector Tile (specification 2.1).

use glam::DVec2;

use super::{
    Thing,
    guess::{self, Stated},
    tags,
};
use crate::{
    geo::TileId,
    terrain::packed::{gunzip, varint},
};

/// A protocol buffer's field.
#[derive(Clone, Copy)]
enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

/// What becomes of a building whose height nobody has mapped.
#[derive(Clone, Copy)]
pub struct Untagged {
    /// In metres. Without it, each gets a guess.
    pub height: Option<f32>,
    /// Whether OpenMapTiles' placeholder counts as a mapped height.
    pub keeps_placeholders: bool,
}

/// The outlines in the tile's `building` or `buildings` layer. Heights are guessed from this tile alone, so that
/// they do not depend on which others are loaded.
pub fn read(bytes: &[u8], id: TileId, untagged: Untagged) -> Result<Vec<Thing>, String> {
    let unpacked = bytes.starts_with(&[0x1f, 0x8b]).then(|| gunzip(bytes)).transpose()?;
    let read = || {
        let mut footprints = Vec::new();
        for layer in nested(&fields(unpacked.as_deref().unwrap_or(bytes))?, 3) {
            let layer = fields(layer)?;
            if matches!(nested(&layer, 1).next()?, b"building" | b"buildings") {
                add_layer(&mut footprints, &layer, id, untagged)?;
            }
        }
        Some(guess::completed(footprints, untagged.height))
    };
    read().ok_or("it is not a vector tile, or is cut short".into())
}

fn add_layer(
    footprints: &mut Vec<(Thing, Stated)>,
    layer: &[(u64, Field)],
    id: TileId,
    untagged: Untagged,
) -> Option<()> {
    const POLYGON: u64 = 3;
    let keys: Vec<_> = nested(layer, 3).map(|key| str::from_utf8(key).ok()).collect::<Option<_>>()?;
    let values: Vec<_> = nested(layer, 4).map(value_text).collect::<Option<_>>()?;
    let (min, max) = id.area().extent();
    let unit = (max - min) / number(layer, 5).unwrap_or(4096).max(1) as f64;
    for feature in nested(layer, 2) {
        let feature = fields(feature)?;
        let tag = |pair: &[u64]| Some((*keys.get(pair[0] as usize)?, values.get(pair[1] as usize)?.as_str()));
        let tags: Vec<_> = packed(&feature, 2)?.chunks_exact(2).map(tag).collect::<Option<_>>()?;
        // OpenMapTiles marks an outline whose parts are drawn instead.
        if number(&feature, 3) != Some(POLYGON) || tags.contains(&("hide_3d", "1")) {
            continue;
        }
        let mapped = tags::height(&tags).filter(|_| untagged.keeps_placeholders || !tags::has_placeholder(&tags));
        let stated = if mapped.is_some() { Stated::Mapped } else { Stated::Missing };
        let underside = tags::underside(&tags, mapped);
        let rings = rings(&packed(&feature, 4)?)?;
        // An outline runs clockwise, and its holes follow it.
        for polygon in rings.chunk_by(|_, next| twice_area(next) < 0.0) {
            let placed = polygon.iter().map(|ring| ring.iter().map(|&at| min + at * unit).collect());
            let thing = match mapped {
                Some(height) => Thing::new(placed.collect(), height).map(|prism| prism.raised(underside)),
                None => guess::unmeasured(placed.collect(), &tags, untagged.height),
            };
            footprints.extend(thing.map(|thing| (thing, stated)));
        }
    }
    Some(())
}

fn rings(commands: &[u64]) -> Option<Vec<Vec<DVec2>>> {
    const MOVE_TO: u64 = 1;
    const CLOSE_PATH: u64 = 7;
    let (mut rings, mut at, mut commands) = (Vec::<Vec<_>>::new(), DVec2::ZERO, commands.iter().copied());
    while let Some(command) = commands.next() {
        for _ in (0..command >> 3).take_while(|_| command & 7 != CLOSE_PATH) {
            at += DVec2::new(zigzag(commands.next()?) as f64, zigzag(commands.next()?) as f64);
            if command & 7 == MOVE_TO {
                rings.push(Vec::new());
            }
            rings.last_mut()?.push(at);
        }
    }
    Some(rings)
}

fn twice_area(ring: &[DVec2]) -> f64 {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, &to)| from.perp_dot(to)).sum()
}

fn zigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

fn value_text(value: &[u8]) -> Option<String> {
    Some(match fields(value)?.first() {
        Some(&(1, Field::Bytes(text))) => String::from_utf8_lossy(text).into(),
        Some(&(2, Field::Bytes(float))) => f64::from(f32::from_le_bytes(float.try_into().ok()?)).to_string(),
        Some(&(3, Field::Bytes(double))) => f64::from_le_bytes(double.try_into().ok()?).to_string(),
        Some(&(6, Field::Number(signed))) => zigzag(signed).to_string(),
        Some(&(_, Field::Number(number))) => (number as i64).to_string(),
        _ => String::new(),
    })
}

/// A message's fields with their numbers.
fn fields(mut bytes: &[u8]) -> Option<Vec<(u64, Field<'_>)>> {
    let mut fields = Vec::new();
    while !bytes.is_empty() {
        let key = varint(&mut bytes)?;
        let length = match key & 7 {
            0 => {
                fields.push((key >> 3, Field::Number(varint(&mut bytes)?)));
                continue;
            }
            1 => 8,
            2 => varint(&mut bytes)?.try_into().ok()?,
            5 => 4,
            _ => return None,
        };
        fields.push((key >> 3, Field::Bytes(bytes.split_off(..length)?)));
    }
    Some(fields)
}

fn nested<'a>(fields: &[(u64, Field<'a>)], wanted: u64) -> impl Iterator<Item = &'a [u8]> {
    fields.iter().filter_map(move |&field| match field {
        (number, Field::Bytes(bytes)) if number == wanted => Some(bytes),
        _ => None,
    })
}

fn number(fields: &[(u64, Field)], wanted: u64) -> Option<u64> {
    fields.iter().find_map(|&field| match field {
        (number, Field::Number(value)) if number == wanted => Some(value),
        _ => None,
    })
}

fn packed(fields: &[(u64, Field)], wanted: u64) -> Option<Vec<u64>> {
    let mut bytes = nested(fields, wanted).next().unwrap_or_default();
    std::iter::from_fn(|| (!bytes.is_empty()).then(|| varint(&mut bytes))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(number: u8, parts: &[&[u8]]) -> Vec<u8> {
        let body = parts.concat();
        [&[number << 3 | 2, body.len() as u8], &body[..]].concat()
    }

    /// The geometry is the specification's example of a multipolygon: a square, and a square with a hole.
    #[test]
    fn each_outline_is_a_building_with_its_holes() {
        let geometry = [
            9, 0, 0, 26, 20, 0, 0, 20, 19, 0, 15, 9, 22, 2, 26, 18, 0, 0, 18, 17, 0, 15, 9, 4, 13, 26, 0, 8, 8, 0, 0,
            7, 15,
        ];
        let feature = message(2, &[&message(2, &[&[0, 0]]), &[3 << 3, 3], &message(4, &[&geometry])]);
        let (key, value) = (message(3, &[b"render_height"]), message(4, &[&[5 << 3, 23]]));
        let tile = message(3, &[&message(1, &[b"building"]), &feature, &key, &value, &[5 << 3, 64]]);
        let id = TileId { z: 3, x: 1, y: 2 };
        let texels = |footprint: &Thing| {
            let mut count = 0;
            footprint.fill(id, |run| count += run.len());
            (count, footprint.height)
        };
        let untagged = Untagged { height: None, keeps_placeholders: false };
        let found: Vec<_> = read(&tile, id, untagged).unwrap().iter().map(texels).collect();
        assert_eq!(found, [(100 * 16, 23.0), ((81 - 16) * 16, 23.0)]);
        assert!(read(&tile[..tile.len() - 1], id, untagged).is_err() && read(b"<html>", id, untagged).is_err());
    }
}
