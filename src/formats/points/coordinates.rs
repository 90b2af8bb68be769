//! Coordinates and their columns, as people spell them.

/// Whole names, and then words within a name, that mark a column of longitudes or latitudes.
const NAMES: [&[&str]; 2] = [
    &["lon", "lng", "long", "longitude", "decimallongitude", "längengrad", "longitud", "longitudine"],
    &["lat", "latitude", "decimallatitude", "breitengrad", "latitud", "latitudine"],
];

/// Names that may mean something else, and count only if no column has a better one.
const WEAK_NAMES: [&[&str]; 2] = [&["x", "länge"], &["y", "breite"]];

/// The columns that are most likely to hold longitudes, and those for latitudes.
pub fn candidates(columns: &[String]) -> [Vec<usize>; 2] {
    [0, 1].map(|axis| {
        let rank = |column: &String| {
            let name = column.to_lowercase();
            let words: Vec<_> =
                name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let rank_among = |names: &[&str], best: u8| match words.iter().any(|word| names.contains(word)) {
                true if words.len() == 1 => best,
                true if words.len() <= 4 => best - 1,
                _ => 0,
            };
            rank_among(NAMES[axis], 4).max(rank_among(WEAK_NAMES[axis], 2))
        };
        let best = columns.iter().map(rank).max().unwrap_or(0).max(1);
        (0..columns.len()).filter(|&index| rank(&columns[index]) == best).collect()
    })
}

/// A number with a decimal point or comma.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.parse().or_else(|_| text.replace(',', ".").replace('−', "-").parse::<f64>());
    number.ok().filter(|number| number.is_finite())
}

/// A number in a table. What is not its decimal sign may stand between thousands, as in `3.497,5` or `3'497`.
pub fn parse_grouped(text: &str, decimal_comma: bool) -> Option<f64> {
    let (decimal, other) = if decimal_comma { (',', '.') } else { ('.', ',') };
    let (whole, fraction) = text.trim().split_once(decimal).unwrap_or((text.trim(), "0"));
    let groups: Vec<_> = whole.split([other, ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let first = groups[0].trim_start_matches(['-', '+', '−']);
    let is_grouped =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3);
    if is_grouped && groups.len() > 1 {
        parse_number(&format!("{}.{fraction}", groups.concat()))
    } else {
        parse_number(text)
    }
}

/// A number among the properties of GeoJSON or GPX, where a single comma or point is the decimal sign.
pub fn parse_property(text: &str) -> Option<f64> {
    parse_number(text).or_else(|| parse_grouped(text, false))
}

/// A number, or an angle toward any side.
pub fn parse_coordinate(text: &str) -> Option<f64> {
    parse_number(text).or_else(|| [['E', 'W'], ['N', 'S']].into_iter().find_map(|sides| parse_angle(text, sides)))
}

/// Longitude and latitude in degrees. The error says what is wrong with them.
pub fn parse_position(lon: &str, lat: &str) -> Result<[f64; 2], String> {
    let read = |what: &str, text: &str, sides: [char; 2], range: std::ops::RangeInclusive<f64>| {
        let shown = || text.trim().chars().take(40).collect::<String>();
        match parse_number(text).or_else(|| parse_angle(text, sides)) {
            Some(degrees) if range.contains(&degrees) => Ok(degrees),
            Some(_) => Err(format!("the {what} {} is out of range; coordinates must be WGS84 degrees", shown())),
            None if text.trim().is_empty() => Err(format!("the {what} is missing")),
            None => Err(format!("the {what} \"{}\" is not a number", shown())),
        }
    };
    Ok([read("longitude", lon, ['E', 'W'], -180.0..=360.0)?, read("latitude", lat, ['N', 'S'], -90.0..=90.0)?])
}

/// An angle such as `47.2° N`, `S 33 51.5` or `11°23'36"E`. `sides` are the letters for plus and minus.
fn parse_angle(text: &str, sides: [char; 2]) -> Option<f64> {
    let text = text.trim().to_uppercase().replace('−', "-");
    let negative = text.starts_with(['-', sides[1]]) || text.ends_with(sides[1]);
    let bare = text.trim_matches(sides).trim_start_matches('-');
    // Without a letter or a degree sign, a space may as well be one between thousands.
    if !text.contains([sides[0], sides[1], '°', 'º']) {
        return None;
    }
    let parts = bare.split(['°', 'º', '\'', '′', '’', '"', '″', '”', ' ', '\u{a0}']).filter(|part| !part.is_empty());
    let parts: Vec<_> = parts.map(parse_number).collect::<Option<_>>()?;
    let (degrees, rest) = parts.split_first()?;
    let valid = rest.len() <= 2 && *degrees >= 0.0 && rest.iter().all(|part| (0.0..60.0).contains(part));
    let angle = degrees + rest.iter().zip([60.0, 3600.0]).map(|(part, each)| part / each).sum::<f64>();
    valid.then_some(if negative { -angle } else { angle })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_are_read_in_their_usual_spellings() {
        for (lon, lat) in [("-11.5", "47.25"), (" −11,5", "+47,25 "), ("11.5° W", "47.25°n"), ("W11 30", "47°15′00″N")]
        {
            assert_eq!(parse_position(lon, lat), Ok([-11.5, 47.25]), "{lon} {lat}");
        }
        for lat in ["", "NaN", "inf", "47°75'", "91", "47 15", "47.25E", "4.7.25"] {
            assert!(parse_position("0", lat).is_err(), "{lat}");
        }
    }

    #[test]
    fn the_plainest_name_wins_and_equals_are_both_offered() {
        let find = |names: &str| candidates(&names.split(',').map(String::from).collect::<Vec<_>>());
        assert_eq!(find("x,y,Latitude (°),LNG,end_lon,plateau"), [vec![3], vec![2]]);
        assert_eq!(find("start_lon,start_lat,end_lon,end_lat"), [vec![0, 2], vec![1, 3]]);
        assert_eq!(find("name,POINT_X,POINT_Y"), [vec![1], vec![2]]);
    }
}
