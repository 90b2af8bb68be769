//! The features of GeoJSON: a collection, a feature, a bare geometry, or one of those on each line.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{Buildings, tags};
use crate::geo::LonLat;

/// Any GeoJSON object.
#[derive(Deserialize)]
struct Object<'a> {
    #[serde(default, rename = "type")]
    kind: String,
    #[serde(borrow, default, alias = "geometries")]
    features: Vec<Object<'a>>,
    #[serde(borrow)]
    geometry: Option<Box<Object<'a>>>,
    #[serde(borrow)]
    coordinates: Option<&'a RawValue>,
    #[serde(borrow)]
    properties: Option<&'a RawValue>,
    id: Option<Value>,
    /// That of all heights from here on which name none. A file in a CRS in feet is given it.
    height_unit: Option<String>,
}

/// One geometry with its properties. One that cannot be read has no parts.
pub struct Feature<'a> {
    /// Names and values, the latter as text.
    pub tags: &'a [(&'a str, &'a str)],
    /// Its member `id` as text, or nothing.
    pub id: &'a str,
    points: Vec<Vec<f64>>,
    lines: Vec<Vec<Vec<f64>>>,
    polygons: Vec<Vec<Vec<Vec<f64>>>>,
}

/// What [`Feature::sound_parts`] has left out of a file.
#[derive(Default)]
pub struct BadParts {
    pub rings: usize,
    pub lines: usize,
    /// The refusal for a file that has nothing else, if some coordinates were no degrees.
    pub beyond_degrees: Option<String>,
}

impl BadParts {
    pub fn warning(&self) -> Option<String> {
        (self.rings > 0).then(|| format!("{} {}", self.rings, tags::BAD_RINGS))
    }
}

impl Feature<'_> {
    /// The value of a property in any letter case, or nothing.
    pub fn tag(&self, key: &str) -> &str {
        let found = self.tags.iter().find(|(name, value)| name.eq_ignore_ascii_case(key) && *value != "null");
        found.map_or("", |(_, value)| value.trim())
    }

    /// On the Mercator square.
    pub fn points(&self) -> Result<Vec<DVec2>, String> {
        positions(&self.points)
    }

    /// The rings of each polygon, on the Mercator square.
    pub fn polygons(&self) -> Result<Vec<Vec<Vec<DVec2>>>, String> {
        self.polygons.iter().map(|rings| rings.iter().map(|ring| positions(ring)).collect()).collect()
    }

    /// Its points and polygons without the bad ones, which `bad` counts. Holes go with their outline.
    pub fn sound_parts(&self, bad: &mut BadParts) -> (Vec<DVec2>, Vec<Vec<Vec<DVec2>>>) {
        let mut placed = |corners: &[Vec<f64>]| {
            let first = corners.first().filter(|numbers| numbers.len() >= 2);
            bad.beyond_degrees = bad.beyond_degrees.take().or_else(|| position(first?).err());
            positions(corners).ok()
        };
        let points: Vec<_> = self.points.chunks(1).filter_map(&mut placed).flatten().collect();
        let mut polygons = Vec::new();
        for rings in &self.polygons {
            let has_corners = |ring: &Vec<DVec2>| ring.len() >= 3 + usize::from(ring.first() == ring.last());
            let rings: Vec<_> = rings.iter().map(|ring| placed(ring).filter(has_corners)).collect();
            bad.rings += rings.iter().filter(|ring| ring.is_none()).count();
            if rings.first().is_some_and(Option::is_some) {
                polygons.push(rings.into_iter().flatten().collect());
            }
        }
        (points, polygons)
    }

    /// Its lines on the Mercator square, without the bad ones, which `bad` counts.
    pub fn lines(&self, bad: &mut BadParts) -> Vec<Vec<DVec2>> {
        let mut lines = Vec::new();
        for line in &self.lines {
            match positions(line) {
                Ok(line) if line.len() >= 2 => lines.push(line),
                refused => {
                    (bad.lines, bad.beyond_degrees) = (bad.lines + 1, bad.beyond_degrees.take().or(refused.err()))
                }
            }
        }
        lines
    }

    /// Whether it has polygons, be they good or bad.
    pub fn has_polygons(&self) -> bool {
        self.polygons.iter().any(|rings| !rings.is_empty())
    }

    /// Its polygons as the triangles of a mesh, with their third coordinates.
    pub fn triangles(&self) -> Result<Vec<[DVec3; 3]>, String> {
        let corner = |numbers: &Vec<f64>| match numbers[..] {
            [_, _, metres, ..] if metres.abs() <= 10_000.0 => Ok(position(numbers)?.extend(metres)),
            _ => Err("each corner of `faces` needs its height in metres as a third coordinate".to_owned()),
        };
        let triangle = |rings: &Vec<Vec<Vec<f64>>>| match rings.first().map(Vec::as_slice) {
            Some([a, b, c] | [a, b, c, _]) if rings[0].get(3).is_none_or(|last| last == a) => {
                Ok([corner(a)?, corner(b)?, corner(c)?])
            }
            _ => Err("each polygon of `faces` must be a triangle".to_owned()),
        };
        self.polygons.iter().map(triangle).collect()
    }
}

