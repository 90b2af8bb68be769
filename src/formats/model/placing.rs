//! Gives a glTF, OBJ or IFC model its upward axis, its size and its place.

use glam::DVec3;

use super::{
    Building, FileInfo, FormatError, Mesh, Model, ModelOptions, extent,
    frame::{Mapping, Placing, upright},
    in_metres, invalid,
};
use crate::formats::{
    info::{counted, in_words},
    units::name_of_unit,
};

/// The widest and the highest model in metres.
const LARGEST: DVec3 = DVec3::new(2000.0, 2000.0, 1000.0);

/// Few designs are wider or higher, but a house in inches is.
const VAST: DVec3 = DVec3::new(600.0, 600.0, 200.0);

/// Nothing is worth placing that is smaller every way, in metres.
const TINY: f64 = 1.0;

/// A building is higher, in metres.
const LOWEST_BUILDING: f64 = 1.5;

pub fn place(name: &str, mesh: Mesh, options: &ModelOptions) -> Result<Model, FormatError> {
    let Mesh { mut triangles, mut warnings, mut contents, own_place, windows, .. } = mesh;
    let is_ifc = own_place.is_some();
    let (raise, scale) = (options.raise, options.scale.or(mesh.unit.filter(|_| is_ifc)));
    let turn = options.turn + own_place.as_ref().map_or(0.0, |own| own.turn);
    if triangles.is_empty() {
        let reason =
            warnings.first().map_or("a model must be IFC, CityJSON, glTF or OBJ with surfaces", String::as_str);
        return Err(invalid(format!("it has no faces; {reason}")));
    } else if !triangles.as_flattened().iter().all(|corner| corner.is_finite()) {
        return Err(invalid("some of its coordinates are no numbers"));
    } else if !(turn.is_finite() && raise.abs() <= LARGEST.z && scale.is_none_or(|scale| scale > 0.0)) {
        return Err(invalid("the turn must be a number, the scale above 0, and the raise within 1,000 m"));
    }
    let own_place = own_place.filter(|_| options.at.is_none());
    let at = options.at.map(Ok).or(own_place.as_ref().map(|own| own.at.clone()));
    let at =
        at.ok_or_else(|| invalid(format!("a glTF or OBJ model has no place of its own; {}", Model::SAY_WHERE)))??;

    let z_up = ((options.z_up || options.y_up) && !is_ifc).then_some(options.z_up).or(mesh.z_up);
    if z_up.is_none() && stands_on_z(extent(&triangles)) {
        warnings.push(format!("it may lie on its side, for its z begins at 0 and its y does not; {}", Model::CHECK_UP));
    }
    let is_z_up = z_up == Some(true);
    if !is_z_up {
        triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = upright(*corner));
    }

    let (min, max) = extent(&triangles);
    let (scale, doubt) = scale.map_or_else(|| likely_scale(max - min, mesh.unit), |scale| (scale, None));
    let size = (max - min) * scale;
    let [wide, deep, high] = size.to_array().map(in_metres);
    let mut summary = format!("{high} high, {wide} wide and {deep} deep");
    if size.cmpgt(LARGEST).any() {
        return Err(invalid(format!(
            "it is {summary}, and may be 1,000 m high and 2,000 m wide; {}",
            Model::CHECK_UNIT
        )));
    }
    let is_odd = size.max_element() < TINY || size.cmpgt(VAST).any();
    let doubt = doubt.or(is_odd.then(|| format!("it is {summary}, which few buildings are")));
    warnings.extend(doubt.map(|doubt| format!("{doubt}; {}", Model::CHECK_UNIT)));

    let foot = min.midpoint(max).with_z(mesh.floor.unwrap_or(min.z));
    let placing = Placing { is_z_up, foot: foot.into(), at, raise, turn, scale };
    let map = placing.mapper();
    triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = map(*corner));

    if !windows.is_empty() {
        summary += &format!(", with {}", counted(windows.len(), "window", "windows"));
    }
    if let Some(own) = &own_place {
        summary += &format!(", at {} {}", in_words(at), own.by);
        warnings.extend(own.doubts.clone());
    }
    contents.push(counted(triangles.len(), "triangle", "triangles"));
    let [from, to] = [min, max].map(|corner| if is_z_up { corner } else { DVec3::new(corner.x, corner.z, -corner.y) });
    contents.push(format!("its own coordinates run from {:.2} to {:.2}", from.min(to) + 0.0, from.max(to) + 0.0));
    contents.extend((turn != 0.0).then(|| format!("it is turned by {:.2}° clockwise", turn.rem_euclid(360.0))));
    let details = FileInfo {
        format: mesh.format,
        contents,
        crs: own_place.as_ref().and_then(|own| own.crs.clone()),
        units: Some(format!("{}, with {} up", name_of_unit(scale), if is_z_up { 'z' } else { 'y' })),
        warnings: Vec::from_iter(mesh.passed_over),
        ..FileInfo::default()
    };
    let building = Building { name: name.into(), triangles, above_sea: false }.in_one_piece();
    Ok(Model {
        buildings: vec![building],
        is_located: own_place.is_some(),
        is_z_up,
        summary,
        warnings,
        mappings: [Some(Mapping::Placing(placing)), None],
        own_level: own_place.and_then(|own| own.sea).filter(|_| raise == 0.0).map(|sea| sea + foot.z * scale),
        windows,
        details,
        ..Model::default()
    })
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
