//! The ways that people may walk on, and the stops and playgrounds beside them.

mod rules;
mod tiles;

use glam::DVec2;
use serde::{Deserialize, Serialize};

pub(crate) use self::rules::Tags;
use super::{
    buildings::features::{self, BadParts, Feature},
    credit::OPEN_STREET_MAP,
};
use crate::geo::{Area, Bounds};

/// What a way has over it, or under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cover {
    /// It lies on the ground, under the sky.
    #[default]
    Open,
    /// A tunnel, a passage, an arcade or a corridor, which has no sun.
    Roofed,
    /// It runs straight between its ends, or on the deck that the scene has there.
    Bridge,
}

#[derive(Clone, Debug)]
pub(crate) struct Way {
    /// On the Mercator square.
    pub corners: Vec<DVec2>,
    /// OpenStreetMap's number of each corner, if those are known.
    pub nodes: Vec<i64>,
    pub name: String,
    /// Such as `footway`.
    pub class: String,
    pub cover: Cover,
    pub layer: i8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpotKind {
    Stop,
    Playground,
}

/// A place where people stay.
#[derive(Clone, Debug)]
pub(crate) struct Spot {
    pub kind: SpotKind,
    pub name: String,
    /// Its one point, or its outline.
    pub corners: Vec<DVec2>,
}

/// Streets and paths, from GeoJSON or from a basemap's vector tiles.
#[derive(Clone, Debug, Default)]
pub struct Streets {
    pub(crate) ways: Vec<Way>,
    pub(crate) spots: Vec<Spot>,
    /// The points that nobody passes.
    pub(crate) barriers: Vec<DVec2>,
    /// Whether their lines have lost corners, so that two may meet where neither has one.
    pub(crate) are_generalised: bool,
    /// The lines that are not for walking.
    closed: usize,
    credit: String,
    warnings: Vec<String>,
}

impl Streets {
    /// Reads the lines of GeoJSON in WGS84. The error says what is wrong with it.
    pub fn from_geojson(bytes: &[u8]) -> Result<Self, String> {
        let (mut streets, mut bad, mut unused) = (Self::default(), BadParts::default(), 0);
        features::each(bytes, &mut |feature: Feature| {
            let flawed = bad.lines;
            let ((points, polygons), lines) = (feature.sound_parts(&mut bad), feature.lines(&mut bad));
            let outlines = polygons.into_iter().filter_map(|rings| rings.into_iter().next()).collect();
            unused += usize::from(!streets.add(Tags(feature.tags), points, lines, outlines) && bad.lines == flawed);
            Ok(())
        })?;
        if streets.ways.is_empty() && streets.spots.is_empty() {
            let none = if streets.closed > 0 {
                "people may walk on none of its lines"
            } else {
                "it has no lines; streets must be lines"
            };
            return Err(bad.beyond_degrees.unwrap_or(none.into()));
        }
        let left_out = (unused > 0)
            .then(|| format!("{unused} of the features are no lines, stops or playgrounds, and are left out"));
        let flawed = (bad.lines > 0)
            .then(|| format!("{} lines have under two corners, or one that is no place, and are left out", bad.lines));
        streets.warnings.extend([left_out, flawed, bad.warning()].into_iter().flatten());
        Ok(streets)
    }

    /// Adds a feature, and tells whether it is of any kind that streets have.
    fn add(&mut self, tags: Tags, points: Vec<DVec2>, mut lines: Vec<Vec<DVec2>>, outlines: Vec<Vec<DVec2>>) -> bool {
        let name = || tags.get("name").chars().take(200).collect::<String>();
        if let Some(kind) = tags.spot().filter(|_| lines.is_empty()) {
            let shapes = points.into_iter().map(|point| vec![point]).chain(outlines);
            self.spots.extend(shapes.map(|corners| Spot { kind, name: name(), corners }));
            return true;
        }
        self.barriers.extend(points.iter().filter(|_| tags.is_barrier()));
        let closed = |mut ring: Vec<DVec2>| {
            ring.extend(ring.first().copied().filter(|first| ring.last() != Some(first)));
            ring
        };
        lines.extend(outlines.into_iter().filter(|_| tags.is_square()).map(closed));
        if lines.is_empty() || !tags.is_walkable() {
            self.closed += lines.len();
            return !lines.is_empty() || !tags.get("barrier").is_empty();
        }
        let nodes: Vec<i64> = serde_json::from_str(tags.get("nodes")).unwrap_or_default();
        if !nodes.is_empty() || !tags.get("osm_id").is_empty() {
            self.credit = OPEN_STREET_MAP.into();
        }
        self.ways.extend(lines.into_iter().map(|corners| Way {
            nodes: if nodes.len() == corners.len() { nodes.clone() } else { Vec::new() },
            corners,
            name: name(),
            class: tags.class().chars().take(40).collect(),
            cover: tags.cover(),
            layer: tags.layer(),
        }));
        true
    }

    /// The ground that they lie on.
    pub fn bounds(&self) -> Option<Bounds> {
        let mut corners = self
            .ways
            .iter()
            .flat_map(|way| &way.corners)
            .chain(self.spots.iter().flat_map(|spot| &spot.corners))
            .peekable();
        corners.peek().is_some().then(|| Bounds::of(Area::around(corners.copied())))
    }

    /// How many lines are left out because people may not walk on them.
    pub fn closed(&self) -> usize {
        self.closed
    }

    /// Whom they are from, as plain text, if that is known.
    pub fn credit(&self) -> &str {
        &self.credit
    }

    /// What else was left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
