//! What a study is about, read from the things that are drawn in a scene.

use glam::DVec2;

use super::changes::Changes;
use crate::{
    geo::{Area, LonLat, Mercator, ModelPlace, ModelWindow, polygon::Ring},
    sight::{HeightFrom, Options, SightError, compass_bearing, elevations},
    terrain::{
        Proposal, Terrain, Thing,
        buildings::features::{self, Feature},
    },
};

/// The most metres across all that is proposed and studied.
const WIDEST: f64 = 2000.0;

const MOST_WINDOWS: usize = 200;

/// A proposal, and the windows, gardens and roofs that it may affect.
#[derive(Clone, Debug)]
pub struct Brief {
    pub(super) existing: Proposal,
    pub(super) proposal: Proposal,
    /// Those two in words.
    pub(super) corrected: Changes,
    pub(super) proposed: Changes,
    pub(super) windows: Vec<Window>,
    pub(super) gardens: Vec<Garden>,
    pub(super) roofs: Vec<Roof>,
    /// Around all of that, but the existing things.
    pub(super) area: Area,
    /// What it leaves out of its own subjects.
    pub(super) warnings: Vec<String>,
    /// The number of features that are neither a subject nor a change.
    unused: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Window {
    pub name: String,
    pub at: LonLat,
    pub height: f64,
    pub facing: f64,
    pub height_from: HeightFrom,
    /// Of a model's window, whether that model is proposed.
    pub is_in_proposed_model: Option<bool>,
}

#[derive(Clone, Debug)]
pub(super) struct Garden {
    pub name: String,
    pub parts: Vec<Thing>,
}

#[derive(Clone, Debug)]
pub(super) struct Roof {
    pub name: String,
    pub at: LonLat,
    /// By default, those of the face.
    pub tilt: Option<f64>,
    pub azimuth: Option<f64>,
    pub kwp: Option<f64>,
    pub layout: RoofLayout,
}

/// What the plans show of a roof's face, as Mercator rings.
#[derive(Clone, Debug, Default)]
pub(crate) struct RoofLayout {
    pub outline: Vec<Ring>,
    pub panels: Vec<Ring>,
}

impl Brief {
    /// Reads GeoJSON in WGS84: the features of a [`Proposal`], and those whose `kind` is `window`, `garden` or `roof`.
    pub fn from_geojson(bytes: &[u8]) -> Result<Self, SightError> {
        Self::with_models(bytes, [])
    }

    /// The same with the windows of models after its own. Each comes with whether its model is proposed.
    pub(crate) fn with_models<'a>(
        bytes: &[u8],
        windows: impl IntoIterator<Item = (&'a ModelWindow, bool)>,
    ) -> Result<Self, SightError> {
        let (existing, proposal) = (Proposal::existing_in_geojson(bytes)?, Proposal::from_geojson(bytes)?);
        let mut brief = Self {
            existing,
            proposal,
            corrected: Changes::default(),
            proposed: Changes::default(),
            windows: Vec::new(),
            gardens: Vec::new(),
            roofs: Vec::new(),
            area: Area::between(DVec2::ZERO, DVec2::ZERO),
            warnings: Vec::new(),
            unused: 0,
        };
        features::each(bytes, &mut |feature| brief.add(&feature)).map_err(SightError::OutOfRange)?;
        brief.windows.extend(windows.into_iter().map(|(ModelWindow { name, place }, is_proposed)| {
            let ModelPlace { at, height, is_from_sea, facing } = *place;
            Window {
                name: name.clone(),
                at,
                height,
                facing: facing.unwrap_or_default(),
                height_from: if is_from_sea { HeightFrom::Sea } else { HeightFrom::Ground },
                is_in_proposed_model: Some(is_proposed),
            }
        }));
        brief.framed().map_err(SightError::OutOfRange)
    }

    /// The same with a layout for each of its roofs.
    pub(crate) fn with_layouts(mut self, layouts: impl Iterator<Item = RoofLayout>) -> Result<Self, SightError> {
        self.roofs.iter_mut().zip(layouts).for_each(|(roof, layout)| roof.layout = layout);
        self.framed().map_err(SightError::OutOfRange)
    }

    /// The same without the windows of models that lie beneath the `ground`, or that are too many.
    pub(crate) async fn above(mut self, ground: &Terrain) -> Result<Self, SightError> {
        let places: Vec<_> = self.windows.iter().map(|window| window.at).collect();
        let mut levels = elevations(ground, &places, &Options::default()).await?.into_iter();
        self.windows.retain(|window| {
            let ground = levels.next().filter(|_| window.height_from == HeightFrom::Sea).unwrap_or(0.0);
            window.is_in_proposed_model.is_none() || ground.is_nan() || window.height > ground + 0.05
        });
        if let buried @ 1.. = places.len() - self.windows.len() {
            self.warnings.push(format!("{buried} of the model's windows lie beneath the ground, and are left out"));
        }
        if let surplus @ 1.. = self.windows.len().saturating_sub(MOST_WINDOWS) {
            self.windows.truncate(MOST_WINDOWS);
            self.warnings
                .push(format!("a study may have {MOST_WINDOWS} windows, so the model's last {surplus} are left out"));
        }
        Ok(self)
    }

