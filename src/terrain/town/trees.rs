//! Trees from a raster of their heights, or from GeoJSON.

use std::sync::Arc;

use glam::DVec2;

use super::{Foliage, Things, Town, canopy};
use crate::{
    geo::{Bounds, DataGrid, TileId},
    terrain::{
        Coverage, Surface, Task, Terrain, TerrainError, Thing, Tile,
        buildings::{
            self,
            features::{self, BadParts, Feature},
            tags,
        },
    },
};

/// A tree that states no height has so many metres, and one that states no width this share of its height.
const USUAL_HEIGHT: f32 = 10.0;
const USUAL_WIDTH: f32 = 0.6;

/// No tree is taller or wider, in metres.
pub(super) const LARGEST: f32 = 150.0;

/// Common genera that keep their leaves, and conifers that shed their needles.
const EVERGREEN_GENERA: [&str; 14] = [
    "abies",
    "araucaria",
    "cedrus",
    "chamaecyparis",
    "cupressus",
    "eucalyptus",
    "ilex",
    "juniperus",
    "picea",
    "pinus",
    "pseudotsuga",
    "taxus",
    "thuja",
    "tsuga",
];
const SHEDDING_CONIFERS: [&str; 4] = ["larix", "metasequoia", "pseudolarix", "taxodium"];

/// Trees, to be stood on a terrain by [`Terrain::with_trees`].
#[derive(Default)]
pub struct Trees {
    listed: Vec<Thing>,
    heights: Option<Terrain>,
    keep_off_roofs: bool,
    warnings: Vec<String>,
}

impl Trees {
    /// The trees of a canopy height model: metres above the ground. Whatever is lower than 2 m is left out.
    pub fn of_canopy(heights: Terrain) -> Self {
        Self { heights: Some(heights), ..Self::default() }
    }

    /// The same canopy without any crown over a building, for heights that may have taken roofs for trees.
    pub fn off_roofs(self) -> Self {
        Self { keep_off_roofs: true, ..self }
    }

    /// Reads GeoJSON in WGS84. A point is a tree, with `height` and `diameter` (or `diameter_crown`, `crown_diameter`,
    /// `radius` or `crown_radius`); a polygon is a wood or a hedge, with `height`. `leaf_cycle`, `leaf_type`, `genus` or
    /// `species` tell an evergreen.
    pub fn from_geojson(name: &str, bytes: &[u8]) -> Result<Self, TerrainError> {
        let refused = |reason: String| TerrainError::Trees { name: name.into(), reason };
        let has_trunks = diameters_are_trunks(bytes).map_err(refused)?;
        let (mut listed, mut counts, mut bad) = (Vec::new(), [0; 4], BadParts::default());
        let read = features::each(bytes, &mut |feature| {
            let size = Size::of(&feature, has_trunks);
            let (points, polygons) = feature.sound_parts(&mut bad);
            let (has_points, has_only_bad_rings) = (!points.is_empty(), feature.has_polygons() && polygons.is_empty());
            let trees = size.trees_at(points, polygons, &feature);
            let lacks_width = size.width.is_none() && !trees.is_empty() && has_points;
            let is_unusable = trees.is_empty() && !has_only_bad_rings;
            let has_diameter = !feature.tag("diameter").is_empty();
            let lacks_height = size.height.is_none() && !trees.is_empty();
            let doubts = [is_unusable, lacks_height, lacks_width && has_diameter, lacks_width && !has_diameter];
            counts.iter_mut().zip(doubts).for_each(|(count, doubt)| *count += usize::from(doubt));
            listed.extend(trees);
            Ok(())
        });
        read.map_err(refused)?;
        if let Some(refusal) = bad.beyond_degrees.clone().filter(|_| listed.is_empty()) {
            return Err(refused(refusal));
        } else if listed.is_empty() && (counts[0] + bad.rings > 0 || bytes.trim_ascii().is_empty()) {
            return Err(refused("it has no trees: give points or polygons, with heights up to 150 m".into()));
        }
        let doubts = [
            "are no points or polygons with a size of up to 150 m, and are left out",
            "state no readable height, and are taken to be 10 m high",
            "have a diameter that is read as the trunk's, and are taken to be 0.6 times as wide as they are high; if it \
             is the crown's, call it crown_diameter",
            "state no crown diameter, and are taken to be 0.6 times as wide as they are high",
        ];
        let doubts = counts.into_iter().zip(doubts).filter(|(count, _)| *count > 0);
        let warnings =
            doubts.map(|(count, what)| format!("{count} of the features {what}")).chain(bad.warning()).collect();
        Ok(Self { listed, warnings, ..Self::default() })
    }

