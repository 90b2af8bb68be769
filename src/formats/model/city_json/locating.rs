//! From the coordinates of CityJSON to places on the earth.
//!
//! Most files have longitude or easting first. Those that were converted from CityGML keep the order of their CRS,
//! which may be latitude or northing first, and do not say so.

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use super::{
    super::{FileInfo, Mapping},
    Building, FormatError, Model,
};
use crate::{
    formats::{
        crs::{Crs, Definition, REMEDY},
        units::name_of_unit,
    },
    geo::MAX_LATITUDE,
};

type Reading = (Vec<Building>, Option<String>, Option<Mapping>);

/// A file's CRS.
pub struct Reference {
    name: String,
    definition: Definition,
    /// Whether latitude or northing comes first, if that is stated.
    is_swapped: Option<bool>,
    /// The metres in a unit of height.
    pub height_unit: f64,
}

impl Reference {
    pub fn parse(name: Option<&str>) -> Result<Self, FormatError> {
        let name = name.ok_or_else(|| FormatError::Crs(format!("it does not say where it lies; {REMEDY}")))?.trim();
        let ending = |ending: &str, is_swapped| Some((name.strip_suffix(ending)?, Some(is_swapped)));
        let (name, is_swapped) = ending("+axis=neu", true).or(ending("+axis=enu", false)).unwrap_or((name, None));
        let is_swapped = is_swapped.or(name.to_lowercase().contains("crs84").then_some(false));
        let definition = Definition::parse(name).map_err(FormatError::Crs)?;
        let height_unit = definition.height_unit.unwrap_or(if definition.is_in_feet() { 0.3048 } else { 1.0 });
        Ok(Self { name: format!("{name:.80}"), definition, is_swapped, height_unit })
    }

    /// A model of buildings that are still in the file's coordinates. There is at least one.
    pub fn locate(&self, buildings: Vec<Building>) -> Result<Model, FormatError> {
        let first = buildings[0].triangles[0][0].truncate();
        let crs = self.definition.around(first).map_err(FormatError::Crs)?;
        let may_be_swapped =
            || crs.is_geographic() || !is_true_to_scale(&crs, first) && is_true_to_scale(&crs, first.yx());
        let swapped = self.is_swapped.unwrap_or_else(may_be_swapped).then(|| self.in_order(buildings.clone(), true));
        let plain = (self.is_swapped != Some(true)).then(|| self.in_order(buildings, false));
        let (mut readings, mut failure) = (Vec::new(), None);
        for reading in plain.into_iter().chain(swapped) {
            match reading {
                Ok(reading) => readings.push(reading),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        let mut readings = readings.into_iter();
        let Some((buildings, doubt, mapping)) = readings.next() else {
            return Err(failure.unwrap_or_else(|| FormatError::Crs(REMEDY.into())));
        };
        let (swapped, swapped_doubt, swapped_mapping) = readings.next().unwrap_or_default();
        let across = crs.unit().map_or("degrees".into(), name_of_unit);
        let details = FileInfo {
            format: "CityJSON".into(),
            crs: Some(crs.code().map_or(self.name.clone(), |code| format!("EPSG:{code}"))),
            units: Some(match name_of_unit(self.height_unit) {
                up if up == across => across,
                up => format!("{across}, with heights in {up}"),
            }),
            ..FileInfo::default()
        };
        Ok(Model {
            buildings,
            swapped,
            is_located: true,
            is_z_up: true,
            warnings: Vec::from_iter(doubt.clone()),
            datum_doubts: [doubt, swapped_doubt],
            mappings: [mapping, swapped_mapping],
            details,
            ..Model::default()
        })
    }

    /// The buildings in Mercator units and metres, why they may lie some metres off, and how they got there.
    fn in_order(&self, mut buildings: Vec<Building>, is_swapped: bool) -> Result<Reading, FormatError> {
        let across = |corner: DVec3| if is_swapped { corner.yx() } else { corner.xy() };
        let crs = self.definition.around(across(buildings[0].triangles[0][0])).map_err(FormatError::Crs)?;
        for triangle in buildings.iter_mut().flat_map(|building| &mut building.triangles) {
            for corner in triangle {
                let height = corner.z * self.height_unit;
                let place = crs
                    .to_lon_lat(across(*corner))
                    .filter(|at| at.lat.abs() <= MAX_LATITUDE && height.abs() <= 10_000.0);
                let place =
                    place.ok_or_else(|| FormatError::Crs(format!("its CRS has no place at {corner:.0}; {REMEDY}")))?;
                *corner = place.to_mercator().0.extend(height);
            }
        }
        let mapping = Mapping::City { crs: crs.text(), is_swapped, height_unit: self.height_unit };
        Ok((
            buildings.into_iter().map(Building::in_one_piece).collect(),
            crs.doubt(2.0).map(String::from),
            Some(mapping),
        ))
    }
}

/// Whether a step in a projected CRS is about a metre or a foot on the ground, as it is where the CRS is meant for.
fn is_true_to_scale(crs: &Crs, at: DVec2) -> bool {
    let Some((from, to)) = crs.to_lon_lat(at).zip(crs.to_lon_lat(at + DVec2::X)) else { return false };
    let metres = ((to.to_mercator().0 - from.to_mercator().0) * from.metres_per_unit()).length();
    [1.0, 0.3048].iter().any(|unit| (metres / unit - 1.0).abs() < 0.003)
}
