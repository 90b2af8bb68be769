//! What a raster says of itself, whatever its format, and how its numbers become metres.

use glam::{DAffine2, DVec2, UVec2};

use crate::formats::{
    crs::{Crs, Definition, REMEDY},
    units::metres_in,
};

const MAX_SIDE: u32 = 1_000_000;
const MAX_PIXELS: u64 = 20_000_000_000;

/// Numbers that stand for a void in files that do not say so, unless a scale or an offset makes land of them.
const USUAL_VOIDS: [f64; 3] = [-9999.0, -32767.0, -32768.0];

/// No land lies lower, in metres.
const LOWEST_LAND: f64 = -500.0;

/// Each is `None` if the raster does not state it.
#[derive(Clone, Default)]
pub struct Facts {
    /// From columns and rows, in which a pixel's centre is at a half, to the CRS.
    pub placement: Option<DAffine2>,
    /// The error says why what it states is of no use.
    pub crs: Option<Result<Definition, String>>,
    /// The GeoKeys that state that CRS, if any do.
    pub keys: Option<crate::formats::crs::GeoKeys>,
    /// Metres up in a unit of its heights. The error is a name that is not one of a length.
    pub unit: Option<Result<f64, String>>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub no_data: Option<f64>,
    pub credit: Option<String>,
    /// Whether it is shade, hours or the like, as Shadecast writes them.
    pub is_result: bool,
}

impl Facts {
    /// These facts, and those of `other` where these have none.
    pub fn or(self, other: Self) -> Self {
        Self {
            placement: self.placement.or(other.placement),
            keys: if self.crs.is_some() { self.keys } else { other.keys },
            crs: self.crs.or(other.crs),
            unit: self.unit.or(other.unit),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            no_data: self.no_data.or(other.no_data),
            credit: self.credit.or(other.credit),
            is_result: self.is_result || other.is_result,
        }
    }

    pub fn definition(&self) -> Option<&Definition> {
        self.crs.as_ref()?.as_ref().ok()
    }

    /// Metres up in a unit of its heights, as its band or its CRS has it.
    pub fn height_unit(&self) -> Option<f64> {
        self.unit.clone().and_then(Result::ok).or_else(|| self.definition()?.height_unit)
    }

    /// Whether its heights are as likely to be feet as metres.
    pub fn needs_unit(&self) -> bool {
        self.height_unit().is_none() && self.definition().is_some_and(Definition::is_in_feet)
    }

    /// The error asks for the unit if it [is needed](Facts::needs_unit).
    pub fn check_unit(&self) -> Result<(), &'static str> {
        let reason = "its CRS is in feet, and it does not say whether its heights are too; give their unit";
        if self.needs_unit() { Err(reason) } else { Ok(()) }
    }

    /// Its CRS for data around some coordinates. The error asks for one.
    pub fn crs_around(&self, at: DVec2) -> Result<Crs, String> {
        self.crs.clone().unwrap_or_else(|| Err(format!("it names no CRS; {REMEDY}")))?.around(at)
    }

    /// Such as `degrees, with heights in feet`.
    pub fn units(&self, crs: &Crs) -> String {
        let called = |metres: f64| {
            let names =
                [(1.0, "metres"), (0.3048, "feet"), (0.1, "decimetres"), (0.01, "centimetres"), (0.001, "millimetres")];
            let known = names.iter().find(|(own, _)| (metres.abs() / own - 1.0).abs() < 1e-3);
            known.map_or_else(|| format!("units of {metres} m"), |(_, name)| (*name).into())
        };
        let across = crs.unit().map_or("degrees".into(), called);
        match self.height_unit().map(called) {
            Some(up) if up == across => across,
            Some(up) => format!("{across}, with heights in {up}"),
            None => format!("{across}, with heights taken to be in metres"),
        }
    }

    pub fn values(&self) -> Values {
        let unit = self.height_unit().unwrap_or(1.0);
        let (scale, offset) = (self.scale.unwrap_or(1.0) * unit, self.offset.unwrap_or(0.0) * unit);
        Values { no_data: self.no_data.unwrap_or(f64::NAN) as f32, scale, offset }
    }
}

/// How stored numbers become metres.
#[derive(Clone, Copy)]
pub struct Values {
    /// No-data is written as text, with the digits of a single or of a double, so singles are compared.
    no_data: f32,
    scale: f64,
    offset: f64,
}

impl Values {
    /// NaN for a void.
    #[inline]
    pub fn metres(&self, stored: f64) -> f32 {
        let height = stored * self.scale + self.offset;
        // Without branches, a row of samples takes vector instructions.
        let is_usual_void = USUAL_VOIDS.iter().fold(false, |is, &void| is | (stored == void));
        let is_void = (stored as f32 == self.no_data) | ((height < LOWEST_LAND) & is_usual_void);
        if is_void { f32::NAN } else { height as f32 }
    }
}

/// The metres in a unit with a name such as `m`, `US survey foot` or `centimetres`.
pub fn unit_called(name: &str) -> Option<Result<f64, String>> {
    let word = name.trim_matches(|mark: char| !mark.is_alphanumeric()).to_lowercase();
    let is_unstated = ["", "unknown", "unspecified", "none"].contains(&&*word);
    (!is_unstated).then(|| metres_in(name).ok_or_else(|| format!("{name:.40}")))
}

pub fn check_size(size: UVec2) -> Result<UVec2, String> {
    let fits = size.max_element() <= MAX_SIDE && (1..=MAX_PIXELS).contains(&size.as_u64vec2().element_product());
    let UVec2 { x, y } = size;
    fits.then_some(size)
        .ok_or(format!("it claims {x} x {y} pixels; the limit is a million a side and 20 billion in all"))
}
