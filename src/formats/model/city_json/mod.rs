//! CityJSON 1.0 to 2.0, whole or with one feature a line: each building with its parts, at its finest level of detail.

mod document;
mod locating;
mod shape;

use std::collections::BTreeMap;

use self::{
    document::{Document, Object, Templates, Vertices, damaged, number},
    locating::Reference,
    shape::Shape,
};
use super::{Building, FormatError, Model, Triangle, check_count, extent, in_metres, invalid, left_out};

/// The kinds of objects that make up a building or a bridge.
const BODIES: [&str; 8] = [
    "Building",
    "BuildingPart",
    "BuildingConstructiveElement",
    "Bridge",
    "BridgePart",
    "BridgeConstructiveElement",
    "BridgeConstructionElement",
    "OtherConstruction",
];

/// The likes of chimneys and balconies, which add to a body at any level of detail.
const FITTINGS: [&str; 2] = ["BuildingInstallation", "BridgeInstallation"];

/// Metres for each storey of a footprint without a height.
const STOREY: f64 = 3.0;

/// No building is higher, in metres, and no town has most of its buildings higher than the second.
const HIGHEST: f64 = 1000.0;
const HIGHEST_MEDIAN: f64 = 300.0;

type Objects<'a> = BTreeMap<String, Object<'a>>;

/// How high a footprint rises.
enum Height {
    InUnits(f64),
    Storeys(f64),
}

/// What has been read so far, in the file's coordinates.
#[derive(Default)]
struct City {
    /// By the name of the whole building.
    solids: BTreeMap<String, Vec<Triangle>>,
    footprints: Vec<(String, Shape, Height)>,
    triangles: usize,
    /// What is left out: objects of other kinds, buildings without a shape or a height, and points and lines.
    others: usize,
    shapeless: usize,
    faceless: usize,
}

pub fn read(text: &str, crs: Option<&str>) -> Result<Model, FormatError> {
    // The first line of a sequence has these for all its features.
    let (mut transform, mut templates, mut stated) = (None, Templates::default(), None);
    let mut city = City::default();
    for document in serde_json::Deserializer::from_str(text).into_iter() {
        let document: Document = document.map_err(damaged)?;
        transform = document.transform.or(transform);
        templates = document.templates.unwrap_or(templates);
        stated = stated.or_else(|| document.metadata["referenceSystem"].as_str().map(String::from));
        city.add(&document.objects, &Vertices { stored: &document.vertices, transform, templates: &templates })?;
    }
    if city.solids.is_empty() && city.footprints.is_empty() {
        return Err(invalid(
            "it has no buildings with heights: at level of detail 1 or finer, or with a measuredHeight",
        ));
    }
    let reference = Reference::parse(crs.or(stated.as_deref()))?;
    let extruded = city.footprints.len();
    let solids = city.solids.into_iter().map(|(name, triangles)| Building { name, triangles, above_sea: true });
    let blocks = city.footprints.into_iter().map(|(name, shape, height)| {
        let height = match height {
            Height::InUnits(height) => height,
            Height::Storeys(storeys) => storeys * STOREY / reference.height_unit,
        };
        Building { name, triangles: shape.extruded(height), above_sea: false }
    });
    let buildings: Vec<_> = solids.chain(blocks).collect();
    check_count(buildings.iter().map(|building| building.triangles.len()).sum())?;

    let mut model = reference.locate(buildings)?;
    model.warnings.extend(left_out(city.others, "objects cannot be taken for a building or a bridge"));
    model.warnings.extend(left_out(city.shapeless, "buildings cannot cast a shadow without faces or a height"));
    model.warnings.extend(left_out(city.faceless, "geometries cannot cast a shadow without faces"));
    describe(&mut model, extruded);
    Ok(model)
}

