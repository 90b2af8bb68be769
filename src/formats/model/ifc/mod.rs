//! IFC 2x3, 4 and 4.3, plain or zipped. A library turns its elements into triangles. Which of them cast shade, where
//! the model lies and where its windows are is decided here, for every front end.

mod bulk;
#[cfg(feature = "ifc")]
mod engine;
mod locating;
mod rays;
mod step;
mod windows;

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
};

use glam::{DVec2, DVec3};
use zip::ZipArchive;

use self::step::{Step, Value};
use super::{
    FormatError, MAX_MODEL_SIZE, Mesh, Model, ModelOptions, OwnPlace, Triangle, Window, check_count, extent, invalid,
    left_out,
};
use crate::formats::info::counted;

/// The triangles of elements in metres, by the numbers of their records.
type Shapes = BTreeMap<u32, Vec<Triangle>>;

/// What casts no shade: its name in the singular and the plural, and how the names of its kinds begin.
const SHADELESS: [([&str; 2], &[&str]); 5] = [
    (["space", "spaces"], &["SPACE", "SPATIALZONE", "EXTERNALSPATIAL"]),
    (["opening", "openings"], &["OPENING", "VOIDING"]),
    (
        ["aid to drawing", "aids to drawing"],
        &["ANNOTATION", "GRID", "VIRTUAL", "ALIGNMENT", "REFERENT", "STRUCTURAL", "DISTRIBUTIONPORT"],
    ),
    (
        ["piece of ground", "pieces of ground"],
        &["SITE", "EARTHWORKS", "GEOMODEL", "GEOSLICE", "GEOTECHNICAL", "BOREHOLE"],
    ),
    (
        ["piece of furniture, piping or steel fixing", "pieces of furniture, piping or steel fixing"],
        &[
            "FURNI",
            "SYSTEMFURNITURE",
            "SANITARY",
            "FLOWSEGMENT",
            "FLOWFITTING",
            "PIPE",
            "CABLE",
            "REINFORCING",
            "TENDON",
            "FASTENER",
            "MECHANICALFASTENER",
        ],
    ),
];

/// The row of those that are cut out of other elements.
const OPENINGS: usize = 1;

/// An element that is more metres from most others is a stray, such as a mark at a map's origin.
const STRAY: f64 = 1500.0;

/// An IFC file whose elements have no triangles yet.
pub(crate) struct IfcFile {
    step: Step,
    /// The metres in its unit of length, if it states one.
    unit: Option<f64>,
    /// The records of what casts shade.
    elements: Vec<u32>,
    /// How many it has of each of [`SHADELESS`].
    shadeless: [usize; 5],
}

impl IfcFile {
    /// `None` for a file that is neither IFC nor an archive with IFC in it.
    pub fn open(bytes: &[u8]) -> Result<Option<Self>, FormatError> {
        let unpacked = if bytes.starts_with(b"PK\x03\x04") { unpacked(bytes)? } else { None };
        let bytes = unpacked.as_deref().unwrap_or(bytes);
        let head = head_of(bytes);
        if is_xml(&head) {
            return Err(invalid("it is ifcXML; export it as plain IFC"));
        } else if !is_step(&head) {
            return unpacked.map_or(Ok(None), |_| Err(invalid("the .ifc in it is no IFC; export it again")));
        }
        let step = Step::parse(encoding_rs::UTF_8.decode(bytes).0.into_owned().into_bytes())?;
        if !step.schema.starts_with("IFC") {
            return Err(invalid("it is STEP, but not IFC; export the model as IFC, glTF or OBJ"));
        }
        let (mut elements, mut needed, mut shadeless) = (Vec::new(), Vec::new(), [0; 5]);
        // Only what has an id of its own begins with a text, which spares most records a closer look.
        let has_shape =
            |record: Value| record.begins_with_text() && record.at(6).followed().is("IFCPRODUCTDEFINITIONSHAPE");
        for (number, record) in step.records().filter(|&(_, record)| has_shape(record)) {
            let kind = record.kind();
            let is_terrain = kind == "IFCGEOGRAPHICELEMENT" && record.at(8).is_choice("TERRAIN");
            let kind = if is_terrain { "SITE" } else { kind.trim_start_matches("IFC") };
            let row = SHADELESS.iter().position(|(_, starts)| starts.iter().any(|start| kind.starts_with(start)));
            match row {
                Some(row) => shadeless[row] += 1,
                None => elements.push(number),
            }
            needed.extend(record.at(6).reference().filter(|_| row.is_none_or(|row| row == OPENINGS)));
        }
        bulk::check(&step, &needed)?;
        let units = step.all("IFCPROJECT").next().map(|project| project.at(8).followed().at(0));
        let unit = units.and_then(|units| units.items().find_map(|unit| locating::metres_in(unit.followed())));
        Ok(Some(Self { step, unit, elements, shadeless }))
    }

