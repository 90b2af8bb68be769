//! What a scene is made of, as plain data. Flags, keywords, the app's state and scene files only fill this in.

use serde::{Deserialize, Serialize};

use crate::{
    geo::{HeightUnit, LonLat},
    terrain::{Foliage, Under, name_of},
};

/// An elevation with the layers on it. Their order matters only among layers of one kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SceneSpec {
    /// The ground wherever no overlay has any.
    pub elevation: Heights,
    /// All that lies or stands on it.
    pub layers: Vec<Layer>,
    /// Where one stands beneath a layer of [`Layer::Heights`].
    pub under: Under,
    /// What the crowns of all trees are like.
    pub foliage: FoliageSpec,
    /// Keeps tiles' heights below 0 m as land.
    pub below_sea_level: bool,
    /// Answers are for the scene without its proposal.
    pub before: bool,
}

/// One layer of a scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Layer {
    /// Elevation that replaces what is beneath it. The finest lies on top, and of equals the last.
    Overlay(Heights),
    /// Solid heights above the ground.
    Heights(Heights),
    /// Buildings from vector tiles.
    BuildingTiles(VectorTiles),
    /// Buildings from a file of features.
    Buildings(Outlines),
    /// The heights of crowns above the ground.
    Canopy(Heights),
    /// Trees from a file of features.
    Trees(TreeFile),
    /// CityJSON, IFC, glTF or OBJ.
    Model(ModelSpec),
    /// GeoJSON of drawn things: corrections of what stands, a [proposal](crate::terrain::Proposal), and the subjects
    /// of a study.
    Drawn(Plain),
    /// A year of real weather. The last such layer counts.
    Weather(Plain),
}

/// Where a layer's data is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Source {
    /// What the [`Opener`](super::Opener) finds it by: a preset, a path, a URL, or a key of the opener's own.
    pub address: String,
    /// What answers call it. Since they are passed on, it has no folder and no part of a URL but the host.
    pub name: String,
}

/// A raster or tiles of heights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Heights {
    /// The raster or the point cloud, a folder of them, or the tiles.
    pub source: Source,
    /// For rasters that name no CRS, or all the same wrong one.
    #[serde(default)]
    pub crs: Option<String>,
    /// The unit of the rasters' heights, in the same way.
    #[serde(default)]
    pub z_unit: Option<HeightUnit>,
    /// Whether these are the heights of roofs and treetops rather than of bare ground.
    #[serde(default)]
    pub surface: bool,
    /// Of a canopy: no crown stands over a building. That always holds for the worldwide one.
    #[serde(default)]
    pub off_roofs: bool,
}

/// A file of buildings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Outlines {
    /// GeoJSON, a GeoPackage, a Shapefile, FlatGeobuf or GeoParquet, in any CRS.
    pub source: Source,
    /// The name of its layer. If absent, it is the only one that fits.
    #[serde(default)]
    pub layer: Option<String>,
    /// Replaces its own CRS.
    #[serde(default)]
    pub crs: Option<String>,
    /// Metres, for a building that states no height. Without it, each is guessed from its neighbours.
    #[serde(default)]
    pub default_height: Option<f64>,
    /// The property that holds the heights, if it is none of the usual ones. `NAME:ft` is in feet.
    #[serde(default)]
    pub height_field: Option<String>,
}

/// A file of trees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TreeFile {
    /// As [`Outlines::source`].
    pub source: Source,
    /// The name of its layer. If absent, it is the only one that fits.
    #[serde(default)]
    pub layer: Option<String>,
    /// Replaces its own CRS.
    #[serde(default)]
    pub crs: Option<String>,
}

/// Vector tiles with a layer called `building` or `buildings`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct VectorTiles {
    /// A URL template, TileJSON, PMTiles or a folder.
    pub source: Source,
    /// As [`Outlines::default_height`].
    #[serde(default)]
    pub default_height: Option<f64>,
    /// The finest zoom of a template: 14 if absent.
    #[serde(default)]
    pub max_zoom: Option<u8>,
    /// The terrain zoom from which pictures and maps show them: 14 if absent. Places always meet them.
    #[serde(default)]
    pub from_zoom: Option<u8>,
    /// HTML that says whom they are from, for tiles that do not say so themselves.
    #[serde(default)]
    pub attribution: Option<String>,
}

/// A layer that has nothing but its file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub struct Plain {
    /// The file.
    pub source: Source,
}

