//! From a model's own coordinates to places on the earth.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{FormatError, invalid};
use crate::{
    formats::crs::Crs,
    geo::{LonLat, Mercator, ModelPlace},
};

/// How the coordinates of a model's file lie on the earth, once the model is placed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFrame {
    pub(super) mapping: Mapping,
    pub(super) heights: Heights,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Mapping {
    Placing(Placing),
    /// `crs` is as [`Crs::text`] writes it, and `height_unit` in metres.
    City {
        crs: String,
        is_swapped: bool,
        height_unit: f64,
    },
}

/// A model that is scaled, turned and moved as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Placing {
    pub is_z_up: bool,
    /// The point of the model, with z up, that lies `raise` metres above the ground `at` a place.
    pub foot: [f64; 3],
    pub at: LonLat,
    pub raise: f64,
    pub turn: f64,
    pub scale: f64,
}

/// What the heights that a [`Mapping`] gives count from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Heights {
    /// So many metres above the sea.
    Level(f64),
    /// The ground at each place.
    #[default]
    Ground,
    /// Each building was stood on the ground by itself. These are its least and its greatest Mercator coordinates, and
    /// the height of its lowest point.
    Buildings(Vec<([f64; 2], [f64; 2], f64)>),
}

/// A point of a model whose y is up, with z up instead.
pub(super) fn upright(point: DVec3) -> DVec3 {
    DVec3::new(point.x, -point.z, point.y)
}

impl Placing {
    /// From a point with z up to Mercator units and metres.
    pub fn mapper(&self) -> impl Fn(DVec3) -> DVec3 + use<> {
        let Self { foot, at, raise, turn, scale, .. } = *self;
        let turned = DMat3::from_rotation_z(-turn.to_radians()) * scale;
        let (origin, per_metre) = (at.to_mercator().0, DVec2::new(1.0, -1.0) / at.metres_per_unit());
        move |point| {
            let metres = turned * (point - DVec3::from(foot));
            (origin + metres.truncate() * per_metre).extend(metres.z + raise)
        }
    }
}

/// From a point of a model to Mercator units and metres, and the azimuth of the model's north there.
type Mapper = Box<dyn Fn(DVec3) -> Option<(DVec3, f64)>>;

impl Mapping {
    fn mapper(&self) -> Result<Mapper, FormatError> {
        Ok(match *self {
            Self::Placing(placing @ Placing { is_z_up, turn, .. }) => {
                let map = placing.mapper();
                Box::new(move |point| Some((map(if is_z_up { point } else { upright(point) }), turn)))
            }
            Self::City { ref crs, is_swapped, height_unit } => {
                let crs = Crs::parse(crs).map_err(FormatError::Crs)?;
                let northward = DVec2::Y * if crs.is_geographic() { 1e-5 } else { 1.0 };
                Box::new(move |point| {
                    let across = if is_swapped { point.yx() } else { point.xy() };
                    let (at, north) = crs.to_lon_lat(across).zip(crs.to_lon_lat(across + northward))?;
                    Some((at.to_mercator().0.extend(point.z * height_unit), at.azimuth_to(north).0))
                })
            }
        })
    }
}

impl ModelFrame {
    /// The frame of a text from [`Model::frame`](super::Model::frame), as a placed model has it.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        serde_json::from_str(text).map_err(|_| invalid("that is no model's frame"))
    }

    /// Whether the heights of its places count from the sea. Otherwise they count from the bare ground.
    pub fn is_from_sea(&self) -> bool {
        matches!(self.heights, Heights::Level(_))
    }

    /// The places of some points, which are in the file's own unit and axes. Each may face some degrees clockwise from
    /// the model's north: its y or, where that is up, its negative z. A point that is not on the earth is an error.
    pub fn places(
        &self,
        points: impl IntoIterator<Item = ([f64; 3], Option<f64>)>,
    ) -> Result<Vec<ModelPlace>, FormatError> {
        let map = self.mapping.mapper()?;
        let place = |(point, facing): ([f64; 3], Option<f64>)| {
            let is_on_earth =
                |(at, _): &(DVec3, f64)| at.is_finite() && (0.0..=1.0).contains(&at.y) && at.z.abs() < 1e4;
            let (at, north) = map(point.into()).filter(is_on_earth).ok_or_else(|| {
                invalid(format!(
                    "the model's coordinates {point:?} lie nowhere on the earth; give them in its file's unit"
                ))
            })?;
            Ok(ModelPlace {
                at: Mercator(at.truncate().with_x(at.x.rem_euclid(1.0))).to_lon_lat(),
                height: self.heights.of(at),
                is_from_sea: self.is_from_sea(),
                facing: facing.map(|facing| (facing + north).rem_euclid(360.0)),
            })
        };
        points.into_iter().map(place).collect()
    }
}

impl Heights {
    fn of(&self, at: DVec3) -> f64 {
        match self {
            Self::Level(level) => level + at.z,
            Self::Ground => at.z,
            Self::Buildings(buildings) => {
                let away = |&(min, max, _): &([f64; 2], [f64; 2], f64)| {
                    at.xy().clamp(min.into(), max.into()).distance(at.xy())
                };
                let nearest = buildings.iter().min_by(|a, b| away(a).total_cmp(&away(b)));
                (at.z - nearest.map_or(0.0, |(.., lowest)| *lowest)).max(0.0)
            }
        }
    }
}
