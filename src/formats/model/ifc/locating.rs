//! Where an IFC file says that it lies: by its map conversion, or else by its site's latitude and longitude.

use glam::{DAffine3, DVec2, DVec3};

use super::{
    FormatError, Model, OwnPlace,
    step::{Step, Value},
};
use crate::{
    formats::crs::{Definition, REMEDY},
    geo::{LonLat, Mercator},
};

/// A model that is more metres from its site's origin is drawn in a map's coordinates.
const FAR: f64 = 10_000.0;

/// The most placements that lie one in another.
const DEEPEST: usize = 100;

/// The metres in a unit of length.
pub fn metres_in(unit: Value) -> Option<f64> {
    const PREFIXES: [(&str, f64); 4] = [("MILLI", 0.001), ("CENTI", 0.01), ("DECI", 0.1), ("KILO", 1000.0)];
    let metric = |unit: Value| {
        let prefix = PREFIXES.iter().find(|(name, _)| unit.at(2).is_choice(name));
        unit.is("IFCSIUNIT").then(|| prefix.map_or(1.0, |(_, metres)| *metres))
    };
    let converted = || {
        let measure = unit.at(3).followed();
        let stated = measure.at(0).number().zip(metric(measure.at(1).followed()));
        stated.map(|(count, metres)| count * metres).or_else(|| crate::formats::units::metres_in(&unit.at(2).text()))
    };
    metric(unit).or_else(converted).filter(|metres| unit.at(1).is_choice("LENGTHUNIT") && (1e-6..=1e4).contains(metres))
}

/// The point or the direction that a value refers to.
fn vector(reference: Value) -> Option<DVec3> {
    let numbers = reference.followed().at(0);
    Some(DVec3::new(numbers.at(0).number()?, numbers.at(1).number()?, numbers.at(2).number().unwrap_or(0.0)))
}

/// The origin of a site, a building or a storey, in the model's coordinates.
pub fn origin_of(product: Value) -> DVec3 {
    let placements = std::iter::successors(Some(product.at(5).followed()), |inner| Some(inner.at(0).followed()));
    placements.take_while(|placement| placement.is("IFCLOCALPLACEMENT")).take(DEEPEST).fold(
        DVec3::ZERO,
        |at, placement| {
            let axes = placement.at(1).followed();
            let direction = |index| vector(axes.at(index)).and_then(DVec3::try_normalize);
            let (up, along) =
                if axes.is("IFCAXIS2PLACEMENT2D") { (None, direction(1)) } else { (direction(1), direction(2)) };
            let z = up.unwrap_or(DVec3::Z);
            let x = along.unwrap_or(DVec3::X).reject_from(z).normalize_or(DVec3::Y);
            DAffine3::from_cols(x, z.cross(x), z, vector(axes.at(0)).unwrap_or_default()).transform_point3(at)
        },
    )
}

/// From the model's coordinates to those of a map.
struct Conversion {
    /// Of the model's origin, in the map's unit.
    origin: DVec3,
    /// The model's x on the map.
    x_axis: DVec2,
    scale: f64,
    /// Its names and its WKT, the likeliest first.
    crs: Vec<String>,
    /// The metres in the map's unit, if that is stated.
    unit: Option<f64>,
}

impl Conversion {
    /// From its eastings, northings, height, the two parts of its x axis, and its scale.
    fn new(numbers: [Option<f64>; 6], crs: Vec<String>, unit: Option<f64>) -> Self {
        let [east, north, up, along, across, _] = numbers.map(Option::unwrap_or_default);
        let (x_axis, scale) = (DVec2::new(along, across).normalize_or(DVec2::X), numbers[5].unwrap_or(1.0));
        Self { origin: DVec3::new(east, north, up), x_axis, scale, crs, unit }
    }

