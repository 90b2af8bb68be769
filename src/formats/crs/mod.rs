//! Coordinate reference systems. Whichever way a file states one, it becomes a [`Definition`], and that becomes a
//! [`Crs`] once it is known where on earth the file lies, since the shift of an old datum depends on the region.

mod arcinfo;
mod epsg;
mod geokeys;
mod methods;
mod names;
#[cfg(test)]
mod tests;
mod wkt;

use glam::DVec2;
use proj4rs::{Proj, adaptors::transform_xy};

pub use self::geokeys::GeoKeys;
use crate::geo::LonLat;

pub const REMEDY: &str = "give its CRS as a code such as EPSG:25830, or as a PROJ string";

/// Datum shifts that are good to so many metres get no warning.
const GOOD_SHIFT: f64 = 5.0;

/// One way from a datum to WGS84.
#[derive(Clone, Debug, PartialEq)]
struct Shift {
    /// West, south, east and north of where it is meant to be used.
    area: [f64; 4],
    /// In metres, or negative if it is not known.
    accuracy: f64,
    /// Three or seven numbers for `+towgs84`.
    parameters: String,
}

impl Shift {
    /// Degrees from a place to the area, and the area's size.
    fn fit(&self, place: LonLat) -> (f64, f64) {
        let [west, south, east, north] = self.area;
        let width = if east < west { east - west + 360.0 } else { east - west };
        let along = (place.lon - west).rem_euclid(360.0);
        let across = (along - width).min(360.0 - along).max(0.0);
        (across.hypot(place.lat - place.lat.clamp(south, north)), width * (north - south))
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Datum {
    /// The ellipsoid's semi-major and semi-minor axis in metres.
    axes: [f64; 2],
    /// Degrees east of Greenwich.
    meridian: f64,
    shifts: Vec<Shift>,
}

impl Datum {
    /// The datum that a file spells out. It has the shifts of a `known` one on the same ellipsoid, or else its own.
    fn spelled(axes: [f64; 2], meridian: f64, known: Option<Self>, towgs84: &[f64]) -> Self {
        let known = known.filter(|known| DVec2::from(known.axes).distance(axes.into()) < 1.0);
        let mut shifts = known.map_or(Vec::new(), |known| known.shifts);
        if shifts.is_empty() && matches!(towgs84.len(), 3 | 7) {
            let parameters = towgs84.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
            shifts.push(Shift { area: [-180.0, -90.0, 180.0, 90.0], accuracy: -1.0, parameters });
        }
        Self { axes, meridian, shifts }
    }
}

/// The axes of an ellipsoid. An inverse flattening of 0 stands for a sphere.
fn axes_of(major: f64, inverse_flattening: f64) -> [f64; 2] {
    [major, if inverse_flattening == 0.0 { major } else { major - major / inverse_flattening }]
}

/// A CRS as a file states it.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    name: String,
    /// A PROJ string without the unit and the shift.
    proj: String,
    /// Metres in a unit or, for a geographic CRS, degrees. `None` if `proj` says it.
    unit: Option<f64>,
    /// `None` if `proj` has its shift.
    shifts: Option<Vec<Shift>>,
    /// Metres up in a unit of height, if it has a vertical part.
    pub height_unit: Option<f64>,
}

impl Definition {
    /// `projection` is `+proj=longlat` for a geographic CRS.
    fn new(name: &str, projection: &str, unit: f64, Datum { axes: [a, b], meridian, shifts }: Datum) -> Self {
        let proj = format!("{projection} +a={a} +b={b} +pm={meridian}");
        Self { name: format!("{name:.80}"), proj, unit: Some(unit), shifts: Some(shifts), height_unit: None }
    }

    /// `EPSG:25830`, `25830`, `EPSG:2263+6360`, a URN or URL of the OGC such as `urn:ogc:def:crs:EPSG::25830`, also a
    /// compound one, a name of Germany's AdV, a PROJ string or WKT.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_matches(|mark: char| mark.is_whitespace() || mark == '\u{feff}');
        let lower = text.to_ascii_lowercase();
        let unknown = || format!("the CRS {:.80} is not known; {REMEDY}", text.lines().next().unwrap_or_default());
        match lower.as_str() {
            _ if text.contains('[') => wkt::parse(text),
            _ if lower.starts_with("projection ") => arcinfo::parse(text),
            _ if text.starts_with('+') && !lower.contains("init=epsg") => Ok(Self::of_proj_string(text)),
            _ => {
                let (across, up) = names::codes(&lower).ok_or_else(unknown)?;
                let definition = Self::of_code(across)?;
                Ok(Self { height_unit: up.map_or(definition.height_unit, epsg::height_unit), ..definition })
            }
        }
    }