    /// The number of trees that were read from GeoJSON.
    pub fn count(&self) -> usize {
        self.listed.len()
    }

    /// The ground that they stand on.
    pub fn bounds(&self) -> Option<Bounds> {
        self.heights.as_ref().map_or_else(|| buildings::bounds_of(&self.listed), |heights| heights.coverage().bounds)
    }

    /// What was left out or assumed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// The metres that a feature states for its trees.
pub(super) struct Size {
    height: Option<f32>,
    width: Option<f32>,
}

impl Size {
    /// `has_trunks` says that `diameter` is the trunk's throughout the file, as it always is in OpenStreetMap.
    pub fn of(feature: &Feature, has_trunks: bool) -> Self {
        let length = |keys: &[&str]| tags::height_under(feature.tags, keys).filter(|&metres| metres > 0.0);
        let is_of_trunk = has_trunks || feature.tag("natural") == "tree";
        let width = length(&["crown_diameter", "diameter_crown", "crown_width", "crown_spread"])
            .or(length(&["crown_radius"]).map(|radius| 2.0 * radius))
            .or(length(&["diameter"]).filter(|_| !is_of_trunk))
            .or(length(&["radius"]).map(|radius| 2.0 * radius));
        Self { height: length(&["height", "tree_height", "est_height", "height_m", "height_ft"]), width }
    }

    /// The feature's trees.
    pub fn trees_of(&self, feature: &Feature) -> Result<Vec<Thing>, String> {
        Ok(self.trees_at(feature.points()?, feature.polygons()?, feature))
    }

