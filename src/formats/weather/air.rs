//! Gaps in a weather file's temperature and wind. Both only change a yield by a few percent.

use super::{FormatError, Quantity, Row};

/// A gap of so many minutes is bridged by a straight line. A longer one goes by the days before and after it.
const STRAIGHT: usize = 6 * 60;

/// The longest gap in days.
const LONGEST: usize = 3;

/// The value of each row, without gaps. `step` is the minutes in a record.
pub fn bridged(rows: &[Row], quantity: Quantity, step: i32, notes: &mut Vec<String>) -> Result<Vec<f64>, FormatError> {
    let (name, step) = (quantity.name(), step as usize);
    let stated: Vec<_> = rows.iter().map(|row| row.get(quantity)).collect();
    if stated.iter().all(|value| value.is_nan()) {
        let (usual, unit) = if quantity == Quantity::Wind { (1.0, "m/s") } else { (20.0, "°C") };
        notes.push(format!("the weather file has no {name}, so the yield assumes {usual} {unit}"));
        return Ok(vec![usual; rows.len()]);
    }
    let mut values = Vec::with_capacity(rows.len());
    let mut gaps = Vec::new();
    for run in stated.chunk_by(|a, b| a.is_nan() == b.is_nan()) {
        let (first, minutes) = (values.len(), run.len() * step);
        if !run[0].is_nan() {
            values.extend_from_slice(run);
            continue;
        }
        if minutes > LONGEST * 24 * 60 {
            let reason = format!("the {name} has a gap of {} hours from here", minutes / 60);
            return Err(rows[first].spot.error(format!("{reason}; fill it in, for only {LONGEST} days are bridged")));
        }
        let stride = if minutes <= STRAIGHT { 1 } else { 24 * 60 / step };
        let bridge = |index| between_neighbours(&stated, index, stride).or(between_neighbours(&stated, index, 1));
        values.extend((first..first + run.len()).map(|index| bridge(index).unwrap_or_default()));
        gaps.push((rows[first].spot, minutes));
    }
    if let Some((first, _)) = gaps.first() {
        let length = match gaps.iter().map(|(_, minutes)| minutes).sum::<usize>() {
            minutes @ ..120 => format!("{minutes} minutes"),
            minutes => format!("{} hours", minutes / 60),
        };
        notes.push(match gaps.len() {
            1 => format!("a gap of {length} in the weather's {name} is bridged, at {first}"),
            count => format!("{count} gaps in the weather's {name} are bridged, {length} in all, the first at {first}"),
        });
    }
    Ok(values)
}

/// The value on a straight line between the nearest ones that lie a multiple of `stride` before and after `index`. At
/// an end of the file it is the only one.
fn between_neighbours(values: &[f64], index: usize, stride: usize) -> Option<f64> {
    let nearest = |side: &mut dyn Iterator<Item = &f64>| {
        side.step_by(stride).enumerate().find(|(_, value)| !value.is_nan()).map(|(steps, value)| (steps as f64, *value))
    };
    match (nearest(&mut values[..=index].iter().rev()), nearest(&mut values[index..].iter())) {
        (Some((back, before)), Some((on, after))) => Some(before + (after - before) * back / (back + on)),
        (before, after) => before.or(after).map(|(_, value)| value),
    }
}
