//! Heights as people tag them.

use super::{guess::PLACEHOLDER, thing::ROOF_DEPTH};

const METRES_PER_LEVEL: f32 = 3.0;
const METRES_PER_FOOT: f32 = 0.3048;

/// No building is taller, in metres.
const TALLEST: f32 = 1000.0;

/// The property that names the unit of a feature's bare numbers.
pub const UNIT_KEY: &str = "height_unit";

const HEIGHT_KEYS: [&str; 5] = ["height", "render_height", "building:height", "height_m", "height_ft"];

/// OpenStreetMap's, Overture's, and those of cadastres.
const LEVEL_KEYS: [&str; 9] = [
    "building:levels",
    "building_levels",
    "levels",
    "num_floors",
    "numfloors",
    "floors",
    "storeys",
    "stories",
    "storeysAboveGround",
];

/// Where a raised part begins, in metres and in the storeys beneath it.
const UNDERSIDE_KEYS: [&str; 3] = ["min_height", "render_min_height", "building:min_height"];
const SKIPPED_LEVEL_KEYS: [&str; 3] = ["building:min_level", "building_min_level", "min_floor"];

/// Properties whose names a Shapefile cuts to ten letters. `building:min_height` and `building:min_level` are not among
/// them, since both are cut to the same as `building:material`.
const LONG_KEYS: [&str; 15] = [
    "building:height",
    "building:levels",
    "crown_diameter",
    "crown_radius",
    "crown_spread",
    "crown_width",
    "diameter_crown",
    "height_unit",
    "is_underground",
    "names.primary",
    "render_height",
    "render_min_height",
    "roof:levels",
    "storeysAboveGround",
    "tree_height",
];

/// What follows their number in a warning.
pub const BAD_RINGS: &str = "of the rings have fewer than three corners or a corner that is no place, and are left out";

/// The whole name of a property that a Shapefile has cut, and in which `_` may stand for a colon or a full stop.
pub fn uncut(name: &str) -> &str {
    let is_alike = |(whole, cut): (u8, u8)| whole.eq_ignore_ascii_case(&cut) || (cut == b'_' && b":.".contains(&whole));
    let is_whole = |key: &&str| name.len() == 10 && key.bytes().zip(name.bytes()).all(is_alike);
    LONG_KEYS.into_iter().find(is_whole).unwrap_or(name)
}

pub fn check_default(height: Option<f64>) -> Result<Option<f32>, String> {
    match height {
        Some(height) if !(0.0..=TALLEST.into()).contains(&height) => {
            Err(format!("a default height of {height} m is out of range: give 0 to 1,000"))
        }
        _ => Ok(height.map(|height| height as f32)),
    }
}

/// A building's height in metres, if its tags, in any letter case, give one. Exports write 0 where they have none, so
/// that counts only if nothing else is stated.
pub fn height(tags: &[(&str, &str)]) -> Option<f32> {
    let stated = height_under(tags, &HEIGHT_KEYS);
    let roof = || first(tags, &["roof:levels"], |_, count| levels(count)).unwrap_or(0.0);
    let by_levels = || Some(height_under(tags, &LEVEL_KEYS)? + roof());
    stated.filter(|&height| height > 0.0).or_else(by_levels).or(stated)
}

/// The metres of open space beneath a building, which are 0 for most. A roof without walls needs its `height`.
pub fn underside(tags: &[(&str, &str)], height: Option<f32>) -> f32 {
    // Beside a `max_height`, a `min_height` is the lowest point of the roof, as surveys give it.
    let stated = height_under(tags, &UNDERSIDE_KEYS).filter(|_| height_under(tags, &["max_height"]).is_none());
    let by_levels = first(tags, &SKIPPED_LEVEL_KEYS, |_, count| levels(count));
    let of_roof = height.filter(|_| is_open_roof(tags)).map(|height| height - ROOF_DEPTH);
    [stated, by_levels, of_roof].into_iter().flatten().find(|&metres| metres > 0.0).unwrap_or(0.0)
}

/// Whether OpenStreetMap's `building` or Overture's `class` names a roof without walls.
pub fn is_open_roof(tags: &[(&str, &str)]) -> bool {
    let is_among = |text: &str, words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    tags.iter().any(|(key, value)| is_among(key, &["building", "class"]) && is_among(value, &["roof", "carport"]))
}

/// Whether a building's only height is the one that OpenMapTiles makes up for those without tags.
pub fn has_placeholder(tags: &[(&str, &str)]) -> bool {
    let others = || tags.iter().copied().filter(|(key, _)| *key != "render_height").collect::<Vec<_>>();
    height_under(tags, &["render_height"]) == Some(PLACEHOLDER) && height(&others()).is_none()
}