    fn of_records(step: &Step) -> Option<Self> {
        let conversion = step.all("IFCMAPCONVERSION").chain(step.all("IFCMAPCONVERSIONSCALED")).next()?;
        let mut numbers = [2, 3, 4, 5, 6, 7].map(|index| conversion.at(index).number());
        numbers[5] = Some(numbers[5].unwrap_or(1.0) * conversion.at(8).number().unwrap_or(1.0));
        let crs = conversion.at(1).followed();
        let names =
            [crs.at(0), crs.at(1)].into_iter().chain(step.all("IFCWELLKNOWNTEXT").take(1).map(|text| text.at(0)));
        Some(Self::new(numbers, names.map(Value::text).collect(), metres_in(crs.at(6).followed())))
    }

    /// IFC2X3 has no such records, and buildingSMART advises two sets of properties in their place.
    fn of_properties(step: &Step) -> Option<Self> {
        let set = |name: &str| step.all("IFCPROPERTYSET").find(|set| set.at(2).text().eq_ignore_ascii_case(name));
        fn property<'a>(set: Value<'a>, name: &str) -> Option<Value<'a>> {
            let mut properties = set.at(4).items().map(Value::followed);
            Some(properties.find(|property| property.at(0).text().eq_ignore_ascii_case(name))?.at(2))
        }
        let conversion = set("ePSet_MapConversion")?;
        let names = ["Eastings", "Northings", "OrthogonalHeight", "XAxisAbscissa", "XAxisOrdinate", "Scale"];
        let of_crs = |name| Some(property(set("ePSet_ProjectedCRS")?, name)?.text());
        let crs = of_crs("Name").into_iter().chain(property(conversion, "TargetCRS").map(Value::text)).collect();
        let unit = of_crs("MapUnit").and_then(|unit| crate::formats::units::metres_in(&unit));
        Some(Self::new(names.map(|name| property(conversion, name)?.number()), crs, unit))
    }

    /// The metres in the map's unit. It is the model's unless one is stated, but many files in millimetres have their
    /// eastings in metres whatever they say. No map has its buildings within 20 km of its origin.
    fn map_unit(&self, model_unit: f64) -> f64 {
        let unit = self.unit.unwrap_or(model_unit);
        if unit < 0.1 && self.origin.truncate().abs().max_element() * unit < 20_000.0 { 1.0 } else { unit }
    }

    /// `middle` is in metres from the model's origin.
    fn locate(&self, middle: DVec2, model_unit: f64, crs: Option<&str>) -> Result<OwnPlace, String> {
        let mut names = crs.into_iter().chain(self.crs.iter().map(String::as_str).filter(|_| crs.is_none()));
        let first = names.clone().find(|name| !name.is_empty()).ok_or(format!("it names no CRS; {REMEDY}"))?;
        let known = names.find_map(|name| Some((name, Definition::parse(name).ok()?)));
        let (name, definition) = known.map_or_else(|| Definition::parse(first).map(|parsed| (first, parsed)), Ok)?;

        let unit = self.map_unit(model_unit);
        // The scale should also turn the model's unit into the map's, and often does not. Only its small rest counts.
        let scales = [self.scale * unit / model_unit, self.scale];
        let scale = scales.into_iter().find(|scale| (scale - 1.0).abs() < 0.01).unwrap_or(1.0);
        let metres = self.origin.truncate() * unit + self.x_axis.rotate(middle) * scale;
        let crs_unit =
            definition.around(metres)?.unit().ok_or(format!("its CRS {name:.80} is no projection; {REMEDY}"))?;
        // A map in survey feet is often said to be in feet.
        let on_map = metres / if (unit / crs_unit - 1.0).abs() < 1e-4 { unit } else { crs_unit };
        let crs = definition.around(on_map)?;
        let place = |at| crs.to_lon_lat(at).and_then(|at| LonLat::new(at.lon, at.lat).ok());
        let (at, along_y) = (place(on_map).zip(place(on_map + self.x_axis.perp())))
            .ok_or(format!("its CRS has no place at {on_map:.0}; {REMEDY}"))?;
        Ok(OwnPlace {
            at: Ok(at),
            turn: at.azimuth_to(along_y).0,
            sea: Some(self.origin.z * unit),
            by: "by its map conversion",
            crs: Some(format!("{name:.80}")),
            doubts: Vec::from_iter(crs.doubt(2.0).map(String::from)),
        })
    }
}