    fn of_code(code: u32) -> Result<Self, String> {
        epsg::definition(code).ok_or_else(|| format!("the CRS EPSG:{code} is not known; {REMEDY}"))
    }

    fn of_proj_string(text: &str) -> Self {
        let has = |word: &str| text.to_ascii_lowercase().contains(word);
        let (proj, shifts) = match text.replace("+datum=NAD27", "+ellps=clrk66") {
            _ if has("+towgs84") || has("+nadgrids") => (text.into(), None),
            // That datum's own shift is a grid.
            proj if proj != text => (proj, epsg::geographic(4267).map(|(datum, _)| datum.shifts)),
            proj => (proj, (!has("+datum")).then(Vec::new)),
        };
        let height_unit = [("+vunits=m", 1.0), ("+vunits=ft", 0.3048), ("+vunits=us-ft", 1200.0 / 3937.0)]
            .into_iter()
            .find_map(|(word, metres)| text.split_whitespace().any(|own| own == word).then_some(metres));
        Self { name: format!("{text:.80}"), proj, unit: None, shifts, height_unit }
    }

    /// What its file calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its coordinates are degrees that are those of WGS84 to within a few metres.
    pub fn is_wgs84(&self) -> bool {
        let unshifted = |shift: &Shift| shift.parameters == "0,0,0";
        self.proj.starts_with("+proj=longlat +a=6378137 ")
            && (self.unit, self.proj.ends_with("+pm=0")) == (Some(1.0), true)
            && self.shifts.as_ref().is_some_and(|shifts| shifts.is_empty() || shifts.iter().any(unshifted))
    }

    /// Whether its coordinates are in feet, so that heights may well be too.
    pub fn is_in_feet(&self) -> bool {
        self.shifted(None).is_ok_and(|crs| !crs.is_geographic() && (crs.own.to_meter() - 0.3048).abs() < 1e-3)
    }

    /// The CRS for data around the coordinates `at`. As in PROJ, its shift is the most accurate that is meant for there.
    pub fn around(&self, at: DVec2) -> Result<Crs, String> {
        let plain = self.shifted(None)?;
        let (Some(shifts), Some(place)) = (&self.shifts, plain.to_lon_lat(at)) else { return Ok(plain) };
        let rank = |shift: &Shift| {
            let (away, size) = shift.fit(place);
            (away, if shift.accuracy < 0.0 { f64::MAX } else { shift.accuracy }, size)
        };
        let best = shifts.iter().reduce(|best, shift| if rank(shift) < rank(best) { shift } else { best });
        // Datums on these ellipsoids are those of satellites, and agree to a few metres. Formulas on a sphere, such as
        // Web Mercator's, keep the latitudes that they are given, which a shift from that sphere would not.
        let (major, minor) = plain.own.ellipse_parameters();
        let is_modern = major == minor || (major - 6_378_137.0).hypot(minor - 6_356_752.3) < 1.0;
        let best = best.filter(|shift| major != minor && (!is_modern || shift.fit(place).0 == 0.0));
        let name = &self.name;
        let doubt = match best {
            None if is_modern => None,
            None => {
                Some((f64::MAX, format!("no datum shift is known for {name}, so it may lie hundreds of metres off")))
            }
            Some(shift) if shift.fit(place).0 > 0.0 => {
                Some((f64::MAX, format!("no datum shift of {name} is meant for where it lies, so it may be far off")))
            }
            Some(&Shift { accuracy, .. }) => (accuracy > GOOD_SHIFT)
                .then(|| (accuracy, format!("the datum shift of {name} is good to {accuracy} m only"))),
        };
        Ok(Crs { doubt, ..self.shifted(best)? })
    }