    /// Unpacked, and in UTF-8.
    #[cfg(any(feature = "ifc", feature = "web-files"))]
    pub fn text(&self) -> &[u8] {
        &self.step.text
    }

    /// The numbers of the records that need triangles.
    #[cfg(any(feature = "ifc", feature = "web-files"))]
    pub fn elements(&self) -> &[u32] {
        &self.elements
    }

    /// The metres in its unit of length.
    pub fn unit(&self) -> f64 {
        self.unit.unwrap_or(1.0)
    }

    /// Its triangles in its own unit, with its place and its windows. `shapes` are as [`Model::IFC_SHAPES`] has them.
    pub(super) fn mesh(&self, shapes: Option<&[u8]>, options: &ModelOptions) -> Result<Mesh, FormatError> {
        let mut shapes = shapes.map_or_else(|| self.own_shapes(), unpacked_shapes)?;
        shapes.retain(|_, triangles| !triangles.is_empty() && triangles.as_flattened().iter().all(|at| at.is_finite()));
        let bodiless = self.elements.len().saturating_sub(shapes.len());
        if shapes.is_empty() {
            return Err(invalid(
                "it has no walls, roofs or other elements with a body; export it with its 3D geometry",
            ));
        }
        let strays = remove_strays(&mut shapes);
        let (mut windows, about_windows) = windows::find(&self.step, &shapes);
        let elements = counted(shapes.len(), "element", "elements");

        let mut triangles: Vec<_> = shapes.into_values().flatten().collect();
        let corners = triangles.as_flattened_mut().iter_mut();
        corners.chain(windows.iter_mut().map(|window| &mut window.at)).for_each(|at| *at /= self.unit());
        let (min, max) = extent(&triangles);
        let unit = options.scale.unwrap_or(self.unit());
        let own_place = locating::locate(&self.step, min.midpoint(max).truncate() * unit, unit, options.crs.as_deref());
        let floor = self.ground_floor().filter(|(_, level)| (min.z - 0.5 / unit..max.z).contains(level));

        let shadeless = SHADELESS.iter().zip(self.shadeless).filter(|(_, count)| *count > 0);
        let shadeless = Vec::from_iter(shadeless.map(|(([one, many], _), count)| counted(count, one, many))).join(", ");
        let warnings = [
            self.unit
                .is_none()
                .then(|| format!("it states no unit, and is taken to be in metres; {}", Model::CHECK_UNIT)),
            left_out(bodiless, "elements cannot cast a shadow without a body that can be read"),
            left_out(strays, "elements cannot belong to it, lying over 1.5 km from the others"),
        ];
        Ok(Mesh {
            format: self.step.schema.clone(),
            contents: [elements]
                .into_iter()
                .chain(floor.iter().map(|(name, _)| format!("{name} is the ground floor")))
                .collect(),
            passed_over: (!shadeless.is_empty()).then(|| format!("left out as casting no shade: {shadeless}")),
            triangles,
            unit: Some(self.unit()),
            z_up: Some(true),
            floor: floor.map(|(_, level)| level),
            own_place: Some(own_place),
            windows,
            warnings: warnings.into_iter().flatten().chain(about_windows).collect(),
        })
    }

