//! How a model meets the ground, and its GeoJSON, in which the rest of the program takes it.

use std::{fmt::Write, mem::take, ops::RangeInclusive};

use glam::DVec3;

use super::{Building, Model, extent, frame::Heights};
use crate::{
    formats::info::in_words,
    geo::{Area, Bounds, LonLat, Mercator},
};

/// So many buildings of a city are compared with the ground.
const PROBES: usize = 32;

/// Metres from the ground up to the lowest point of a building that agrees with it. Walls reach down to the low side
/// of a slope, and often into a cellar.
const AGREEING: RangeInclusive<f64> = -6.0..=1.0;

/// The same up to a ground floor.
const AGREEING_FLOOR: RangeInclusive<f64> = -1.0..=2.0;

/// Heights above the ellipsoid and above the sea differ by up to so many metres.
const GEOID: f64 = 110.0;

impl Building {
    /// The same with all corners on one copy of the world: that on which its middle lies within ±180°.
    pub(super) fn in_one_piece(mut self) -> Self {
        let first = self.triangles[0][0].x;
        self.triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.x -= (corner.x - first).round());
        let worlds = self.foot().x.floor();
        self.triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.x -= worlds);
        self
    }

    /// Its middle, at its lowest point.
    fn foot(&self) -> DVec3 {
        let (min, max) = extent(&self.triangles);
        min.midpoint(max).with_z(min.z)
    }

    fn place(&self) -> LonLat {
        Mercator(self.foot().truncate()).to_lon_lat()
    }

    fn place_in_words(&self) -> String {
        in_words(self.place())
    }
}

/// The buildings that are compared with the ground.
fn probed(buildings: &[Building]) -> impl Iterator<Item = &Building> {
    buildings.iter().step_by(buildings.len().div_ceil(PROBES).max(1))
}

/// How much speaks for buildings standing on these `grounds`: known ground, land, and a height like their own.
fn evidence(buildings: &[Building], grounds: &[f64]) -> usize {
    let of_one = |(building, &ground): (&Building, &f64)| {
        let (foot, is_land) = (building.foot().z, ground.abs() > 0.01);
        let is_alike = building.above_sea && foot.abs() > 0.01 && (foot - ground).abs() < GEOID;
        usize::from(!ground.is_nan()) + usize::from(is_land) + usize::from(is_land && is_alike)
    };
    probed(buildings).zip(grounds).map(of_one).sum()
}

impl Model {
    /// The places at which [`Model::settle`] needs the ground.
    pub fn probes(&self) -> Vec<LonLat> {
        probed(&self.buildings).chain(probed(&self.swapped)).map(Building::place).collect()
    }

    /// Where its buildings stand. Across 180°, one edge lies beyond ±180.
    pub fn bounds(&self) -> Option<Bounds> {
        let extents = self.buildings.iter().map(|building| extent(&building.triangles));
        extents.map(|(min, max)| Bounds::of(Area::between(min.truncate(), max.truncate()))).reduce(Bounds::union)
    }