/// Sums a city up, and objects to heights that no city has.
fn describe(model: &mut Model, extruded: usize) {
    let extents = model.buildings.iter().map(|building| extent(&building.triangles));
    let mut heights: Vec<_> = extents.map(|(min, max)| max.z - min.z).collect();
    heights.sort_by(f64::total_cmp);
    let [lowest, median, highest] = [0, heights.len() / 2, heights.len() - 1].map(|index| heights[index]);
    model.summary = match heights.len() {
        1 => format!("1 building, {} high", in_metres(highest)),
        count => format!("{count} buildings, {} to {} high", in_metres(lowest), in_metres(highest)),
    };
    let triangles = model.buildings.iter().map(|building| building.triangles.len()).sum();
    model.details.contents.push(crate::formats::info::counted(triangles, "triangle", "triangles"));
    if extruded > 0 {
        model.summary += &format!(", {extruded} raised from a footprint");
    }
    if highest > HIGHEST || median > HIGHEST_MEDIAN || highest < 1.0 {
        let remedy = "check the file's transform, and the unit of height in its CRS";
        model.warnings.push(format!("its highest building is {} high; {remedy}", in_metres(highest)));
    }
}

fn is_solid(object: &Object) -> bool {
    BODIES.contains(&&*object.kind) || FITTINGS.contains(&&*object.kind)
}

/// An object's name, and then those of the solid objects that it is a part of.
fn lineage<'a>(objects: &'a Objects, id: &'a String) -> impl Iterator<Item = &'a String> {
    let parent = |id: &&String| objects[*id].parents.iter().find(|parent| objects.get(*parent).is_some_and(is_solid));
    // The limit ends a circle.
    std::iter::successors(Some(id), parent).take(8)
}

impl City {
    fn add(&mut self, objects: &Objects, vertices: &Vertices) -> Result<(), FormatError> {
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for (id, object) in objects {
            if is_solid(object) {
                families.entry(lineage(objects, id).last().unwrap_or(id)).or_default().push(id);
            // Rooms, storeys and furniture are within buildings.
            } else if !object.geometry.is_empty() && !object.kind.starts_with("Building") {
                self.others += 1;
            }
        }
        families.into_iter().try_for_each(|(whole, members)| self.add_building(whole, &members, objects, vertices))
    }

    /// Adds a building with its parts. Where a part and its whole show the same thing, only the finer counts.
    fn add_building(
        &mut self,
        whole: &str,
        members: &[&String],
        objects: &Objects,
        vertices: &Vertices,
    ) -> Result<(), FormatError> {
        let (mut shapes, mut read) = (BTreeMap::new(), self.triangles);
        for &id in members {
            match Shape::of(id, &objects[id], vertices, read)? {
                Some(shape) => {
                    read += shape.triangles.len();
                    shapes.insert(id, shape);
                    self.faceless += objects[id].geometry.iter().filter(|geometry| !geometry.has_faces()).count();
                }
                None => self.shapeless += usize::from(!objects[id].geometry.is_empty() || members.len() == 1),
            }
        }
        let is_body = |id: &&String| shapes.contains_key(id) && BODIES.contains(&&*objects[*id].kind);
        let mut refined = std::collections::BTreeSet::new();
        for part in members.iter().copied().filter(is_body) {
            for above in lineage(objects, part).skip(1).filter(is_body) {
                for (coarser, finer) in [(above, part), (part, above)] {
                    if !refined.contains(coarser) && shapes[finer].refines(&shapes[coarser]) {
                        refined.insert(coarser);
                    }
                }
            }
        }
        for (id, shape) in shapes.into_iter().filter(|(id, _)| !refined.contains(id)) {
            self.triangles += shape.triangles.len();
            if shape.footprint.is_empty() {
                self.solids.entry(whole.into()).or_default().extend(shape.triangles);
            } else if let Some(height) = lineage(objects, id).find_map(|id| height_of(&objects[id])) {
                self.footprints.push((whole.into(), shape, height));
            } else {
                self.shapeless += 1;
            }
        }
        Ok(())
    }
}

fn height_of(object: &Object) -> Option<Height> {
    let attributes = object.attributes.as_ref()?;
    let stated = |value| number(value).filter(|number| *number > 0.0);
    stated(&attributes.measured_height)
        .map(Height::InUnits)
        .or(stated(&attributes.storeys_above_ground).map(Height::Storeys))
}
