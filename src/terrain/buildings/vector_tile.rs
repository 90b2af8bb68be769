//! Buildings from a vector tile.

use super::{
    Thing,
    guess::{self, Stated},
    tags,
};
use crate::{
    geo::{TileId, polygon::signed_area},
    terrain::vector_tile::{self, Feature},
};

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
    let mut footprints = Vec::new();
    vector_tile::each(bytes, id, &["building", "buildings"], &mut |Feature { tags, kind, parts, .. }| {
        // OpenMapTiles marks an outline whose parts are drawn instead.
        if kind != Feature::POLYGONS || tags.contains(&("hide_3d", "1")) {
            return;
        }
        let mapped = tags::height(tags).filter(|_| untagged.keeps_placeholders || !tags::has_placeholder(tags));
        let stated = if mapped.is_some() { Stated::Mapped } else { Stated::Missing };
        let underside = tags::underside(tags, mapped);
        for rings in parts.chunk_by(|_, next| signed_area(next) < 0.0) {
            let thing = match mapped {
                Some(height) => Thing::new(rings.into(), height).map(|prism| prism.raised(underside)),
                None => guess::unmeasured(rings.into(), tags, untagged.height),
            };
            footprints.extend(thing.map(|thing| (thing, stated)));
        }
    })?;
    Ok(guess::completed(footprints, untagged.height))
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
