//! Tables of roofs, facades and streets: their rows as GeoJSON, their colours, and the files that are made of them.

mod csv;
mod glb;
mod page;
mod wkt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

#[cfg(feature = "files")]
pub(crate) use self::csv::cell as csv_cell;
pub(crate) use self::glb::{Patch, painted_glb};
pub use self::{
    csv::write_csv,
    page::{About, map_page},
};
use crate::{geo::LonLat, sun::HOURS_RAMP};

/// A longitude and a latitude.
pub type Position = [f64; 2];

/// The geometry of a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "type", content = "coordinates")]
#[expect(missing_docs, reason = "they are GeoJSON's")]
pub enum Geometry {
    Point([f64; 2]),
    LineString(Vec<[f64; 2]>),
    MultiLineString(Vec<Vec<[f64; 2]>>),
    Polygon(Vec<Vec<[f64; 2]>>),
    MultiPolygon(Vec<Vec<Vec<[f64; 2]>>>),
}

/// A place to the millimetre, since a sample lies only 2 cm off its wall.
pub(crate) fn position(at: LonLat) -> Position {
    [at.lon - 360.0 * (at.lon / 360.0).round(), at.lat].map(|degrees| (degrees * 1e8).round() / 1e8)
}

impl Geometry {
    pub(crate) fn line(corners: &[LonLat]) -> Self {
        Self::LineString(corners.iter().copied().map(position).collect())
    }

    /// Closes the rings.
    pub(crate) fn polygons(polygons: &[Vec<Vec<LonLat>>]) -> Self {
        let ring = |ring: &Vec<LonLat>| {
            ring.iter().chain(ring.first().filter(|&first| ring.last() != Some(first))).copied().map(position).collect()
        };
        let mut polygons: Vec<_> = polygons.iter().map(|rings| rings.iter().map(ring).collect()).collect();
        if polygons.len() == 1 { Self::Polygon(polygons.remove(0)) } else { Self::MultiPolygon(polygons) }
    }
}

/// A row with its geometry. Serialised, it is a feature of GeoJSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "type")]
pub struct Feature<Row> {
    /// Where it is.
    pub geometry: Geometry,
    /// Its cells.
    pub properties: Row,
}

/// Rows, and how they are coloured. Serialised, it is GeoJSON.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "type")]
#[non_exhaustive]
pub struct FeatureCollection<Row> {
    /// Their colours.
    pub legend: Legend,
    /// The rows.
    pub features: Vec<Feature<Row>>,
}

impl<Row> FeatureCollection<Row> {
    /// `value` gives a row's cell in the column that colours its kind.
    pub(crate) fn new(kind: ResultKind, features: Vec<Feature<Row>>, value: impl Fn(&Row) -> Option<f64>) -> Self {
        Self { legend: Legend::of(kind, features.iter().filter_map(|feature| value(&feature.properties))), features }
    }
}

impl FeatureCollection<Cells> {
    /// The table of some features, if their columns are those of a result.
    pub fn recognised(features: Vec<Feature<Cells>>) -> Option<Self> {
        let kind =
            ResultKind::with_columns(|name| features.iter().take(100).any(|row| row.properties.get(name).is_some()))?;
        Some(Self::new(kind, features, |cells| cells.get(kind.column())?.as_f64()))
    }
}

/// The cells of any row, in the order of their columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cells(pub Vec<(String, Value)>);

impl Cells {
    /// That of a column, whose name may be in any letter case.
    pub fn get(&self, column: &str) -> Option<&Value> {
        self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(column)).map(|(_, cell)| cell)
    }
}

impl Serialize for Cells {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cell)| (name, cell)))
    }
}

impl<'de> Deserialize<'de> for Cells {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> de::Visitor<'de> for Cells {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a feature's properties")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

/// What a table's rows are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the commands that make them")]
pub enum ResultKind {
    Roofs,
    Facades,
    Streets,
}

impl ResultKind {
    /// The columns by which it is known. The first colours it.
    fn columns(self) -> [&'static str; 2] {
        match self {
            Self::Roofs => ["kwh_m2", "tilt_deg"],
            Self::Facades => ["sun_hours", "cell_width_m"],
            Self::Streets => ["shade_share", "length_m"],
        }
    }

    fn column(self) -> &'static str {
        self.columns()[0]
    }

    /// The kind whose columns a table has.
    pub fn with_columns(has: impl Fn(&str) -> bool) -> Option<Self> {
        [Self::Roofs, Self::Facades, Self::Streets].into_iter().find(|kind| kind.columns().into_iter().all(&has))
    }
}

/// How a table is coloured.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Legend {
    /// What its rows are.
    pub kind: ResultKind,
    /// The column that colours them.
    pub column: &'static str,
    /// What that is, in words.
    pub title: &'static str,
    /// The values of the first and of the last colour.
    pub range: [f64; 2],
    /// The same as text.
    pub labels: [String; 2],
    /// Red, green and blue at even steps.
    pub colors: Vec<[u8; 3]>,
}

impl Legend {
    fn of(kind: ResultKind, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = values.fold((f64::MAX, 0.0), |(least, most), value| (value.min(least), value.max(most)));
        let mut colors: Vec<_> = HOURS_RAMP.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let (title, range, unit, scale) = match kind {
            ResultKind::Roofs => {
                // A few dark faces must not make all others look alike.
                let top = (most / 100.0).ceil().max(1.0);
                (
                    "Energy in a year",
                    [(least / 100.0).clamp(0.4 * top, 0.7 * top).floor(), top].map(|it| it * 100.0),
                    " kWh/m²",
                    1.0,
                )
            }
            ResultKind::Facades => ("Direct sun", [0.0, most.ceil().max(1.0)], " h", 1.0),
            ResultKind::Streets => {
                colors.reverse();
                ("Time in shade", [0.0, 1.0], "%", 100.0)
            }
        };
        Self {
            kind,
            column: kind.column(),
            title,
            range,
            labels: range.map(|end| format!("{}{unit}", end * scale)),
            colors,
        }
    }

    /// The colour of a value.
    pub fn color(&self, value: f64) -> [u8; 3] {
        let at = ((value - self.range[0]) / (self.range[1] - self.range[0])).clamp(0.0, 1.0)
            * (self.colors.len() - 1) as f64;
        let stop = (at as usize).min(self.colors.len() - 2);
        let [from, to] = [stop, stop + 1].map(|stop| glam::U8Vec3::from(self.colors[stop]).as_dvec3());
        from.lerp(to, at - stop as f64).round().as_u8vec3().into()
    }
}
