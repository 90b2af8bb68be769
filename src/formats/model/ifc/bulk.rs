//! How large a model's shapes will be, before any is made. A shape may use another many times, and that another, so a
//! file of a few kilobytes can describe more triangles than any memory holds.

use super::{FormatError, invalid, step::Step};

/// The most values in all shapes, counting a record each time that it is used. A triangle takes from 3 to about 20.
const MOST_VALUES: u64 = 24_000_000;

/// The longest chain of records that use each other.
const DEEPEST: usize = 1000;

/// Curved things take few values and give many triangles. These are the starts of their kinds, and what they count as.
const CURVED: [(&[&str], u64); 2] = [
    (&["IFCSPHER", "IFCREVOLVED", "IFCSWEPTDISK", "IFCTOROID", "IFCBSPLINESURFACE", "IFCRATIONALBSPLINESURFACE"], 3000),
    (&["IFCCIRCLE", "IFCELLIPSE", "IFCRIGHTCIRCULAR"], 100),
];

/// Refuses the records of some `shapes` if they would be too large together, or if one contains itself.
pub fn check(step: &Step, shapes: &[u32]) -> Result<(), FormatError> {
    let mut known = vec![None; step.count()];
    shapes.iter().try_fold(0, |sum, &shape| within_limit(sum + values_in(step, shape, &mut known, 0)?)).map(drop)
}

fn values_in(step: &Step, number: u32, known: &mut [Option<u32>], depth: usize) -> Result<u64, FormatError> {
    let Some((index, record)) = step.find(number) else { return Ok(0) };
    if let Some(values) = known[index] {
        return Ok(values.into());
    } else if depth > DEEPEST {
        return Err(invalid(format!("its shape #{number} contains itself, or lies too deep; export it again")));
    }
    let curved = CURVED.iter().find(|(kinds, _)| kinds.iter().any(|kind| record.begins_with(kind)));
    let mut values = within_limit(record.count_of_values() + curved.map_or(0, |(_, values)| *values))?;
    for used in record.references() {
        values = within_limit(values + values_in(step, used, known, depth + 1)?)?;
    }
    known[index] = Some(values as u32);
    Ok(values)
}

fn within_limit(values: u64) -> Result<u64, FormatError> {
    match values {
        ..=MOST_VALUES => Ok(values),
        _ => Err(invalid("its shapes would have far over 1,000,000 triangles; export only the building's shell")),
    }
}
