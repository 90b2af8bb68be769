use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Encoding;
use crate::geo::{Area, Bounds, DataGrid, LonLat, MAX_LATITUDE};

/// Names every provider in the link's text. Its title has the statements that their licences ask for, as
/// `docs/attribution.md` of tilezen/joerd lists them.
const AWS_CREDIT: &str = "<a href=\"https://github.com/tilezen/joerd/blob/master/docs/attribution.md\" title=\"\
    ArcticDEM terrain data DEM(s) were created from DigitalGlobe, Inc., imagery and funded under National Science \
    Foundation awards 1043681, 1559691, and 1542736; \
    Australia terrain data © Commonwealth of Australia (Geoscience Australia) 2017; \
    Austria terrain data © offene Daten Österreichs – Digitales Geländemodell (DGM) Österreich; \
    Canada terrain data contains information licensed under the Open Government Licence – Canada; \
    Europe terrain data produced using Copernicus data and information funded by the European Union - EU-DEM layers; \
    Global ETOPO1 terrain data U.S. National Oceanic and Atmospheric Administration; \
    Mexico terrain data source: INEGI, Continental relief, 2016; \
    New Zealand terrain data Copyright 2011 Crown copyright (c) Land Information New Zealand and the New Zealand \
    Government (All rights reserved); \
    Norway terrain data © Kartverket; \
    United Kingdom terrain data © Environment Agency copyright and/or database right 2015. All rights reserved; \
    United States 3DEP (formerly NED) and global GMTED2010 and SRTM terrain data courtesy of the U.S. Geological Survey\
    \">Tilezen Terrain Tiles: Mapzen, USGS, NOAA, Copernicus, ArcticDEM, INEGI, Canada, © Geoscience Australia, \
    © offene Daten Österreichs, © LINZ, © Kartverket, © Environment Agency</a>";

/// Mapterhorn adds no licence of its own, and meets its sources' by a list. A picture has no links, so the text has that
/// list's address. The title has the statement that Copernicus, its source for the whole world, asks for word for word.
const MAPTERHORN_CREDIT: &str = "<a href=\"https://mapterhorn.com/attribution\" title=\"\
    Produced using Copernicus WorldDEM-30 © DLR e.V. 2010-2014 and © Airbus Defence and Space GmbH 2014-2018 provided \
    under COPERNICUS by the European Union and ESA; all rights reserved\
    \">© Mapterhorn, © DLR, © Airbus (Copernicus) and the sources at mapterhorn.com/attribution</a>";

/// What a surface covers. Zooms are terrain zooms: those of 256 px tiles.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "web-crates", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Coverage {
    /// A name to show.
    pub name: String,
    /// The credit that pictures made from it must carry. It may hold HTML links.
    pub attribution: String,
    /// Beyond these, ground is unknown and casts no shadow. `None` is the whole world.
    pub bounds: Option<Bounds>,
    /// Longitude, latitude and map zoom of a good first view.
    pub center: Option<[f64; 3]>,
    /// The coarsest zoom that the surface makes itself.
    pub min_zoom: u8,
    /// The finest zoom that adds detail.
    pub max_zoom: u8,
    /// If it is made here from rasters, the zoom whose texels are just smaller than their finest cells.
    pub data_zoom: Option<u8>,
    /// Whether the heights are those of roofs and treetops rather than of bare ground.
    pub is_surface: bool,
    /// Whether it is made here from lidar or buildings, whose walls repay shading at a finer zoom than the pixels'.
    pub has_walls: bool,
    /// Whether tiles may have a [cover](super::Tile::cover).
    pub covered: bool,
    /// The metres across a cell of the data, if that is known. Tiles are often finer than what they were made from.
    pub cell_size: Option<f64>,
    /// Whether it is a point cloud's, which tells ground, solids, crowns and bridges apart.
    pub(crate) is_cloud: bool,
    /// Of an overlay, the coverages that it is made of, the topmost first.
    pub(crate) parts: Vec<Coverage>,
    /// The grids of its rasters that are fine enough to show walls.
    pub(crate) grids: Vec<DataGrid>,
}

impl Coverage {
    /// Rasters with detail at this zoom have pixels of a few metres at most, and so may show walls.
    #[cfg(feature = "files")]
    pub(crate) const ZOOM_OF_WALLS: u8 = 17;

