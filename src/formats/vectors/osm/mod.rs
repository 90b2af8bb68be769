//! An extract of OpenStreetMap as three layers: `streets`, `buildings` and `trees`.

mod blocks;

use std::rc::Rc;

use self::blocks::{Element, Extract};
use super::{
    Feature, Format, Layer, Visit,
    containers::Cell,
    damaged,
    geometry::{Corner, Geometry},
};
use crate::{
    formats::{FormatError, invalid},
    geo::polygon,
    terrain::{Purpose, streets::Tags},
};

/// The most bytes of an extract. It takes about ten times that in memory.
const MAX_SIZE: usize = 100_000_000;

/// The tags that the readers of streets, buildings and trees look at.
const KEYS: &str = "name type highway foot access sidewalk motorroad bridge tunnel covered indoor layer location barrier \
    locked railway leisure building building:part height min_height building:levels building:min_level roof:levels \
    roof:height natural diameter_crown leaf_cycle leaf_type";

/// The layer that is read for a purpose, unless another is named.
pub fn layer_for(purpose: Purpose) -> Option<&'static str> {
    match purpose {
        Purpose::Streets => Some("streets"),
        Purpose::Buildings => Some("buildings"),
        Purpose::Trees => Some("trees"),
        Purpose::Shapes | Purpose::Points => None,
    }
}

pub fn layers<'a>(bytes: &[u8]) -> Result<Vec<Layer<'a>>, FormatError> {
    if bytes.len() > MAX_SIZE {
        return Err(invalid(
            "the extract is larger than 100 MB; cut it down to the town, as with osmium extract --bbox",
        ));
    }
    let keys: Vec<_> = KEYS.split_whitespace().collect();
    let extract = Rc::new(Extract::read(bytes, &keys).map_err(|cause| damaged(Format::Osm, cause))?);
    let is_cut = |way: &&Element| way.members.iter().any(|&node| extract.corner(node).is_none());
    let layer = |name: &str, key: &str, each: fn(&Extract, Visit<'_>) -> bool| {
        let (cut, extract) = (extract.ways.iter().filter(|way| way.has(key)).filter(is_cut).count(), extract.clone());
        Layer {
            name: name.into(),
            crs: Some("EPSG:4326".into()),
            warnings: Vec::from_iter(
                (cut > 0).then(|| format!("{cut} of its {name} lack nodes, and are cut short or left out")),
            ),
            features: Box::new(move |visit| {
                each(&extract, visit);
                Ok(())
            }),
        }
    };
    Ok(vec![layer("streets", "highway", streets), layer("buildings", "building", buildings), layer("trees", "", trees)])
}

impl Element {
    fn value(&self, key: &str) -> &str {
        self.tags.iter().find(|(own, _)| *own == key).map_or("", |(_, value)| value)
    }

    fn has(&self, key: &str) -> bool {
        !matches!(self.value(key), "" | "no")
    }

    fn is_spot(&self) -> bool {
        Tags(&Vec::from_iter(self.tags.iter().map(|(key, value)| (*key, value.as_str())))).spot().is_some()
    }

    fn is_building(&self) -> bool {
        let is_buried = self.value("location") == "underground"
            || (self.value("layer").starts_with('-') && !self.has("building:levels") && !self.has("height"));
        (self.has("building") || self.has("building:part")) && !is_buried
    }

    fn feature(&self, geometry: Geometry) -> Feature<'static> {
        let tags = self.tags.iter().map(|(key, value)| (*key, Cell::Text(value.clone())));
        Feature {
            geometry: Some(geometry),
            cells: [("osm_id", Cell::Integer(self.id))].into_iter().chain(tags).collect(),
        }
    }

    fn point(&self, extract: &Extract) -> Feature<'static> {
        self.feature(Geometry { points: Vec::from_iter(extract.corner(self.id)), ..Geometry::default() })
    }
}

/// Each of these tells whether `visit` wants more.
fn streets(extract: &Extract, visit: Visit<'_>) -> bool {
    let mut lines = extract.ways.iter().filter(|way| way.has("highway") && !way.is_spot()).flat_map(|way| {
        let runs = way.members.split(|&node| extract.corner(node).is_none()).filter(|nodes| nodes.len() > 1);
        runs.map(|nodes| {
            let lines = vec![nodes.iter().filter_map(|&node| extract.corner(node)).collect()];
            let mut feature = way.feature(Geometry { lines, ..Geometry::default() });
            feature.cells.push(("nodes", Cell::Text(format!("{nodes:?}"))));
            feature
        })
    });
    let points = extract.nodes.iter().filter(|node| node.is_spot() || node.has("barrier"));
    lines.all(&mut *visit) && points.map(|node| node.point(extract)).chain(areas(extract, Element::is_spot)).all(visit)
}

fn buildings(extract: &Extract, visit: Visit<'_>) -> bool {
    areas(extract, Element::is_building).all(visit)
}

fn trees(extract: &Extract, visit: Visit<'_>) -> bool {
    extract.nodes.iter().filter(|node| node.value("natural") == "tree").map(|node| node.point(extract)).all(visit)
}

/// The closed ways and the multipolygons of some kind.
fn areas(extract: &Extract, is_wanted: fn(&Element) -> bool) -> impl Iterator<Item = Feature<'static>> {
    let ways = extract.ways.iter().filter(move |way| is_wanted(way)).map(|way| (way, vec![way.members.clone()]));
    let relations = extract.relations.iter().filter(move |it| it.value("type") == "multipolygon" && is_wanted(it));
    let nodes = |&way: &i64| Some(extract.way(way)?.members.clone());
    let relations = relations.map(move |relation| (relation, relation.members.iter().filter_map(nodes).collect()));
    ways.chain(relations).filter_map(|(element, ways)| {
        let ring = |nodes: Vec<i64>| nodes.into_iter().map(|node| extract.corner(node)).collect();
        let polygons = nested(joined(ways).into_iter().filter_map(ring).collect());
        (!polygons.is_empty()).then(|| element.feature(Geometry { polygons, ..Geometry::default() }))
    })
}

/// The closed rings that some ways make end to end.
fn joined(mut ways: Vec<Vec<i64>>) -> Vec<Vec<i64>> {
    let mut rings = Vec::new();
    while let Some(mut ring) = ways.pop() {
        while ring.first() != ring.last()
            && let Some(next) = ways.iter().position(|way| [way.first(), way.last()].contains(&ring.last()))
        {
            let mut way = ways.swap_remove(next);
            if way.first() != ring.last() {
                way.reverse();
            }
            ring.extend(&way[1..]);
        }
        rings.extend((ring.len() > 3 && ring.first() == ring.last()).then_some(ring));
    }
    rings
}

/// Each ring that lies within a larger polygon is a hole of that.
fn nested(rings: Vec<Vec<Corner>>) -> Vec<Vec<Vec<Corner>>> {
    let flat = |ring: &Vec<Corner>| Vec::from_iter(ring.iter().map(|corner| corner.truncate()));
    let mut rings: Vec<_> = rings.into_iter().map(|ring| (polygon::signed_area(&flat(&ring)).abs(), ring)).collect();
    rings.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut polygons = Vec::<Vec<Vec<Corner>>>::new();
    for (_, ring) in rings {
        let on_side = ring[0].midpoint(ring[1]).truncate();
        match polygons.iter_mut().find(|rings| polygon::contains(&Vec::from_iter(rings.iter().map(flat)), on_side)) {
            Some(rings) => rings.push(ring),
            None => polygons.push(vec![ring]),
        }
    }
    polygons
}