    fn shifted(&self, shift: Option<&Shift>) -> Result<Crs, String> {
        let is_geographic = self.proj.starts_with("+proj=longlat");
        let unit = self.unit.filter(|_| !is_geographic).map_or(String::new(), |unit| format!(" +to_meter={unit}"));
        let shift = shift.map_or(String::new(), |shift| format!(" +towgs84={}", shift.parameters));
        let parse = |text: &str| Proj::from_proj_string(text).map_err(|error| unsupported(&self.name, error));
        let proj = format!("{}{unit}{shift}", self.proj);
        Ok(Crs {
            own: parse(&proj)?,
            code: self
                .name
                .strip_prefix("EPSG:")
                .and_then(|code| code.parse().ok())
                .filter(|&code| epsg::definition(code).is_some_and(|listed| listed.unit == self.unit)),
            proj,
            wgs84: parse("+proj=longlat +datum=WGS84")?,
            degrees: self.unit.filter(|_| is_geographic).unwrap_or(1.0),
            doubt: None,
        })
    }
}

fn unsupported(name: &str, cause: impl std::fmt::Display) -> String {
    format!("the CRS {name:.80} is not supported ({cause}); reproject the file to EPSG:4326 with GDAL")
}

/// A coordinate reference system. Coordinates are in GDAL's order: longitude or easting first.
pub struct Crs {
    own: Proj,
    wgs84: Proj,
    proj: String,
    code: Option<u32>,
    /// In a unit of a geographic CRS.
    degrees: f64,
    /// By how many metres places may be off, and why.
    doubt: Option<(f64, String)>,
}

impl Crs {
    /// The CRS of a text that [`Crs::text`] wrote.
    pub fn parse(text: &str) -> Result<Self, String> {
        let degrees = text.rsplit_once(" +degrees=").and_then(|(_, degrees)| degrees.parse().ok());
        let crs = Definition::parse(text)?.shifted(None)?;
        Ok(Self { degrees: degrees.unwrap_or(crs.degrees), ..crs })
    }

    /// A PROJ string with the datum shift that was chosen, and with a unit of angle other than the degree.
    pub fn text(&self) -> String {
        if self.degrees == 1.0 { self.proj.clone() } else { format!("{} +degrees={}", self.proj, self.degrees) }
    }

    /// Its EPSG code.
    pub fn code(&self) -> Option<u32> {
        self.code
    }

    pub fn is_geographic(&self) -> bool {
        self.own.is_latlong()
    }

    /// The metres in a unit of a projected CRS.
    pub fn unit(&self) -> Option<f64> {
        (!self.is_geographic()).then(|| self.own.to_meter())
    }

    /// Why places may be off by more than so many metres.
    pub fn doubt(&self, metres: f64) -> Option<&str> {
        self.doubt.as_ref().filter(|(off, _)| *off > metres).map(|(_, reason)| reason.as_str())
    }

    pub fn to_lon_lat(&self, at: DVec2) -> Option<LonLat> {
        let at = match at * self.degrees {
            at if !self.is_geographic() => at,
            // The pixels of a global grid may reach half their size beyond a pole.
            at if at.y.abs() <= 91.0 && at.x.abs() <= 540.0 => at.with_y(at.y.clamp(-89.0, 89.0)).map(f64::to_radians),
            _ => return None,
        };
        let (lon, lat) = transform_xy(&self.own, &self.wgs84, at.x, at.y).ok()?;
        (lon + lat).is_finite().then(|| LonLat { lon: lon.to_degrees(), lat: lat.to_degrees() })
    }

    /// The coordinates of a place, or NaN. A longitude is that of the copy of the world which is nearest to `near`.
    pub fn locate(&self, place: LonLat, near: DVec2) -> DVec2 {
        let lon = place.lon - 360.0 * (place.lon / 360.0).round();
        let at = transform_xy(&self.wgs84, &self.own, lon.to_radians(), place.lat.to_radians());
        let at = at.map_or(DVec2::NAN, DVec2::from);
        if !self.is_geographic() {
            return at;
        }
        let at = at.map(f64::to_degrees);
        at.with_x(at.x + 360.0 * ((near.x * self.degrees - at.x) / 360.0).round()) / self.degrees
    }
}
