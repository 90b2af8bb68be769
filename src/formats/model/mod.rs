//! 3D models of buildings: CityJSON by its CRS, IFC by its georeference, and glTF or OBJ at a place that is given.

mod city_json;
mod frame;
mod gltf_file;
mod ifc;
mod obj;
mod placing;
mod standing;
#[cfg(test)]
mod tests;

use glam::{DVec2, DVec3};

pub use self::frame::ModelFrame;
use self::frame::{Heights, Mapping};
pub(crate) use self::ifc::IfcFile;
use super::{FileInfo, FormatError, invalid};
use crate::geo::{Bounds, LonLat, ModelWindow};

/// The largest model in bytes.
pub const MAX_MODEL_SIZE: u64 = 200_000_000;

const MAX_TRIANGLES: usize = 1_000_000;

type Triangle = [DVec3; 3];

/// How a model gets its place.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ModelOptions {
    /// Replaces the CRS of CityJSON or IFC. With `+axis=neu` at its end, latitude or northing comes first.
    pub crs: Option<String>,
    /// Where the middle of a glTF or OBJ model stands. It replaces the place of IFC.
    pub at: Option<LonLat>,
    /// Degrees clockwise, seen from above. Unturned, a model's x runs east, and IFC lies as it says.
    pub turn: f64,
    /// Metres from the ground to its lowest point, or to the ground floor of IFC.
    pub raise: f64,
    /// Metres in one of its units. If absent that is what the file states, or else 1, or less for a model that would
    /// be too large.
    pub scale: Option<f64>,
    /// Whether its z is up, as in most CAD programs, whatever the file says.
    pub z_up: bool,
    /// Whether its y is up, whatever the file says. With neither, y is up unless the file or its maker has z.
    pub y_up: bool,
}

/// One building of a model.
#[derive(Clone, Debug, PartialEq)]
struct Building {
    name: String,
    triangles: Vec<Triangle>,
    /// Otherwise its heights are above the ground.
    above_sea: bool,
}

/// Buildings as triangles, in Mercator units and metres.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    buildings: Vec<Building>,
    /// The same buildings with their first two coordinates swapped, if those may be meant. The ground decides.
    swapped: Vec<Building>,
    /// The warning about its datum where it lies now, and the one that replaces it if it is swapped.
    datum_doubts: [Option<String>; 2],
    is_located: bool,
    is_z_up: bool,
    summary: String,
    warnings: Vec<String>,
    /// How its file's coordinates became those of `buildings`, and those of `swapped`.
    mappings: [Option<Mapping>; 2],
    /// What the heights of its mapping count from, once it is settled.
    heights: Heights,
    /// The metres above the sea at which IFC has its ground floor.
    own_level: Option<f64>,
    windows: Vec<Window>,
    /// What only [`Model::info`] tells.
    details: FileInfo,
}

/// A window, in the coordinates of its file.
#[derive(Clone, Debug, PartialEq)]
struct Window {
    name: String,
    /// Its middle, on the outer face of its wall.
    at: DVec3,
    outward: DVec2,
}

/// Where a file says that its middle lies.
struct OwnPlace {
    at: Result<LonLat, FormatError>,
    /// Degrees clockwise from true north to its y.
    turn: f64,
    /// The metres above the sea at which its z is 0.
    sea: Option<f64>,
    /// Such as `by its map conversion`.
    by: &'static str,
    crs: Option<String>,
    /// Why it may lie elsewhere.
    doubts: Vec<String>,
}

/// What a glTF, OBJ or IFC file holds, in its own units and axes.
#[derive(Default)]
struct Mesh {
    /// Such as `IFC4`.
    format: String,
    /// Lines for its [`FileInfo`].
    contents: Vec<String>,
    /// What casts no shade by its very kind, and so is worth no warning.
    passed_over: Option<String>,
    /// The z that stands on the ground, if that is not its lowest.
    floor: Option<f64>,
    /// Only IFC has one.
    own_place: Option<OwnPlace>,
    windows: Vec<Window>,
    triangles: Vec<Triangle>,
    /// The metres in a unit, if the file or its maker states that.
    unit: Option<f64>,
    /// `None` if neither the file, its maker nor its format says which axis is up.
    z_up: Option<bool>,
    /// What was left out.
    warnings: Vec<String>,
}

