//! Directions in words.

/// The degrees clockwise from north of one of sixteen points of the compass, such as `SSW` or `south-west`.
pub fn compass_bearing(point: &str) -> Option<f64> {
    let words = [("north", "n"), ("east", "e"), ("south", "s"), ("west", "w"), ("-", ""), (" ", "")];
    let letters = words.iter().fold(point.to_ascii_lowercase(), |text, (word, letter)| text.replace(word, letter));
    let mut points = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split(' ');
    points.position(|known| known == letters).map(|index| index as f64 * 22.5)
}
