//! CityJSON 1.0 to 2.0, whole or with one feature a line: each building with its parts, at its finest level of detail.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{FormatError, Model, Triangle, add_face, invalid};
use crate::formats::crs::{Crs, Definition, REMEDY};

/// The kinds of objects that stand on the ground and cast a shadow. Rooms and furniture are within them.
const SOLID: [&str; 9] = [
    "Building",
    "BuildingPart",
    "BuildingInstallation",
    "BuildingConstructiveElement",
    "Bridge",
    "BridgePart",
    "BridgeInstallation",
    "BridgeConstructiveElement",
    "OtherConstruction",
];

/// A whole file, the first line of a sequence, or one of its features.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow, default, rename = "CityObjects")]
    objects: BTreeMap<String, Object<'a>>,
    #[serde(default)]
    vertices: Vec<[f64; 3]>,
    transform: Option<Transform>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Clone, Copy, Deserialize)]
struct Transform {
    scale: [f64; 3],
    translate: [f64; 3],
}

#[derive(Deserialize)]
struct Object<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow, default)]
    geometry: Vec<Geometry<'a>>,
    #[serde(default)]
    parents: Vec<String>,
}

#[derive(Deserialize)]
struct Geometry<'a> {
    #[serde(rename = "type")]
    kind: String,
    /// A text, or in version 1.0 a number.
    #[serde(default)]
    lod: Value,
    #[serde(borrow)]
    boundaries: &'a RawValue,
}

/// Rings of indices, which some programs write as `34.0`.
type Face = Vec<Vec<f64>>;

impl Geometry<'_> {
    fn detail(&self) -> f64 {
        self.lod.as_f64().or_else(|| self.lod.as_str()?.parse().ok()).unwrap_or(0.0)
    }

    /// Of a solid, only its outer shell.
    fn faces(&self) -> serde_json::Result<Vec<Face>> {
        let (text, outer) = (self.boundaries.get(), |shells: Vec<Vec<Face>>| shells.into_iter().take(1).flatten());
        Ok(match self.kind.as_str() {
            "MultiSurface" | "CompositeSurface" => serde_json::from_str(text)?,
            "Solid" => outer(serde_json::from_str(text)?).collect(),
            "MultiSolid" | "CompositeSolid" => {
                serde_json::from_str::<Vec<_>>(text)?.into_iter().flat_map(outer).collect()
            }
            _ => Vec::new(),
        })
    }
}

fn damaged(error: serde_json::Error) -> FormatError {
    invalid(if error.is_eof() {
        "the CityJSON is cut short".into()
    } else {
        format!("the CityJSON is damaged ({error})")
    })
}

pub fn read(text: &str, crs: Option<&str>) -> Result<Model, FormatError> {
    let (mut transform, mut stated) = (None, None);
    let (mut buildings, mut count, mut left_out) = (BTreeMap::<String, Vec<Triangle>>::new(), 0, 0);
    for document in serde_json::Deserializer::from_str(text).into_iter() {
        let Document { objects, vertices, transform: own, metadata } = document.map_err(damaged)?;
        transform = own.or(transform);
        stated = stated.or_else(|| metadata["referenceSystem"].as_str().map(String::from));
        let Transform { scale, translate } = transform.unwrap_or(Transform { scale: [1.0; 3], translate: [0.0; 3] });
        let vertex = |&index: &f64| {
            let stored = vertices.get(index as usize).filter(|_| index as usize as f64 == index)?;
            Some(DVec3::from(*stored) * DVec3::from(scale) + DVec3::from(translate))
        };
        for (id, object) in &objects {
            // Level 0 is a footprint without height.
            let shapes = object.geometry.iter().filter(|shape| shape.detail() >= 1.0 && SOLID.contains(&&*object.kind));
            let Some(shape) = shapes.max_by(|a, b| a.detail().total_cmp(&b.detail())) else {
                left_out += usize::from(!object.geometry.is_empty() && !object.kind.starts_with("Building"));
                continue;
            };
            let parent = |id: &&String| objects.get(*id)?.parents.first();
            let is_solid = |id: &&String| objects.get(*id).is_some_and(|whole| SOLID.contains(&&*whole.kind));
            let whole = std::iter::successors(Some(id), parent).take(8).take_while(is_solid).last().unwrap_or(id);
            let triangles = buildings.entry(whole.clone()).or_default();
            count -= triangles.len();
            for face in shape.faces().map_err(damaged)? {
                let rings: Option<Vec<_>> = face.iter().map(|ring| ring.iter().map(vertex).collect()).collect();
                let rings = rings.ok_or_else(|| invalid(format!("{id:.80} names a vertex that the file lacks")))?;
                add_face(triangles, &rings, count)?;
            }
            count += triangles.len();
        }
    }
    let mut buildings: Vec<_> = buildings.into_iter().filter(|(_, triangles)| !triangles.is_empty()).collect();
    let Some(first) = buildings.first().map(|(_, triangles)| triangles[0][0]) else {
        return Err(invalid("it has no buildings with heights, at level of detail 1 or finer"));
    };
    let (crs, metres) = crs_of(crs.or(stated.as_deref()), first)?;
    for corner in buildings.iter_mut().flat_map(|(_, triangles)| triangles.as_flattened_mut()) {
        let place = crs.to_lon_lat(corner.truncate()).filter(|_| corner.z.abs() * metres <= 10_000.0);
        let place = place.ok_or_else(|| FormatError::Crs(format!("its CRS has no place at {corner:.0}; {REMEDY}")))?;
        *corner = place.to_mercator().0.extend(corner.z * metres);
    }
    let left_out =
        (left_out > 0).then(|| format!("{left_out} of its objects are no buildings or bridges, and are left out"));
    let warnings = crs.doubt(2.0).map(String::from).into_iter().chain(left_out).collect();
    Ok(Model { buildings, is_located: true, above_sea: true, warnings })
}

/// The CRS, and the metres in a unit of height.
fn crs_of(name: Option<&str>, near: DVec3) -> Result<(Crs, f64), FormatError> {
    let definition = name.ok_or(format!("it does not say where it lies; {REMEDY}")).and_then(Definition::parse);
    let definition = definition.map_err(FormatError::Crs)?;
    let metres = definition.height_unit.unwrap_or(if definition.is_in_feet() { 0.3048 } else { 1.0 });
    Ok((definition.around(near.truncate()).map_err(FormatError::Crs)?, metres))
}