    /// Its middle.
    pub fn position(&self) -> LonLat {
        self.area.centre.to_lon_lat()
    }

    fn add(&mut self, feature: &Feature) -> Result<(), String> {
        let kind = feature.tag("kind").to_ascii_lowercase();
        let (count, most, title) = match kind.as_str() {
            "window" => (self.windows.len(), MOST_WINDOWS, "Window"),
            "garden" => (self.gardens.len(), 20, "Garden"),
            "roof" => (self.roofs.len(), 20, "Roof"),
            _ => {
                let changes = if feature.tag("existing").eq_ignore_ascii_case("true") {
                    &mut self.corrected
                } else {
                    &mut self.proposed
                };
                self.unused += usize::from(!changes.note(feature)?);
                return Ok(());
            }
        };
        if count == most {
            return Err(format!("a study may have {most} {kind}s at most; `shadecast markers` takes any number"));
        }
        let name = match feature.tag("name") {
            "" => format!("{title} {}", count + 1),
            name => format!("{name:.80}"),
        };
        let number = |key: &str, most: f64| match feature.tag(key) {
            "" => Ok(None),
            text => (text.trim_end_matches(['m', '°', ' ']).replace(',', ".").parse().ok())
                .or(compass_bearing(text).filter(|_| most == 360.0))
                .filter(|number| (0.0..=most).contains(number))
                .map(Some)
                .ok_or(format!("the {key} of {name} must be 0 to {most}, but is {text:.40}")),
        };
        let at = || match feature.points()?[..] {
            [at] => Ok(Mercator(at).to_lon_lat()),
            _ => Err(format!("{name} must be one point")),
        };
        match title {
            "Window" => {
                let stance = number("height", 1000.0)?.zip(number("facing", 360.0)?);
                let (height, facing) = stance.ok_or(format!("{name} needs its `height` and its `facing`"))?;
                let height_from = HeightFrom::Auto;
                self.windows.push(Window { at: at()?, name, height, facing, height_from, is_in_proposed_model: None });
            }
            "Roof" => {
                let (tilt, azimuth, kwp) = (number("tilt", 90.0)?, number("azimuth", 360.0)?, number("kwp", 1e5)?);
                self.roofs.push(Roof { at: at()?, name, tilt, azimuth, kwp, layout: RoofLayout::default() });
            }
            _ => {
                let polygons = feature.polygons()?;
                let count = polygons.len();
                let parts: Vec<_> =
                    polygons.into_iter().filter_map(|rings| Thing::new(unwrapped(rings), 1.0)).collect();
                if parts.is_empty() {
                    return Err(format!("{name} must be a polygon with some area"));
                } else if parts.len() < count {
                    let empty = count - parts.len();
                    self.warnings
                        .push(format!("{empty} of the {count} parts of {name} have no area, and are left out"));
                }
                self.gardens.push(Garden { name, parts });
            }
        }
        Ok(())
    }

    fn framed(self) -> Result<Self, String> {
        let corners = |proposal: &Proposal| proposal.bounds().map(|bounds| <[_; 2]>::from(bounds.area().extent()));
        let points = self.windows.iter().map(|window| window.at).chain(self.roofs.iter().map(|roof| roof.at));
        let gardens = self.gardens.iter().flat_map(|garden| &garden.parts).flat_map(|part| [part.min, part.max]);
        let faces = self.roofs.iter().flat_map(|roof| roof.layout.outline.iter().flatten().copied());
        let mut all: Vec<_> = points.map(|at| at.to_mercator().0).chain(gardens).chain(faces).collect();
        all.extend(
            corners(&self.proposal).or(corners(&self.existing).filter(|_| all.is_empty())).into_iter().flatten(),
        );
        let Some(&first) = all.first() else {
            let unused = match self.unused {
                0 => String::new(),
                count => format!(" among {count} features whose `kind` is lacking or not known"),
            };
            let remedy = "draw a building, or add a feature whose `kind` is `window`, `garden` or `roof`";
            return Err(format!("there is nothing to study{unused}; {remedy}"));
        };
        let near = all.into_iter().map(|at| nearest_copy(at, first));
        let (min, max) = near.fold((first, first), |(min, max), at| (min.min(at), max.max(at)));
        // Its middle lies within the world, whichever side of 180° the first thing is on.
        let shift = DVec2::X * ((min.x + max.x) / 2.0).floor();
        let area = Area::between(min - shift, max - shift);
        match ((max - min) * area.centre.to_lon_lat().metres_per_unit()).max_element() {
            ..=WIDEST => Ok(Self { area, ..self }),
            metres => {
                Err(format!("the things of a study may lie 2 km apart, but these span {:.1} km", metres / 1000.0))
            }
        }
    }
}

/// The copy of a Mercator position that is nearest to another, which may be across 180°.
pub(super) fn nearest_copy(at: DVec2, other: DVec2) -> DVec2 {
    Area::between(other, other).nearest_copy(Mercator(at)).0
}

/// Rings with all their corners on the side of the first.
fn unwrapped(mut rings: Vec<Vec<DVec2>>) -> Vec<Vec<DVec2>> {
    let first = rings.iter().flatten().next().copied().unwrap_or_default();
    rings.iter_mut().flatten().for_each(|corner| *corner = nearest_copy(*corner, first));
    rings
}
