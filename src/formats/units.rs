//! Units of length, as files name them.

/// The metres in the unit that a text names, such as `m`, `US survey foot` or `File units = centimeters`.
pub fn metres_in(text: &str) -> Option<f64> {
    let lower = text.to_lowercase().replace("meter", "metre").replace("metres", "metre");
    let words: Vec<_> = lower.split(|mark: char| !mark.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let named = words.iter().find_map(|&word| match word {
        "ftus" | "usft" => Some(1200.0 / 3937.0),
        "ft" | "foot" | "feet" => Some(if words.contains(&"us") { 1200.0 / 3937.0 } else { 0.3048 }),
        "inch" | "inches" => Some(0.0254),
        "yd" | "yard" | "yards" => Some(0.9144),
        "m" | "metre" | "metros" | "metri" | "mètre" | "mètres" => Some(1.0),
        "km" | "kilometre" => Some(1000.0),
        "dm" | "decimetre" => Some(0.1),
        "cm" | "centimetre" => Some(0.01),
        "mm" | "millimetre" => Some(0.001),
        _ => None,
    });
    // Elsewhere in a text, that is a word of its own.
    named.or((words.last() == Some(&"in")).then_some(0.0254))
}

/// What a unit of so many metres is called, in the plural.
pub fn name_of_unit(metres: f64) -> String {
    let names = ["metres", "millimetres", "centimetres", "feet", "US survey feet", "inches"];
    let is_it = |name: &&str| metres_in(name).is_some_and(|named| (named / metres - 1.0).abs() < 1e-7);
    names.into_iter().find(is_it).map_or(format!("units of {metres} m"), String::from)
}