    /// Those at some of its points and polygons.
    fn trees_at(&self, points: Vec<DVec2>, polygons: Vec<Vec<Vec<DVec2>>>, feature: &Feature) -> Vec<Thing> {
        let height = self.height.unwrap_or(USUAL_HEIGHT);
        let width = self.width.unwrap_or(height * USUAL_WIDTH);
        let woods = polygons.into_iter().map(|rings| Thing::new(rings, height));
        let trees = points.into_iter().map(|at| Thing::tree(at, width.into(), height)).chain(woods).flatten();
        let trees = trees.filter(|_| height.max(width) <= LARGEST);
        trees.map(|tree| tree.evergreen(is_evergreen(feature)).named(feature.tag("name"))).collect()
    }
}

/// Whether a file's `diameter` is that of trunks, in centimetres, inches or metres, as in most inventories: a tenth
/// of its values or more would then make crowns that no tree of that height has.
fn diameters_are_trunks(bytes: &[u8]) -> Result<bool, String> {
    let (mut stated, mut absurd) = (0, 0);
    features::each(bytes, &mut |feature| {
        // Trees that were drawn in the app have a `kind`, and their crowns' diameters.
        let diameter = tags::height_under(feature.tags, &["diameter"]).filter(|_| feature.tag("kind") != "tree");
        if let Some(diameter) = diameter.filter(|&diameter| diameter > 0.0) {
            let height = Size::of(&feature, true).height.unwrap_or(USUAL_HEIGHT);
            stated += 1;
            absurd += usize::from(!(0.1 * height..=(2.0 * height).min(40.0)).contains(&diameter));
        }
        Ok(())
    })?;
    Ok(absurd > 0 && 10 * absurd >= stated)
}

/// By OpenStreetMap's tags, or by the genus.
fn is_evergreen(feature: &Feature) -> bool {
    let tag = |key: &str| feature.tag(key).to_ascii_lowercase();
    let names = ["genus", "species", "taxon"].map(tag);
    let is_among =
        |genera: &[&str]| names.iter().any(|name| name.split(' ').next().is_some_and(|genus| genera.contains(&genus)));
    match tag("leaf_cycle").as_str() {
        "evergreen" | "semi_evergreen" => true,
        "deciduous" | "semi_deciduous" | "mixed" => false,
        _ => is_among(&EVERGREEN_GENERA) || (tag("leaf_type") == "needleleaved" && !is_among(&SHEDDING_CONIFERS)),
    }
}

impl Terrain {
    /// This terrain with trees on its bare ground. The transmission and the season of `foliage` then hold for all its
    /// trees.
    pub fn with_trees(&self, trees: Trees, foliage: Foliage) -> Result<Terrain, TerrainError> {
        foliage.check().map_err(|reason| TerrainError::Trees { name: "this layer".into(), reason })?;
        let (mut town, mut coverage) = (Town { foliage, ..self.town_so_far() }, self.coverage().clone());
        if let Some(heights) = &trees.heights {
            let roofs = Some(self).filter(|_| trees.keep_off_roofs);
            let grow = |lower| canopy::of_heights(self.bare(), heights, foliage.trunk as f32, roofs, lower);
            let woods = grow(town.woods.clone());
            let has_listed = town.canopy.is_some() && town.things.is_some();
            town.canopy = Some(if has_listed { grow(town.canopy) } else { woods.clone() });
            (town.woods, coverage) = (Some(woods), coverage.with(heights.coverage()));
        }
        if !trees.listed.is_empty() {
            let listed = trees.listed.into_iter().map(|tree| Arc::new(tree.leafy(foliage.trunk as f32)));
            let listed: Arc<dyn Things> = Arc::new(listed.collect::<Vec<_>>());
            town.canopy = Some(canopy::of_things(self.bare(), listed.clone(), town.canopy));
            (town, coverage) = (town.and(listed), coverage.with(&buildings::of_outlines()));
        }
        Ok(Terrain::new(Wooded { base: self.clone(), canopy: town.canopy.clone(), coverage }).with_town(Some(town)))
    }
}

/// The same heights, with the detail and the credit of the trees.
struct Wooded {
    base: Terrain,
    canopy: Option<Terrain>,
    coverage: Coverage,
}

impl Surface for Wooded {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        Some(self.base.bare())
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.canopy.iter().chain([&self.base]).flat_map(Terrain::undelivered).collect()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { self.base.tile(id).await.map(Some) })
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { self.base.tile_on(Some(grid), id).await.map(Some) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(tags: &[&str]) -> Trees {
        let tree =
            |tags: &&str| format!(r#"{{"properties":{{{tags}}},"geometry":{{"type":"Point","coordinates":[0,0]}}}}"#);
        Trees::from_geojson("t", tags.iter().map(tree).collect::<String>().as_bytes()).unwrap()
    }

    fn widths(trees: &Trees) -> Vec<f64> {
        trees.listed.iter().map(|tree| ((tree.max.x - tree.min.x) * 40_075_016.0).round()).collect()
    }

    #[test]
    fn a_diameter_is_the_trunks_in_openstreetmap_and_wherever_it_would_make_absurd_crowns() {
        assert_eq!(widths(&read(&[r#""height":10,"diameter":9"#])), [9.0]);
        for tags in [
            &[r#""height":10,"diameter":9,"natural":"tree""#][..],
            &[r#""height":10,"diameter":9"#, r#""height":10,"diameter":80"#],
            &[r#""height":10,"diameter":0.4"#],
        ] {
            let trees = read(tags);
            assert!(widths(&trees).iter().all(|&width| width == 6.0) && trees.warnings[0].contains("trunk's"));
        }
    }

    #[test]
    fn evergreens_are_told_by_their_tags_or_their_genus() {
        let trees = read(&[
            r#""leaf_cycle":"Evergreen""#,
            r#""leaf_type":"needleleaved""#,
            r#""species":"Picea abies""#,
            r#""leaf_type":"needleleaved","genus":"Larix""#,
            r#""leaf_type":"needleleaved","leaf_cycle":"deciduous""#,
            "",
        ]);
        let kinds: Vec<_> = trees.listed.iter().map(Thing::is_evergreen).collect();
        assert_eq!(kinds, [true, true, true, false, false, false]);
    }

    #[test]
    fn a_tree_states_its_size_in_the_usual_ways_or_gets_a_warning() {
        let trees =
            read(&[r#""height":"12 m","diameter_crown":8"#, r#""HEIGHT":12,"radius":"4,0""#, "", r#""height":900"#]);
        assert_eq!(trees.listed.iter().map(|tree| tree.height).collect::<Vec<_>>(), [12.0, 12.0, 10.0]);
        assert_eq!(widths(&trees), [8.0, 8.0, 6.0]);
        assert_eq!(trees.warnings().len(), 3);
        assert!(Trees::from_geojson("t", br#"{"type":"LineString","coordinates":[[0,0],[1,1]]}"#).is_err());
    }
}