    /// That of the source which has the ground at a place.
    pub(crate) fn part_at(&self, place: LonLat) -> &Self {
        let has_it = |part: &&Self| {
            part.bounds.map(Bounds::area).is_none_or(|area| {
                (area.nearest_copy(place.to_mercator()).0 - area.centre.0).abs().cmple(area.half_size).all()
            })
        };
        self.parts.iter().find(has_it).map_or(self, |part| part.part_at(place))
    }

    /// The finest grid that has cells in an area. Of two that are as fine, it is the one with more of the area.
    pub(crate) fn grid_in(&self, area: Area) -> Option<&DataGrid> {
        let shared = |grid: &DataGrid| {
            // The area of a place is a point, which counts as some millimetres.
            let (own, other) = (grid.area(), area.half_size.max(glam::DVec2::splat(1e-10)));
            let apart = (own.nearest_copy(area.centre).0 - own.centre.0).abs();
            (own.half_size + other - apart).min(2.0 * own.half_size.min(other)).max(glam::DVec2::ZERO).element_product()
        };
        let within = self.grids.iter().rev().filter(|grid| shared(grid) > 0.0);
        within.max_by(|a, b| a.zoom.cmp(&b.zoom).then(shared(a).total_cmp(&shared(b))))
    }

    /// The coverage of this terrain with `other` laid on it.
    pub(super) fn with(&self, other: &Self) -> Self {
        let attribution = match &other.attribution {
            theirs if self.attribution.contains(theirs) => self.attribution.clone(),
            theirs if self.attribution.is_empty() => theirs.clone(),
            theirs => format!("{}, {theirs}", self.attribution),
        };
        let (max_zoom, covered) = (self.max_zoom.max(other.max_zoom), self.covered || other.covered);
        let has_walls = self.has_walls || other.has_walls;
        Self {
            attribution,
            min_zoom: 0,
            max_zoom,
            data_zoom: self.data_zoom.max(other.data_zoom),
            has_walls,
            covered,
            grids: [&self.grids[..], &other.grids].concat(),
            ..self.clone()
        }
    }
}

/// The description of a tile set: TileJSON, with MapLibre's `encoding` and `tileSize`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct TileJson {
    /// A name to show.
    pub name: String,
    /// URL templates with `{z}`, `{x}` and `{y}`. The first is used.
    pub tiles: Vec<String>,
    /// `tms` if rows count from the south.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    /// If absent, it is read off each tile's colours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    /// 256, 512 or 514. If absent, one tile is fetched to see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile_size: Option<u32>,
    /// The coarsest zoom, in the set's own numbering.
    pub minzoom: u8,
    /// The finest zoom, in the set's own numbering: 15 if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maxzoom: Option<u8>,
    /// West, south, east, north.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[f64; 4]>,
    /// Longitude, latitude and map zoom of a good first view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub center: Option<[f64; 3]>,
    /// The credit.
    pub attribution: String,
    /// Keeps every height below 0 m. Otherwise those outside the known depressions are sea floor, and the water's
    /// surface stands in.
    pub below_sea_level: bool,
    /// Whether the heights are those of roofs and treetops rather than of bare ground.
    pub surface: bool,
    /// As [`Coverage::cell_size`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_size: Option<f64>,
}

impl TileJson {
    /// The finest zoom at which any terrain is made: a texel is then 4 cm at most.
    pub const MAX_ZOOM: u8 = crate::geo::MAX_ZOOM;