impl Model {
    /// Ends the error about a model that needs [`ModelOptions::at`].
    pub const SAY_WHERE: &str = "say where it stands";

    /// The name of a file beside IFC that has the triangles of its elements, for a build that cannot make them. All is
    /// 64-bit little-endian floats: for each element its record's number, its count of triangles, and their corners
    /// in metres with z up.
    pub const IFC_SHAPES: &str = "ifc-shapes";

    /// Ends a warning that [`ModelOptions::scale`] mends.
    pub const CHECK_UNIT: &str = "check its unit";

    /// Ends a warning that [`ModelOptions::z_up`] mends.
    pub const CHECK_UP: &str = "check which axis is up";

    /// Whether it lies where its file says, as CityJSON does.
    pub fn is_located(&self) -> bool {
        self.is_located
    }

    /// Whether the file's z was taken to be up, and not its y.
    pub fn is_z_up(&self) -> bool {
        self.is_z_up
    }

    /// The number of its buildings.
    pub fn count(&self) -> usize {
        self.buildings.len()
    }

    /// What was placed, such as `7 m high, 24 m wide and 12 m deep`.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// What was left out or assumed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How the coordinates of its file lie on the earth, as a text for [`ModelFrame::parse`]. It is right once the
    /// model is [settled](Model::settle).
    pub fn frame(&self) -> String {
        serde_json::json!(self.own_frame()).to_string()
    }

    fn own_frame(&self) -> Option<ModelFrame> {
        Some(ModelFrame { mapping: self.mappings[0].clone()?, heights: self.heights.clone() })
    }

    /// Where its middle stands, if it is placed as a whole, as all but CityJSON are.
    pub fn middle(&self) -> Option<LonLat> {
        let Some(Mapping::Placing(placing)) = &self.mappings[0] else { return None };
        Some(placing.at)
    }

    /// The outer windows of IFC, as it is [settled](Model::settle).
    pub fn windows(&self) -> Vec<ModelWindow> {
        let facing = |outward: DVec2| Some(outward.x.atan2(outward.y).to_degrees());
        let points = self.windows.iter().map(|window| (window.at.to_array(), facing(window.outward)));
        let places = self.own_frame().and_then(|frame| frame.places(points).ok()).unwrap_or_default();
        self.windows
            .iter()
            .zip(places)
            .map(|(window, place)| ModelWindow { name: window.name.clone(), place })
            .collect()
    }

    /// What was understood of its file.
    pub fn info(&self) -> FileInfo {
        let FileInfo { contents, warnings, .. } = self.details.clone();
        FileInfo {
            contents: [vec![self.summary.clone()], contents].concat(),
            bounds: self.bounds().map(Bounds::to_array),
            warnings: [self.warnings.clone(), warnings].concat(),
            ..self.details.clone()
        }
    }

    /// The [`Model::info`] of a file, also of one that cannot be placed without more options.
    pub fn info_of(
        name: &str,
        bytes: &[u8],
        beside: &[(String, Vec<u8>)],
        options: &ModelOptions,
    ) -> Result<FileInfo, FormatError> {
        let unplaced = match Self::read(name, bytes, beside, options) {
            Err(FormatError::Crs(reason)) => reason,
            Err(FormatError::Invalid(reason)) if reason.ends_with(Self::SAY_WHERE) => reason,
            read => return Ok(read?.info()),
        };
        // Its size and its contents are the same anywhere.
        let (crs, at) = (Some("EPSG:3857+axis=enu".into()), Some(LonLat { lon: 0.0, lat: 0.0 }));
        let info = Self::read(name, bytes, beside, &ModelOptions { crs, at, ..options.clone() })?.info();
        Ok(FileInfo { bounds: None, crs: None, warnings: [vec![unplaced], info.warnings].concat(), ..info })
    }

