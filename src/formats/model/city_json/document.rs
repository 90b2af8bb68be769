//! The members of CityJSON that give shapes, and the faces of its geometries.

use std::collections::BTreeMap;

use glam::{DMat4, DVec3};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{FormatError, invalid};

/// A whole file, the first line of a sequence, or one of its features.
#[derive(Deserialize)]
pub struct Document<'a> {
    #[serde(borrow, default, rename = "CityObjects")]
    pub objects: BTreeMap<String, Object<'a>>,
    #[serde(default)]
    pub vertices: Vec<[f64; 3]>,
    pub transform: Option<Transform>,
    #[serde(borrow, rename = "geometry-templates")]
    pub templates: Option<Templates<'a>>,
    #[serde(default)]
    pub metadata: Value,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Transform {
    scale: [f64; 3],
    translate: [f64; 3],
}

/// Shapes that several objects share, each in its own place.
#[derive(Default, Deserialize)]
pub struct Templates<'a> {
    #[serde(borrow)]
    templates: Vec<Geometry<'a>>,
    #[serde(rename = "vertices-templates")]
    vertices: Vec<[f64; 3]>,
}

#[derive(Deserialize)]
pub struct Object<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(borrow, default)]
    pub geometry: Vec<Geometry<'a>>,
    #[serde(default)]
    pub parents: Vec<String>,
    pub attributes: Option<Attributes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attributes {
    #[serde(default)]
    pub measured_height: Value,
    #[serde(default)]
    pub storeys_above_ground: Value,
}

#[derive(Deserialize)]
pub struct Geometry<'a> {
    #[serde(rename = "type")]
    kind: String,
    /// A text, or in version 1.0 a number.
    #[serde(default)]
    lod: Value,
    #[serde(borrow)]
    boundaries: &'a RawValue,
    template: Option<usize>,
    /// Row by row.
    #[serde(rename = "transformationMatrix")]
    matrix: Option<[f64; 16]>,
}

/// Rings of indices, which some programs write as `34.0`.
type Indices = Vec<Vec<f64>>;

/// Its outline, and then its holes.
pub type Face = Vec<Vec<DVec3>>;

pub fn damaged(error: serde_json::Error) -> FormatError {
    invalid(if error.is_eof() {
        "the CityJSON is cut short".into()
    } else {
        format!("the CityJSON is damaged ({error})")
    })
}

/// A number, also one that is written as text.
pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim_start_matches(char::is_alphabetic).trim().parse().ok())
}

impl Geometry<'_> {
    /// Otherwise it is points or lines.
    pub fn has_faces(&self) -> bool {
        let with_faces = ["MultiSurface", "CompositeSurface", "Solid", "MultiSolid", "CompositeSolid"];
        self.template.is_some() || with_faces.contains(&&*self.kind)
    }

    /// Of a solid, only its outer shell. Points and lines have none.
    fn indices(&self) -> serde_json::Result<Vec<Indices>> {
        let (text, outer) = (self.boundaries.get(), |shells: Vec<Vec<Indices>>| shells.into_iter().take(1).flatten());
        Ok(match self.kind.as_str() {
            "MultiSurface" | "CompositeSurface" => serde_json::from_str(text)?,
            "Solid" => outer(serde_json::from_str(text)?).collect(),
            "MultiSolid" | "CompositeSolid" => {
                serde_json::from_str::<Vec<_>>(text)?.into_iter().flat_map(outer).collect()
            }
            _ => Vec::new(),
        })
    }
}

/// What the geometries of one document refer to.
pub struct Vertices<'a> {
    pub stored: &'a [[f64; 3]],
    pub transform: Option<Transform>,
    pub templates: &'a Templates<'a>,
}

impl Vertices<'_> {
    /// The level of detail. An instance has that of its template, and one that is not stated is taken for 1.
    pub fn detail(&self, geometry: &Geometry) -> f64 {
        let template = geometry.template.and_then(|index| self.templates.templates.get(index));
        number(&template.unwrap_or(geometry).lod).filter(|level| level.is_finite()).unwrap_or(1.0)
    }

    /// The faces of a geometry of the object `id`, in the file's CRS.
    pub fn faces(&self, id: &str, geometry: &Geometry) -> Result<Vec<Face>, FormatError> {
        let lacking = |what: &str| invalid(format!("{id:.80} names a {what} that the file lacks"));
        let among = |vertices: &[[f64; 3]], index: f64| {
            vertices.get(index as usize).filter(|_| index as usize as f64 == index).copied().map(DVec3::from)
        };
        let Transform { scale, translate } =
            self.transform.unwrap_or(Transform { scale: [1.0; 3], translate: [0.0; 3] });
        let to_crs = DMat4::from_translation(translate.into()) * DMat4::from_scale(scale.into());
        let (shape, vertices, matrix) = match geometry.template {
            None => (geometry, self.stored, to_crs),
            Some(index) => {
                let [anchor]: [f64; 1] = serde_json::from_str(geometry.boundaries.get()).map_err(damaged)?;
                let anchor = to_crs.transform_point3(among(self.stored, anchor).ok_or_else(|| lacking("vertex"))?);
                let own = geometry.matrix.map_or(DMat4::IDENTITY, |rows| DMat4::from_cols_array(&rows).transpose());
                let template = self.templates.templates.get(index).ok_or_else(|| lacking("template"))?;
                (template, &self.templates.vertices[..], DMat4::from_translation(anchor) * own)
            }
        };
        let corner = |&index: &f64| among(vertices, index).map(|vertex| matrix.transform_point3(vertex));
        let face = |rings: &Indices| rings.iter().map(|ring| ring.iter().map(corner).collect()).collect();
        let faces: Option<Vec<Face>> = shape.indices().map_err(damaged)?.iter().map(face).collect();
        faces.ok_or_else(|| lacking("vertex"))
    }
}