    /// Reads a TileJSON document. The error says what is wrong with it.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let members: BTreeMap<String, &RawValue> =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map_err(|error| {
                format!("it is not TileJSON ({error}); a URL template needs {{z}}, {{x}} and {{y}}")
            })?;
        // Tile servers write null for what they lack, and pass on numbers as the text that MBTiles keeps them in.
        let tidy = |(name, value): (&String, &&RawValue)| match (name.as_str(), value.get()) {
            (_, "null") => None,
            ("minzoom" | "maxzoom" | "tileSize", number) => {
                Some(format!("{name:?}:{}", number.trim_matches('"').trim_end_matches(".0")))
            }
            // A centre without a zoom names no view.
            ("center", list) if list.matches(',').count() != 2 => None,
            ("bounds" | "center", list) => Some(format!("{name:?}:[{}]", list.replace(['"', '[', ']'], ""))),
            ("encoding" | "scheme", word) => Some(format!("{name:?}:{}", word.to_ascii_lowercase().replace(' ', ""))),
            (_, value) => name.bytes().all(|letter| letter.is_ascii_alphabetic()).then(|| format!("{name:?}:{value}")),
        };
        let tidied = format!("{{{}}}", members.iter().filter_map(tidy).collect::<Vec<_>>().join(","));
        serde_json::from_slice(tidied.as_bytes()).map_err(|error| {
            let error = error.to_string();
            format!("its TileJSON has a wrong value ({})", error.split(" at line").next().unwrap_or_default())
        })
    }

    /// The description of a terrain as a folder of 256 px Terrarium tiles.
    pub fn of(coverage: &Coverage) -> Self {
        Self {
            name: coverage.name.clone(),
            tiles: vec!["{z}/{x}/{y}.png".into()],
            encoding: Some(Encoding::Terrarium),
            tile_size: Some(256),
            maxzoom: Some(coverage.max_zoom),
            bounds: coverage.bounds.map(Bounds::to_array),
            center: coverage.center,
            attribution: coverage.attribution.clone(),
            below_sea_level: true,
            surface: coverage.is_surface,
            cell_size: coverage.cell_size,
            ..Self::default()
        }
    }

    /// The public tile sets that go by a name.
    pub fn preset(name: &str) -> Option<Self> {
        let (name, template, tile_size, maxzoom, attribution) = match name {
            "aws" => (
                "AWS Terrain Tiles",
                "https://s3.amazonaws.com/elevation-tiles-prod/terrarium/{z}/{x}/{y}.png",
                256,
                15,
                AWS_CREDIT,
            ),
            "mapterhorn" => ("Mapterhorn", "https://tiles.mapterhorn.com/{z}/{x}/{y}.webp", 512, 17, MAPTERHORN_CREDIT),
            _ => return None,
        };
        Some(Self {
            // Mapterhorn has no sea floor.
            below_sea_level: name == "Mapterhorn",
            name: name.into(),
            tiles: vec![template.into()],
            encoding: Some(Encoding::Terrarium),
            tile_size: Some(tile_size),
            maxzoom: Some(maxzoom),
            attribution: attribution.into(),
            // Both fill the world from satellite data, and have finer surveys in places.
            cell_size: Some(30.0),
            ..Self::default()
        })
    }

    /// The first template, with `{-y}` for `{y}` if rows count from the south.
    pub(crate) fn template(&self) -> Result<String, String> {
        let template = self.tiles.first().ok_or("it lists no `tiles`")?;
        let has = |part| template.contains(part);
        if !(has("{z}") && has("{x}") && (has("{y}") || has("{-y}"))) {
            return Err(format!("the template {template} needs {{z}}, {{x}} and {{y}}"));
        }
        Ok(if self.scheme.as_deref() == Some("tms") { template.replace("{y}", "{-y}") } else { template.clone() })
    }

    /// By how much a terrain zoom exceeds the set's own: a 512 px tile holds four of 256 px.
    pub(super) fn zoom_offset(&self) -> u8 {
        self.tile_size.is_some_and(|size| size >= 512).into()
    }

    pub(crate) fn coverage(&self) -> Result<Coverage, String> {
        let maxzoom = self.maxzoom.unwrap_or(15).min(Self::MAX_ZOOM - self.zoom_offset());
        if self.minzoom > maxzoom {
            return Err(format!("its minzoom {} is above its maxzoom {maxzoom}", self.minzoom));
        }
        let on_map = |lat: f64| lat.clamp(-MAX_LATITUDE, MAX_LATITUDE);
        let bounds =
            self.bounds.map(|[west, south, east, north]| Bounds::new(west, on_map(south), east, on_map(north)));
        Ok(Coverage {
            name: self.name.clone(),
            attribution: self.attribution.clone(),
            bounds: bounds.transpose().map_err(|error| error.to_string())?,
            center: self.center,
            min_zoom: self.minzoom + self.zoom_offset(),
            max_zoom: maxzoom + self.zoom_offset(),
            is_surface: self.surface,
            cell_size: self.cell_size.filter(|&metres| metres > 0.0),
            ..Coverage::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tilejson_reads_the_same_with_nulls_and_with_numbers_as_text() {
        let clean = br#"{"maxzoom":12,"tileSize":256,"encoding":"terrarium","bounds":[1,2,3,4]}"#;
        let loose = br#"{"maxzoom":"12","tileSize":256.0,"encoding":"Terrarium","bounds":"1,2,3,4","name":null}"#;
        assert_eq!(TileJson::parse(loose).unwrap(), TileJson::parse(clean).unwrap());
        assert!(TileJson::parse(br#"{"encoding":"lerc"}"#).unwrap_err().contains("`lerc`"));
        assert_eq!(TileJson::parse("\u{feff}{\"center\":[11,47]}".as_bytes()), Ok(TileJson::default()));
    }
}
