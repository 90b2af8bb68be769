//! The columns of numbers in a weather file: their names, their units, and what marks a gap in them.

use std::ops::RangeInclusive;

use crate::formats::points::parse_grouped;

/// What a column holds, in W/m², °C and m/s.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Global,
    Beam,
    Diffuse,
    Temperature,
    Wind,
    /// The direct light on level ground.
    LevelBeam,
}

impl Quantity {
    pub const ALL: [Self; 6] =
        [Self::Global, Self::Beam, Self::Diffuse, Self::Temperature, Self::Wind, Self::LevelBeam];

    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global irradiance",
            Self::Beam | Self::LevelBeam => "direct irradiance",
            Self::Diffuse => "diffuse irradiance",
            Self::Temperature => "air temperature",
            Self::Wind => "wind speed",
        }
    }

    pub fn is_light(self) -> bool {
        !matches!(self, Self::Temperature | Self::Wind)
    }

    /// Sensors of light read a little below zero at night.
    fn range(self) -> RangeInclusive<f64> {
        match self {
            Self::Global => -20.0..=2000.0,
            Self::Beam | Self::LevelBeam | Self::Diffuse => -20.0..=1500.0,
            Self::Temperature => -95.0..=70.0,
            Self::Wind => 0.0..=90.0,
        }
    }

    /// Its column's names, as [`plain`] writes them, the most telling first. PVGIS's `G(i)` and its kin are those of a
    /// level plane, since no other is read.
    fn headings(self) -> &'static str {
        match self {
            Self::Global => {
                "ghi gh gi ggh globhor allskysfcswdwn shortwaveradiation globalhorizontalirradianceghi \
                 globalhorizontalirradiance globalhorizontalradiation globalhorizontal globalradiation global"
            }
            Self::Beam => {
                "dni dn gbn bni allskysfcswdni directnormalirradiancedni directnormalirradiance directnormalradiation \
                 directnormal beamnormal beam direct"
            }
            Self::Diffuse => {
                "dhi dif df gdh gdi diffhor allskysfcswdiff diffusehorizontalirradiancedif \
                 diffusehorizontalirradiancedhi diffusehorizontalirradiance diffusehorizontalradiation \
                 diffusehorizontal diffuseradiation diffuse"
            }
            Self::Temperature => {
                "drybulb drybulbtemperature tdry t2m temperature2m tamb ambienttemperature airtemperature airtemp \
                 tempair temperature temp ta"
            }
            Self::Wind => "wspd ws10m windspeed10m windspeed windvel windvelocity ws ff wind ws2m",
            Self::LevelBeam => "bhi gbi beamhor directradiation",
        }
    }

    /// The unit that [`plain`] writes so.
    fn unit(self, name: &str) -> Option<Unit> {
        let scaled = |scale| Unit { scale, ..Unit::PLAIN };
        let summed = |scale| Unit { scale, is_sum: true, ..Unit::PLAIN };
        Some(match (self, name.trim_start_matches("degrees").trim_start_matches("deg")) {
            (_, "") | (Self::Temperature, "c" | "celsius") | (Self::Wind, "ms" | "msec" | "ms1") => Unit::PLAIN,
            (Self::Temperature, "k") => Unit { offset: -273.15, ..Unit::PLAIN },
            (Self::Temperature, "f") => Unit { offset: -32.0, ..scaled(5.0 / 9.0) },
            (Self::Wind, "kmh") => scaled(1.0 / 3.6),
            (Self::Wind, "mph") => scaled(0.44704),
            (Self::Wind, "kn" | "kt" | "knots") => scaled(1852.0 / 3600.0),
            (Self::Temperature | Self::Wind, _) => return None,
            (_, name) => match name.trim_end_matches('2') {
                "wm" => Unit::PLAIN,
                "kwm" => scaled(1000.0),
                "whm" => summed(1.0),
                "kwhm" => summed(1000.0),
                "kjm" => summed(1.0 / 3.6),
                "mjm" => summed(1000.0 / 3.6),
                "mjhr" => scaled(1000.0 / 3.6),
                "jcm" => summed(10.0 / 3.6),
                _ => return None,
            },
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Unit {
    /// Added before the scale is applied.
    offset: f64,
    scale: f64,
    /// Whether it is one of energy in a record, and not of power.
    is_sum: bool,
}

impl Unit {
    const PLAIN: Self = Self { offset: 0.0, scale: 1.0, is_sum: false };
}

/// A name as its letters and digits in lower case: `GHI (W/m^2)` is `ghiwm2`.
pub fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// Where a file keeps a quantity.
#[derive(Clone, Copy)]
pub struct Column {
    pub quantity: Quantity,
    pub index: usize,
    unit: Unit,
}

impl Column {
    pub fn new(quantity: Quantity, index: usize) -> Self {
        Self { quantity, index, unit: Unit::PLAIN }
    }

    /// The columns among some [`plain`] names. Each is a heading, and perhaps a unit.
    pub fn all_among(names: &[String]) -> Vec<Self> {
        let named = |quantity: Quantity, heading: &str| {
            names.iter().enumerate().find_map(|(index, name)| {
                Some(Self { quantity, index, unit: quantity.unit(name.strip_prefix(heading)?)? })
            })
        };
        let find = |quantity: Quantity| quantity.headings().split(' ').find_map(|heading| named(quantity, heading));
        Quantity::ALL.into_iter().filter_map(find).collect()
    }

    /// Takes the unit from a row of units, unless its heading had one.
    pub fn take_unit(&mut self, units: &[String]) {
        let stated = units.get(self.index).and_then(|name| self.quantity.unit(&plain(name)));
        self.unit = stated.filter(|_| self.unit == Unit::PLAIN).unwrap_or(self.unit);
    }

    pub fn has_sums(&self) -> bool {
        self.unit.is_sum
    }

    /// Its value in a row, or NaN for a gap. Without the file's decimal `mark`, both marks stand between thousands.
    pub fn read(&self, row: &[String], mark: Option<char>) -> Result<f64, String> {
        let (name, range) = (self.quantity.name(), self.quantity.range());
        let cell = row.get(self.index).ok_or_else(|| format!("it is cut short before the {name}"))?;
        let stored = parse_grouped(cell, mark.map_or(cell.contains('.'), |mark| mark == ','));
        match stored.map(|stored| (stored + self.unit.offset) * self.unit.scale) {
            Some(value) if range.contains(&value) => Ok(if self.quantity.is_light() { value.max(0.0) } else { value }),
            _ if marks_a_gap(cell) => Ok(f64::NAN),
            _ => {
                let (least, most) = range.into_inner();
                Err(format!("the {name} \"{cell:.20}\" is no number from {least} to {most}; check it and its unit"))
            }
        }
    }
}

/// Whether a cell is empty, or one of the likes of `NaN`, `#DIV/0!`, `99.9`, `9999` and `-9900`.
fn marks_a_gap(cell: &str) -> bool {
    let text = plain(cell);
    let is_nines = text.starts_with("99") && text.trim_start_matches('9').trim_start_matches('0').is_empty();
    is_nines || cell.starts_with('#') || ["", "nan", "na", "null", "none"].contains(&&*text)
}

/// The decimal mark that a number shows. In `1,022` it may as well stand between thousands.
pub fn decimal_mark(cell: &str) -> Option<char> {
    let readings = [false, true].map(|decimal_comma| parse_grouped(cell, decimal_comma));
    let is_clear = matches!(readings, [Some(_), None] | [None, Some(_)])
        || readings[0].is_some_and(|one| readings[1] == Some(one));
    cell.chars().rev().find(|mark| matches!(mark, '.' | ',')).filter(|_| is_clear)
}