    /// Whether a file's name is that of a model.
    pub fn is_named(name: &str) -> bool {
        let endings = [
            ".city.json",
            ".city.jsonl",
            ".cityjson",
            ".gltf",
            ".glb",
            ".obj",
            ".ifc",
            ".ifczip",
            ".ifc.zip",
            ".ifcxml",
        ];
        endings.iter().any(|ending| name.to_lowercase().ends_with(ending))
    }

    /// Whether a file is CityJSON, going by its two ends.
    pub fn is_city_json(bytes: &[u8]) -> bool {
        let reach = bytes.len().min(1 << 14);
        let ends = [&bytes[..reach], &bytes[bytes.len() - reach..]].map(|end| encoding_rs::UTF_8.decode(end).0);
        ends.iter().any(|end| end.contains("\"CityJSON\"") || end.contains("\"CityObjects\""))
    }

    /// The relative paths of the files in which a glTF or GLB file keeps its buffers. They are the file's own text.
    pub fn files_named(gltf: &[u8]) -> Vec<String> {
        gltf_file::files_named(gltf)
    }

    /// Reads CityJSON, IFC, glTF, GLB or OBJ. `beside` are the files that a glTF file may name, by their names.
    pub fn read(
        name: &str,
        bytes: &[u8],
        beside: &[(String, Vec<u8>)],
        options: &ModelOptions,
    ) -> Result<Self, FormatError> {
        if bytes.len() as u64 > MAX_MODEL_SIZE {
            return Err(invalid("it is larger than 200 MB; export it without textures, or a smaller area"));
        }
        let mesh = if bytes.starts_with(b"glTF") {
            gltf_file::read(bytes, beside)?
        } else if let Some(file) = IfcFile::open(bytes)? {
            let shapes = beside.iter().find(|(name, _)| name == Self::IFC_SHAPES);
            file.mesh(shapes.map(|(_, shapes)| &shapes[..]), options)?
        } else if let Some((kind, _)) = super::binary::kind_of(bytes) {
            return Err(invalid(format!("it is {kind}; export the model as IFC, CityJSON, glTF or OBJ")));
        } else {
            // Only numbers matter, so names may be in any encoding.
            match encoding_rs::UTF_8.decode(bytes).0.trim_start() {
                text if Self::is_city_json(bytes) => {
                    let mut city = city_json::read(text, options.crs.as_deref())?;
                    if options.turn != 0.0 || options.raise != 0.0 || options.scale.is_some() {
                        city.warnings
                            .push("CityJSON lies where its CRS says, and is not turned, raised or scaled".into());
                    }
                    return Ok(city);
                }
                text if text.starts_with('{') => gltf_file::read(text.as_bytes(), beside)?,
                text => obj::read(text)?,
            }
        };
        placing::place(name, mesh, options)
    }
}

/// Adds the triangles of a flat face whose first ring is its outline, within the limit.
fn add_face(triangles: &mut Vec<Triangle>, rings: &[Vec<DVec3>], elsewhere: usize) -> Result<(), FormatError> {
    triangles.extend(crate::geo::triangles_of(rings));
    check_count(elsewhere + triangles.len())
}

fn check_count(triangles: usize) -> Result<(), FormatError> {
    match triangles > MAX_TRIANGLES {
        true => Err(invalid("it has more than 1,000,000 triangles; export only the outer shell, or a smaller area")),
        false => Ok(()),
    }
}

/// The least and the greatest coordinates.
fn extent(triangles: &[Triangle]) -> (DVec3, DVec3) {
    triangles.as_flattened().iter().fold((DVec3::MAX, DVec3::MIN), |(min, max), &at| (min.min(at), max.max(at)))
}

/// A length to read: `0.07 m`, `7.5 m`, `24 m`.
fn in_metres(length: f64) -> String {
    let steps = if length < 1.0 {
        100.0
    } else if length < 20.0 {
        10.0
    } else {
        1.0
    };
    format!("{:.20} m", ((length * steps).round() / steps).to_string())
}

/// A warning of so many things that are left out, unless there are none.
fn left_out(count: usize, things: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} of its {things}, and {} left out", if count == 1 { "is" } else { "are" }))
}