    /// Fits the model to `grounds`: the elevations at its probes, with NaN for unknown ones, or none at all.
    ///
    /// They decide whether latitude comes first, where that is open. The model keeps its own heights above sea level
    /// only if nine in ten of its buildings meet the ground. Otherwise each is stood on the ground at its middle.
    pub fn settle(&mut self, grounds: &[f64]) {
        let grounds = self.choose_order(grounds);
        let off: Vec<_> = probed(&self.buildings).zip(grounds).filter(|(_, ground)| ground.is_nan()).collect();
        if let Some((first, _)) = off.first() {
            let which = match off.len() == grounds.len() {
                true => "the model lies".into(),
                false => format!("about {} of the model's buildings lie", off.len() * self.count() / grounds.len()),
            };
            let remedy = match (self.is_located, &self.details.crs) {
                (true, Some(_)) => "its CRS",
                (true, None) => "its site, or say where it stands",
                (false, _) => "its place, with the longitude first",
            };
            let place = first.place_in_words();
            self.warnings.push(format!("{which} off the elevation, at {place}; check the elevation and {remedy}"));
        }

        if self.middle().is_some() {
            return grounds.iter().filter(|ground| !ground.is_nan()).for_each(|&ground| self.stand_whole(ground));
        }
        let with_own_heights = probed(&self.buildings).zip(grounds).filter(|(building, _)| building.above_sea);
        let gaps = with_own_heights.map(|(building, ground)| building.foot().z - ground);
        let gaps: Vec<_> = gaps.filter(|gap| !gap.is_nan()).collect();
        let astray = gaps.iter().filter(|gap| !AGREEING.contains(gap)).count();
        if !gaps.is_empty() && 10 * astray <= gaps.len() {
            self.heights = Heights::Level(0.0);
            return;
        }
        if let Some(most) = gaps.iter().map(|gap| gap.abs()).reduce(f64::max) {
            let stood = "so each building stands on the ground instead";
            self.warnings.push(format!("the model's heights are up to {most:.0} m off the elevation's, {stood}"));
        }
        let extents =
            self.buildings.iter().filter(|building| building.above_sea).map(|building| extent(&building.triangles));
        self.heights = Heights::Buildings(extents.map(|(min, max)| ([min.x, min.y], [max.x, max.y], min.z)).collect());
        for building in self.buildings.iter_mut().filter(|building| building.above_sea) {
            let lowest = building.foot().z;
            building.triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.z -= lowest);
            building.above_sea = false;
        }
    }

    /// Fixes the level of a model that is placed as a whole, so that places in it keep their distance from its eaves and
    /// balconies at any zoom.
    fn stand_whole(&mut self, ground: f64) {
        let own = self.own_level.filter(|level| AGREEING_FLOOR.contains(&(level - ground)));
        self.heights = Heights::Level(own.unwrap_or(ground));
        // A file that is silent about its level says 0.
        if let Some(level) = self.own_level.filter(|level| own.is_none() && level.abs() > 1.0) {
            self.warnings.push(format!(
                "its ground floor is at {level:.1} m and the elevation at {ground:.1} m, so it stands on the ground \
                 instead; to keep its own level, raise it by {:.1} m",
                level - ground
            ));
        }
    }

    /// Keeps the order of coordinates that the ground speaks for, and returns the grounds of its probes.
    fn choose_order<'a>(&mut self, grounds: &'a [f64]) -> &'a [f64] {
        let (own, other) = grounds.split_at(probed(&self.buildings).count().min(grounds.len()));
        let swapped = take(&mut self.swapped);
        let Some(first_swapped) = swapped.first() else { return own };
        let (for_own, for_other) = (evidence(&self.buildings, own), evidence(&swapped, other));
        if for_other > for_own {
            if for_own > 0 {
                let (place, remedy) =
                    (first_swapped.place_in_words(), "if not, give its CRS with +axis=enu at the end");
                self.warnings.push(format!(
                    "the model's latitude or northing is taken to come first, so it lies at {place}; {remedy}"
                ));
            }
            let [own_doubt, other_doubt] = take(&mut self.datum_doubts);
            self.warnings.retain(|warning| Some(warning) != own_doubt.as_ref());
            self.warnings.extend(other_doubt);
            self.buildings = swapped;
            self.mappings.swap(0, 1);
            return other;
        }
        if for_other == for_own {
            let (place, remedy) =
                (self.buildings[0].place_in_words(), "if not, give its CRS with +axis=neu at the end");
            self.warnings.push(format!(
                "the model's longitude or easting is taken to come first, so it lies at {place}; {remedy}"
            ));
        }
        own
    }

    /// A feature for each building, with its triangles as a `MultiPolygon`. Their third coordinates are metres above
    /// what the property `faces` names: the `sea`, or the `ground` at the building's middle. Where that ground's level
    /// is fixed, `ground_level` has it.
    pub fn to_geojson(&self) -> String {
        let mut text = String::from(r#"{"type":"FeatureCollection","features":["#);
        for (index, Building { name, triangles, above_sea }) in self.buildings.iter().enumerate() {
            let faces = if *above_sea { "sea" } else { "ground" };
            let mut properties = serde_json::json!({ "kind": "building", "name": name, "faces": faces });
            if let (Heights::Level(level), Some(_)) = (&self.heights, self.middle()) {
                properties["ground_level"] = (*level).into();
            }
            text += if index == 0 { "" } else { "," };
            let _ = write!(text, r#"{{"type":"Feature","properties":{properties},"geometry":"#);
            text += r#"{"type":"MultiPolygon","coordinates":["#;
            for (index, triangle) in triangles.iter().enumerate() {
                let [a, b, c] = triangle.map(|corner| {
                    let LonLat { lon, lat } = Mercator(corner.truncate()).to_lon_lat();
                    format!("[{lon:.9},{lat:.9},{:.3}]", corner.z)
                });
                let _ = write!(text, "{}[[{a},{b},{c},{a}]]", if index == 0 { "" } else { "," });
            }
            text += "]}}";
        }
        text + "]}"
    }
}