type Visitor<'a> = &'a mut dyn FnMut(Feature<'_>) -> Result<(), String>;

/// Calls `visit` with each feature, until that fails.
pub fn each(bytes: &[u8], visit: Visitor<'_>) -> Result<(), String> {
    if bytes.len() as u64 > Buildings::MAX_SIZE {
        return Err("it is larger than 500 MB; cut it down to the area, or make vector tiles of it".into());
    }
    // Numbers matter most, so names may be in any encoding.
    let text = String::from_utf8_lossy(bytes);
    let mut unit = None;
    for object in serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter() {
        let object: Object = object.map_err(|error| match error.is_eof() {
            true => "the GeoJSON is cut short".to_owned(),
            false => format!("it is not GeoJSON ({error})"),
        })?;
        unit = object.height_unit.clone().or(unit);
        walk(&object, "", unit.as_deref().map(|unit| (tags::UNIT_KEY, unit)).as_slice(), visit)?;
    }
    Ok(())
}

fn walk(object: &Object, id: &str, inherited: &[(&str, &str)], visit: Visitor<'_>) -> Result<(), String> {
    let members: BTreeMap<String, &RawValue> =
        object.properties.and_then(|properties| serde_json::from_str(properties.get()).ok()).unwrap_or_default();
    let text = |value: &&RawValue| serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned());
    let values: Vec<String> = members.values().map(text).collect();
    let own = members.keys().zip(&values).map(|(key, value)| (tags::uncut(key), value.as_str()));
    // Overture's name is in a record, which GDAL flattens.
    let names = members.get("names").and_then(|names| serde_json::from_str::<Value>(names.get()).ok());
    let flattened = own.clone().find(|(key, _)| *key == "names.primary").map(|(_, name)| name);
    let name = names.as_ref().and_then(|names| names["primary"].as_str()).or(flattened).map(|name| ("name", name));
    let tags: Vec<_> = own.chain(name).chain(inherited.iter().copied()).collect();
    let id = object.id.as_ref().map_or(id.into(), |own| own.as_str().map_or_else(|| own.to_string(), String::from));
    let mut feature = Feature { tags: &tags, id: &id, points: Vec::new(), lines: Vec::new(), polygons: Vec::new() };
    // Some exports write numbers as text.
    let coordinates = object.coordinates.map_or("", RawValue::get).replace('"', "");
    let listed = |is_many: bool| if is_many { coordinates.clone() } else { format!("[{coordinates}]") };
    match (object.kind.as_str(), &object.geometry) {
        (_, Some(geometry)) => return walk(geometry, &id, &tags, visit),
        (kind @ ("Polygon" | "MultiPolygon"), _) => {
            let text = listed(kind != "Polygon");
            feature.polygons = serde_json::from_str(&text).unwrap_or_else(|_| flawed_polygons(&text));
        }
        (kind @ ("Point" | "MultiPoint"), _) => {
            feature.points = serde_json::from_str(&listed(kind != "Point")).unwrap_or_default();
        }
        (kind @ ("LineString" | "MultiLineString"), _) => {
            feature.lines = serde_json::from_str(&listed(kind != "LineString")).unwrap_or_else(|_| vec![Vec::new()]);
        }
        (kind, _) if kind == "FeatureCollection" || !object.features.is_empty() => {
            return object.features.iter().try_for_each(|member| walk(member, &id, &tags, visit));
        }
        _ => {}
    }
    visit(feature)
}

/// Polygons of which some corner is no list of numbers. Such a corner has none.
fn flawed_polygons(text: &str) -> Vec<Vec<Vec<Vec<f64>>>> {
    fn list<T>(value: &Value, item: impl Fn(&Value) -> T) -> Vec<T> {
        value.as_array().into_iter().flatten().map(item).collect()
    }
    let corner = |corner: &Value| corner.as_array().into_iter().flatten().map_while(Value::as_f64).collect();
    list(&serde_json::from_str(text).unwrap_or_default(), |rings| list(rings, |ring| list(ring, corner)))
}

fn positions(list: &[Vec<f64>]) -> Result<Vec<DVec2>, String> {
    list.iter().map(|numbers| position(numbers)).collect()
}

fn position(numbers: &[f64]) -> Result<DVec2, String> {
    match *numbers {
        // An outline across the antimeridian may go on beyond 180°.
        [lon, lat, ..] if lon.abs() <= 360.0 && lat.abs() <= 90.0 => Ok(LonLat { lon, lat }.to_mercator().0),
        _ => Err(format!(
            "{numbers:?} is no longitude and latitude; give its CRS, or save the file in WGS84 (EPSG:4326)"
        )),
    }
}