/// A 3D model and its place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModelSpec {
    /// The model, and the buffers that it names.
    pub source: Source,
    /// Whether it is part of the proposal rather than of what stands.
    #[serde(default)]
    pub proposed: bool,
    /// Replaces the CRS of CityJSON or IFC.
    #[serde(default)]
    pub crs: Option<String>,
    /// Where the middle of a glTF or OBJ model stands. It replaces the place of IFC.
    #[serde(default)]
    pub at: Option<LonLat>,
    /// Degrees clockwise, seen from above. Unturned, its x runs east, and IFC lies as it says.
    #[serde(default)]
    pub turn: f64,
    /// Metres from the ground to its lowest point, or to the ground floor of IFC.
    #[serde(default)]
    pub raise: f64,
    /// Metres in one of its units. If absent, its file or its size decides.
    #[serde(default)]
    pub scale: Option<f64>,
    /// If absent, its file or its maker decides.
    #[serde(default)]
    pub up: Option<UpAxis>,
    /// Whether the windows of IFC are subjects of a study. If absent, they are.
    #[serde(default)]
    pub windows: Option<bool>,
}

/// The axis of a model that points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum UpAxis {
    /// As in glTF.
    Y,
    /// As in most CAD programs.
    Z,
}

/// A [`Foliage`] in which what is absent has its usual value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct FoliageSpec {
    /// The share of a tree's height at which its crown begins.
    pub trunk: Option<f64>,
    /// The share of light that passes a crown in leaf, and a bare one.
    pub transmission: Option<[f64; 2]>,
    /// The first and the last day in leaf, as `MM-DD`.
    pub leaves: Option<[String; 2]>,
}

/// What a study is to be like. What is absent has its usual value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct StudySettings {
    /// The page's heading.
    pub title: String,
    /// The proposal in its author's words.
    pub description: String,
    /// Who hands it in.
    pub author: String,
    /// Such as `2026-03-21`.
    pub dates: Vec<String>,
    /// Such as `09:00`.
    pub times: Vec<String>,
    /// That of the figures, unless the first of `dates` gives it. A saved scene has that of the time which it shows.
    pub year: Option<i16>,
}

impl FoliageSpec {
    /// These settings, and those of `other` where these are absent.
    pub fn or(self, other: Self) -> Self {
        Self {
            trunk: self.trunk.or(other.trunk),
            transmission: self.transmission.or(other.transmission),
            leaves: self.leaves.or(other.leaves),
        }
    }

    /// The whole foliage, or what is out of range.
    pub fn completed(&self) -> Result<Foliage, String> {
        let usual = Foliage::default();
        let foliage = Foliage {
            trunk: self.trunk.unwrap_or(usual.trunk),
            transmission: self.transmission.unwrap_or(usual.transmission),
            leaves: self.leaves.as_ref().map(|days| Foliage::parse_leaves(&days.join(","))).transpose()?,
        };
        foliage.check().map(|()| foliage)
    }
}

impl Source {
    /// A preset, a path or a URL.
    pub fn at(address: impl Into<String>) -> Self {
        let address = address.into();
        let whole = name_of(&address);
        let path = whole.split("{z}").next().unwrap_or_default();
        let name = std::path::Path::new(path).file_name().map_or(path.into(), |name| name.display().to_string());
        Self { address, name }
    }
}

impl Heights {
    /// The address of Meta and WRI's worldwide canopy heights.
    pub const WORLD_CANOPY: &str = "canopy";

    pub(super) fn keeps_off_roofs(&self) -> bool {
        self.off_roofs || self.source.address == Self::WORLD_CANOPY
    }
}

impl From<Source> for Heights {
    fn from(source: Source) -> Self {
        Self { source, ..Self::default() }
    }
}

impl Layer {
    /// Where its data is.
    pub fn source(&self) -> &Source {
        match self {
            Self::Overlay(Heights { source, .. })
            | Self::Heights(Heights { source, .. })
            | Self::Canopy(Heights { source, .. })
            | Self::BuildingTiles(VectorTiles { source, .. })
            | Self::Buildings(Outlines { source, .. })
            | Self::Model(ModelSpec { source, .. })
            | Self::Trees(TreeFile { source, .. })
            | Self::Drawn(Plain { source })
            | Self::Weather(Plain { source }) => source,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_s_name_has_no_folder_and_no_key() {
        let names =
            ["/home/jo/lidar.tif", "tiles/{z}/{x}/{y}.pbf", "https://jo:pw@example.org/KEY/t.json?key=1", "aws"];
        assert_eq!(names.map(|address| Source::at(address).name), ["lidar.tif", "tiles", "example.org", "aws"]);
    }
}