/// Degrees from a list of degrees, minutes, seconds and millionths of those. Some files give only the first its sign.
fn degrees(angle: Value) -> Option<f64> {
    let parts: Vec<_> = angle.items().take(4).map(Value::number).collect::<Option<_>>()?;
    let size: f64 = parts.iter().zip([1.0, 60.0, 3600.0, 3.6e9]).map(|(part, each)| part.abs() / each).sum();
    Some(if parts.iter().any(|part| *part < 0.0) { -size } else { size })
}

/// The degrees clockwise from true north to the model's y.
fn turn_by_true_north(step: &Step) -> Option<f64> {
    let contexts = step.all("IFCGEOMETRICREPRESENTATIONCONTEXT");
    let norths = contexts.filter_map(|context| Some((context.at(2).number() != Some(3.0), vector(context.at(5))?)));
    let (_, north) = norths.min_by_key(|(is_plan, _)| *is_plan)?;
    Some(-north.x.atan2(north.y).to_degrees())
}

fn by_site(step: &Step, middle: DVec2, unit: f64, turn: f64) -> Option<OwnPlace> {
    let place = |site: Value| LonLat::new(degrees(site.at(10))?, degrees(site.at(9))?).ok();
    let mut sites = step.all("IFCSITE").filter_map(|site| Some((site, place(site)?)));
    let (site, place) = sites.find(|(_, place)| (place.lon, place.lat) != (0.0, 0.0))?;
    let origin = origin_of(site) * unit;
    let offset = DVec2::from_angle(-turn.to_radians()).rotate(middle - origin.truncate());
    let is_far = offset.length() > FAR;
    let step = if is_far { DVec2::ZERO } else { offset * DVec2::new(1.0, -1.0) / place.metres_per_unit() };
    let far = format!(
        "it is drawn {:.0} km from its site's origin, and is put at the site itself; if those are a map's coordinates, \
         give its CRS",
        offset.length() / 1000.0
    );
    Some(OwnPlace {
        at: Ok(Mercator(place.to_mercator().0 + step).to_lon_lat()),
        turn,
        sea: site.at(11).number().map(|elevation| elevation * unit - origin.z),
        by: "by its site's latitude and longitude",
        crs: None,
        doubts: Vec::from_iter(is_far.then_some(far)),
    })
}

/// The place of the model's `middle`, which is in metres from its origin. A `crs` replaces that of its map conversion.
/// Without a conversion, it is that of the model's own coordinates.
pub fn locate(step: &Step, middle: DVec2, unit: f64, crs: Option<&str>) -> OwnPlace {
    let stated = Conversion::of_records(step).or_else(|| Conversion::of_properties(step));
    let by_x_axis = stated.as_ref().map(|conversion| -conversion.x_axis.to_angle().to_degrees());
    let turn = turn_by_true_north(step).filter(|turn| *turn != 0.0).or(by_x_axis).unwrap_or(0.0);
    // Some programs write a conversion of zeros into every file.
    let stated = stated.filter(|conversion| conversion.origin.truncate() != DVec2::ZERO || middle.length() > FAR);
    let conversion = stated.or_else(|| crs.map(|_| Conversion::new([None; 6], Vec::new(), None)));
    let unplaced = |error| OwnPlace { at: Err(error), turn, sea: None, by: "", crs: None, doubts: Vec::new() };
    match (conversion.map(|conversion| conversion.locate(middle, unit, crs)), by_site(step, middle, unit, turn)) {
        (Some(Ok(place)), _) | (None, Some(place)) => place,
        (Some(Err(reason)), Some(mut place)) if crs.is_none() => {
            place.doubts.push(format!("its map conversion is not used, since {reason}"));
            place
        }
        (Some(Err(reason)), _) => unplaced(FormatError::Crs(reason)),
        (None, None) => unplaced(FormatError::Invalid(format!(
            "it has neither a map conversion nor a site with a latitude; {}",
            Model::SAY_WHERE
        ))),
    }
}
