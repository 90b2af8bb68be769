//! Geometries as well-known text, which is how a CSV holds them.

use super::{Geometry, Position};

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    format!("({})", items.iter().map(text).collect::<Vec<_>>().join(","))
}

impl Geometry {
    /// Such as `POINT (11.4 47.3)`.
    pub fn to_wkt(&self) -> String {
        let line = |corners: &Vec<Position>| list(corners, |[lon, lat]| format!("{lon} {lat}"));
        let lines = |lines: &Vec<Vec<Position>>| list(lines, line);
        match self {
            Self::Point(at) => format!("POINT {}", line(&vec![*at])),
            Self::LineString(corners) => format!("LINESTRING {}", line(corners)),
            Self::MultiLineString(parts) => format!("MULTILINESTRING {}", lines(parts)),
            Self::Polygon(rings) => format!("POLYGON {}", lines(rings)),
            Self::MultiPolygon(polygons) => format!("MULTIPOLYGON {}", list(polygons, lines)),
        }
    }

    /// The other way round.
    pub fn from_wkt(text: &str) -> Option<Self> {
        let (kind, nested) = text.split_at(text.find('(')?);
        // Each pair of numbers becomes a list, and so the whole becomes JSON.
        let json = nested.split_inclusive(['(', ',', ')']).map(|part| {
            match part.split_at(part.trim_end_matches(['(', ',', ')']).len()) {
                (pair, mark) if pair.trim().is_empty() => mark.into(),
                (pair, mark) => format!("[{}]{mark}", pair.split_whitespace().take(2).collect::<Vec<_>>().join(",")),
            }
        });
        let json = json.collect::<String>().replace('(', "[").replace(')', "]");
        match &*kind.trim().to_uppercase() {
            "POINT" => serde_json::from_str(&json).map(|[at]: [Position; 1]| Self::Point(at)).ok(),
            "LINESTRING" => serde_json::from_str(&json).map(Self::LineString).ok(),
            "MULTILINESTRING" => serde_json::from_str(&json).map(Self::MultiLineString).ok(),
            "POLYGON" => serde_json::from_str(&json).map(Self::Polygon).ok(),
            "MULTIPOLYGON" => serde_json::from_str(&json).map(Self::MultiPolygon).ok(),
            _ => None,
        }
    }
}

#[test]
fn a_geometry_comes_back_from_its_text() {
    let ring = vec![[-2.5, 43.0], [-2.4, 43.0], [-2.4, 43.1], [-2.5, 43.0]];
    for geometry in [
        Geometry::Point([1.0, 2.5]),
        Geometry::LineString(ring.clone()),
        Geometry::MultiPolygon(vec![vec![ring; 2]; 2]),
    ] {
        assert_eq!(Geometry::from_wkt(&geometry.to_wkt()), Some(geometry));
    }
    assert_eq!(["", "POINT", "POINT (1)", "POLYGON ((1 2, é"].map(Geometry::from_wkt), [None, None, None, None]);
}