    #[cfg(feature = "ifc")]
    fn own_shapes(&self) -> Result<Shapes, FormatError> {
        engine::shapes_of(self)
    }

    #[cfg(not(feature = "ifc"))]
    fn own_shapes(&self) -> Result<Shapes, FormatError> {
        Err(invalid(
            "this build has no IFC geometry; open the file in the app, or build with the feature `ifc`, as `cargo install \
             --path .` does",
        ))
    }

    /// The name and the level of the storey whose elevation is nearest to 0, or else of the building's origin.
    fn ground_floor(&self) -> Option<(String, f64)> {
        let storeys = self.step.all("IFCBUILDINGSTOREY").map(|storey| (storey, locating::origin_of(storey).z));
        let from_zero = |&(storey, level): &(Value, f64)| storey.at(9).number().unwrap_or(level).abs();
        let storey = storeys.min_by(|a, b| from_zero(a).total_cmp(&from_zero(b)));
        let named = storey.map(|(storey, level)| (format!("the storey “{:.60}”", storey.at(2).text()), level));
        named.or_else(|| {
            Some(("the building's origin".into(), locating::origin_of(self.step.all("IFCBUILDING").next()?).z))
        })
    }
}

fn head_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(2000)]).0.trim_start().into()
}

fn is_step(head: &str) -> bool {
    head.starts_with("ISO-10303-21") || (head.starts_with("/*") && head.contains("ISO-10303-21;"))
}

fn is_xml(head: &str) -> bool {
    head.starts_with('<') && (head.contains("ifcXML") || head.contains("iso_10303_28"))
}

/// The index of the first IFC in an archive. macOS adds a hidden file of the same name.
fn member_of(archive: &ZipArchive<Cursor<&[u8]>>) -> Option<usize> {
    archive.file_names().position(|name| {
        let name = name.map(|name| name.to_lowercase()).unwrap_or_default();
        (name.ends_with(".ifc") || name.ends_with(".ifcxml")) && !name.starts_with("__macosx")
    })
}

/// The IFC in an archive, if it has any.
fn unpacked(bytes: &[u8]) -> Result<Option<Vec<u8>>, FormatError> {
    let damaged = || invalid("the archive is damaged or cut short; export or download it again");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| damaged())?;
    let Some(index) = member_of(&archive) else { return Ok(None) };
    let member =
        archive.by_index(index).map_err(|error| invalid(format!("it cannot be unpacked ({error}); unzip it")))?;
    if member.size() > MAX_MODEL_SIZE {
        return Err(invalid("unpacked, it is larger than 200 MB; export only the building's shell"));
    }
    let mut text = Vec::new();
    member.take(MAX_MODEL_SIZE).read_to_end(&mut text).map_err(|_| damaged())?;
    Ok(Some(text))
}

fn unpacked_shapes(bytes: &[u8]) -> Result<Shapes, FormatError> {
    let mut numbers = bytes.as_chunks().0.iter().map(|number| f64::from_le_bytes(*number));
    let (mut shapes, mut total) = (Shapes::new(), 0_usize);
    while let Some((element, count)) = numbers.next().zip(numbers.next()) {
        total = total.saturating_add(count as usize);
        check_count(total)?;
        let mut corner = || Some(DVec3::new(numbers.next()?, numbers.next()?, numbers.next()?));
        let triangles = (0..count as usize).map_while(|_| Some([corner()?, corner()?, corner()?]));
        shapes.entry(element as u32).or_default().extend(triangles);
    }
    Ok(shapes)
}

/// Removes the elements that lie far from the median one, and counts them.
fn remove_strays(shapes: &mut Shapes) -> usize {
    let place = |triangles: &Vec<Triangle>| -> DVec2 { triangles[0][0].truncate() };
    let mut places: Vec<_> = shapes.values().map(place).collect();
    places.sort_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    let median = places[places.len() / 2];
    shapes.retain(|_, triangles| place(triangles).distance(median) <= STRAY);
    places.len() - shapes.len()
}