/// The metres under one of some keys. A key may count storeys, or end in its unit, as `roof_ft` does.
pub fn height_under(tags: &[(&str, &str)], keys: &[&str]) -> Option<f32> {
    let stated_unit = || tags.iter().find(|(key, _)| *key == UNIT_KEY).and_then(|(_, unit)| metres_in(unit));
    first(tags, keys, |key, value| {
        if LEVEL_KEYS.iter().any(|levels| levels.eq_ignore_ascii_case(key)) {
            return levels(value);
        }
        let own_unit = key.rsplit_once('_').and_then(|(_, ending)| metres_in(ending));
        length(value, own_unit.or_else(stated_unit).unwrap_or(1.0))
    })
}

/// The metres in a unit of length.
pub fn metres_in(unit: &str) -> Option<f32> {
    match unit.trim().to_ascii_lowercase().as_str() {
        "m" | "meter" | "meters" | "metre" | "metres" => Some(1.0),
        "ft" | "foot" | "feet" => Some(METRES_PER_FOOT),
        _ => None,
    }
}

/// The first height under `keys` that is more than 0, or else 0 if there is that. `read` gets a key and a value.
fn first(tags: &[(&str, &str)], keys: &[&str], read: impl Fn(&str, &str) -> Option<f32>) -> Option<f32> {
    let values = keys.iter().flat_map(|key| tags.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(key)));
    // A list names the heights of several parts.
    let heights =
        values.filter_map(|(key, value)| value.split(';').filter_map(|part| read(key, part)).reduce(f32::max));
    heights
        .filter(|height| (0.0..=TALLEST).contains(height))
        .reduce(|first, next| if first > 0.0 { first } else { next })
}

fn levels(count: &str) -> Option<f32> {
    Some(number(count)? * METRES_PER_LEVEL)
}

fn number(text: &str) -> Option<f32> {
    text.trim().replace(',', ".").parse().ok()
}

/// Metres from `12`, `12,5 m`, `40 ft` or `12'6"`. A bare number is in a unit of so many metres.
fn length(text: &str, bare_unit: f32) -> Option<f32> {
    let text = text.trim().to_ascii_lowercase();
    if let Some((feet, inches)) = text.split_once(['\'', '′']) {
        let inches = inches.trim_end_matches(['"', '″', '\'']).trim();
        return Some((number(feet)? + if inches.is_empty() { 0.0 } else { number(inches)? / 12.0 }) * METRES_PER_FOOT);
    }
    let amount = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic() || letter == '.');
    let unit = match text[amount.len()..].trim_end_matches('.') {
        "" => bare_unit,
        unit => metres_in(unit)?,
    };
    Some(number(amount)? * unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_in_their_usual_spellings() {
        for text in ["15.24", " 15,24 M", "15.24m", "15.24 metres", "50 ft", "50ft.", "50'", "49'12\"", "3;15.24"] {
            assert!((height(&[("HEIGHT", text)]).unwrap() - 15.24).abs() < 1e-4, "{text}");
        }
        for text in ["", "tall", "-3", "NaN", "5000", "12 storeys"] {
            assert_eq!(height(&[("height", text)]), None, "{text}");
        }
    }

    #[test]
    fn a_key_or_a_property_names_the_unit_of_bare_numbers_but_not_of_storeys() {
        assert_eq!(height(&[("HEIGHT_FT", "100")]), Some(30.48));
        assert_eq!(height(&[("height", "100"), (UNIT_KEY, "feet")]), Some(30.48));
        assert_eq!(height(&[("height", "12 m"), (UNIT_KEY, "ft")]), Some(12.0));
        assert_eq!(height(&[("height", "null"), ("num_floors", "7"), (UNIT_KEY, "ft")]), Some(21.0));
        assert_eq!(height_under(&[("Floors", "7")], &["floors"]), Some(21.0));
    }

    #[test]
    fn a_part_begins_at_its_stated_height_or_storey_and_a_roof_has_no_walls() {
        let beneath = |tags: &[(&str, &str)]| underside(tags, Some(9.0));
        assert_eq!(beneath(&[("min_height", "10"), (UNIT_KEY, "ft"), ("building:min_level", "2")]), 3.048);
        assert_eq!(beneath(&[("render_min_height", "0"), ("min_floor", "2")]), 6.0);
        assert_eq!(beneath(&[("building", "roof")]), 8.5);
        assert_eq!(beneath(&[("MIN_HEIGHT", "7"), ("MAX_HEIGHT", "9")]), 0.0);
        assert_eq!(beneath(&[("building:min_level", "-1"), ("building", "yes")]), 0.0);
    }

    #[test]
    fn a_height_comes_before_levels_unless_it_is_unreadable() {
        assert_eq!(height(&[("building:levels", "2"), ("render_height", "7")]), Some(7.0));
        assert_eq!(height(&[("height", "?"), ("building:levels", "3.5"), ("roof:levels", "1")]), Some(13.5));
        assert_eq!(height(&[("height", "0"), ("building:levels", "10")]), Some(30.0));
    }
}
