//! Gives a glTF or OBJ model its upward axis, its size and its place.

use glam::{DMat3, DVec2, DVec3};

use super::{Building, FormatError, Mesh, Model, ModelOptions, extent, in_metres, invalid};

/// The widest and the highest model in metres.
const LARGEST: DVec3 = DVec3::new(2000.0, 2000.0, 1000.0);

/// Few designs are wider or higher, but a house in inches is.
const VAST: DVec3 = DVec3::new(600.0, 600.0, 200.0);

/// Nothing is worth placing that is smaller every way, in metres.
const TINY: f64 = 1.0;

/// A building is higher, in metres.
const LOWEST_BUILDING: f64 = 1.5;

pub fn place(name: &str, mesh: Mesh, options: &ModelOptions) -> Result<Model, FormatError> {
    let ModelOptions { at, turn, raise, scale, .. } = *options;
    let Mesh { mut triangles, mut warnings, .. } = mesh;
    if triangles.is_empty() {
        let reason = warnings.first().map_or("a model must be CityJSON, glTF or OBJ with surfaces", String::as_str);
        return Err(invalid(format!("it has no faces; {reason}")));
    } else if !triangles.as_flattened().iter().all(|corner| corner.is_finite()) {
        return Err(invalid("some of its coordinates are no numbers"));
    } else if !(turn.is_finite() && raise.abs() <= LARGEST.z && scale.is_none_or(|scale| scale > 0.0)) {
        return Err(invalid("the turn must be a number, the scale above 0, and the raise within 1,000 m"));
    }
    let at = at.ok_or_else(|| invalid(format!("{}; say where it stands", Model::UNPLACED)))?;

    let z_up = (options.z_up || options.y_up).then_some(options.z_up).or(mesh.z_up);
    if z_up.is_none() && stands_on_z(extent(&triangles)) {
        warnings.push(format!("it may lie on its side, for its z begins at 0 and its y does not; {}", Model::CHECK_UP));
    }
    let is_z_up = z_up == Some(true);
    if !is_z_up {
        triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = DVec3::new(corner.x, -corner.z, corner.y));
    }

    let (min, max) = extent(&triangles);
    let (scale, doubt) = scale.map_or_else(|| likely_scale(max - min, mesh.unit), |scale| (scale, None));
    let size = (max - min) * scale;
    let [wide, deep, high] = size.to_array().map(in_metres);
    let summary = format!("{high} high, {wide} wide and {deep} deep");
    if size.cmpgt(LARGEST).any() {
        return Err(invalid(format!(
            "it is {summary}, and may be 1,000 m high and 2,000 m wide; {}",
            Model::CHECK_UNIT
        )));
    }
    let is_odd = size.max_element() < TINY || size.cmpgt(VAST).any();
    let doubt = doubt.or(is_odd.then(|| format!("it is {summary}, which few buildings are")));
    warnings.extend(doubt.map(|doubt| format!("{doubt}; {}", Model::CHECK_UNIT)));

    let foot = min.midpoint(max).with_z(min.z);
    let turned = DMat3::from_rotation_z(-turn.to_radians()) * scale;
    let (origin, per_metre) = (at.to_mercator().0, DVec2::new(1.0, -1.0) / at.metres_per_unit());
    for corner in triangles.as_flattened_mut() {
        let metres = turned * (*corner - foot);
        *corner = (origin + metres.truncate() * per_metre).extend(metres.z + raise);
    }
    let building = Building { name: name.into(), triangles, above_sea: false }.in_one_piece();
    Ok(Model { buildings: vec![building], is_z_up, summary, warnings, ..Model::default() })
}

/// Whether a model with these bounds was drawn on the plane where z is 0, and not on that where y is.
fn stands_on_z((min, max): (DVec3, DVec3)) -> bool {
    let size = max - min;
    min.z.abs() < 1e-4 * size.z && min.y.abs() > 0.25 * size.y
}

/// The metres in a unit of a model of some `size`, and why that is in doubt.
fn likely_scale(size: DVec3, stated: Option<f64>) -> (f64, Option<String>) {
    let fits = |scale: f64| (size * scale).cmple(LARGEST).all();
    let (guess, name) = if fits(1.0) {
        (1.0, "metres")
    } else if fits(0.01) && size.z * 0.001 < LOWEST_BUILDING {
        (0.01, "centimetres")
    } else {
        (0.001, "millimetres")
    };
    match stated {
        Some(unit) if unit == guess || fits(unit) && size.max_element() * unit >= TINY => (unit, None),
        // Some programs write their own unit into every file, whatever was drawn.
        Some(unit) => {
            let length = in_metres(size.max_element() * unit);
            (guess, Some(format!("it is taken to be in {name}, for in its stated unit it would measure {length}")))
        }
        None => (guess, (guess != 1.0).then(|| format!("it is taken to be in {name}, for it is too large in metres"))),
    }
}
