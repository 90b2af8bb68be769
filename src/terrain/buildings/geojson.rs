//! Buildings from GeoJSON.

use std::collections::BTreeSet;

use glam::DVec2;

use super::{
    Thing,
    features::{self, BadParts, Feature},
    gable,
    guess::{self, PLACEHOLDER, Stated},
    tags,
};

/// The most properties that are offered as that of the heights.
const MAX_OFFERED: usize = 12;

/// The other kinds of polygon that a scene's export has beside its buildings.
const OTHER_KINDS: [&str; 6] = ["garden", "tree", "remove", "lower", "move", "height"];

/// So many buildings tell something about the heights of a whole file.
const TELLING: usize = 20;

/// Even in an old town, few buildings are so many times as high as they are wide.
const SLENDER: f64 = 2.0;

#[derive(Default)]
struct Reader<'a> {
    field: Option<&'a str>,
    /// The unit that the field's name ends in, after a colon.
    unit: Option<&'a str>,
    /// The features whose height is in that field.
    in_field: usize,
    /// Properties that could be heights, of features that state none.
    offered: BTreeSet<String>,
    default_height: Option<f32>,
    footprints: Vec<(Thing, Stated)>,
    without_height: usize,
    without_polygon: usize,
    without_size: usize,
    underground: usize,
    bad: BadParts,
}

/// The outlines, and warnings about what was left out or assumed.
pub fn read(
    bytes: &[u8],
    default_height: Option<f32>,
    field: Option<&str>,
) -> Result<(Vec<Thing>, Vec<String>), String> {
    let with_unit = field.and_then(|field| field.rsplit_once(':')).filter(|(_, unit)| tags::metres_in(unit).is_some());
    let (field, unit) = with_unit.map_or((field, None), |(field, unit)| (Some(field), Some(unit)));
    let field = field.map(tags::uncut);
    let mut reader = Reader { default_height, field, unit, ..Reader::default() };
    features::each(bytes, &mut |feature| reader.add(&feature))?;
    finished(reader, bytes)
}

/// As [`read`], with a name for each. Their heights may never be used, so it does not warn of those.
pub fn outlines(bytes: &[u8], id_field: Option<&str>) -> Result<(Vec<Thing>, Vec<String>), String> {
    let (mut reader, mut number, mut is_field_met) = (Reader::default(), 0, false);
    features::each(bytes, &mut |feature| {
        let before = reader.footprints.len();
        reader.add(&feature)?;
        let usual = || [feature.tag("name"), feature.id, feature.tag("id"), feature.tag("osm_id")];
        let names = id_field.map_or_else(usual, |field| [feature.tag(tags::uncut(field)); 4]);
        let name = names.into_iter().find(|name| !name.is_empty());
        (number, is_field_met) = (number + 1, is_field_met || name.is_some());
        let name = name.map_or_else(|| number.to_string(), String::from);
        reader.footprints[before..].iter_mut().for_each(|(thing, _)| thing.name = format!("{name:.200}"));
        Ok(())
    })?;
    match id_field.filter(|_| !is_field_met) {
        _ if number == 0 => Err("it has no features".into()),
        Some(field) => Err(format!("no feature has a value in {field:.80}; name another property as the id")),
        None => finished(Reader { without_height: 0, ..reader }, bytes),
    }
}

fn finished(reader: Reader, bytes: &[u8]) -> Result<(Vec<Thing>, Vec<String>), String> {
    let Reader { field, unit, default_height, .. } = reader;
    let Reader { mut footprints, without_height, without_polygon, without_size, in_field, offered, bad, .. } = reader;
    if let Some(refusal) = bad.beyond_degrees.clone().filter(|_| footprints.is_empty()) {
        return Err(refusal);
    }
    if footprints.is_empty() && (without_polygon + bad.rings > 0 || bytes.trim_ascii().is_empty()) {
        return Err("it has no polygons; buildings must be outlines".into());
    }
    let offered = offered.into_iter().collect::<Vec<_>>().join(", ");
    let offer = if offered.is_empty() {
        offered
    } else {
        format!("; if one of {offered} holds heights, name it as the height field")
    };
    let unused = field
        .filter(|_| in_field == 0 && !footprints.is_empty())
        .map(|field| format!("no feature has a height in {field}"));
    if let Some(unused) = unused.as_ref().filter(|_| without_height > 0) {
        return Err(format!("{unused}{offer}"));
    }
    let offer = if in_field == 0 && 2 * without_height > footprints.len() { &offer } else { "" };
    let fate =
        default_height.map_or("guessed from their neighbours".into(), |height| format!("taken to be {height} m high"));
    let counted = [
        (without_polygon, "are not polygons, and are left out".into()),
        (without_size, "have no area or no height, and are left out".into()),
        (reader.underground, "lie underground, and are left out".into()),
        (without_height, format!("state no readable height or levels, and are {fate}{offer}")),
        (
            suspect_placeholders(&mut footprints),
            "are exactly 5 m high, which basemaps give a building without a mapped height, so answers come with a \
             range; empty those heights to have them guessed"
                .into(),
        ),
    ];
    let counted = counted.into_iter().filter(|(count, _)| *count > 0);
    let in_feet = (unit.is_none() && are_slender(&footprints)).then(|| {
        let field = field.unwrap_or("height");
        format!("most buildings are over twice as high as they are wide; if heights are feet, name {field}:ft as the height field")
    });
    let warnings = in_feet.into_iter().chain(counted.map(|(count, what)| format!("{count} of the features {what}")));
    Ok((guess::completed(footprints, default_height), warnings.chain(unused).chain(bad.warning()).collect()))
}

/// Marks the buildings that are as high as a basemap's placeholder, if most are, and counts them.
fn suspect_placeholders(footprints: &mut [(Thing, Stated)]) -> usize {
    let is_suspect = |(thing, stated): &(Thing, Stated)| {
        *stated == Stated::Mapped && thing.height == PLACEHOLDER && thing.triangles().is_empty()
    };
    let count = footprints.iter().filter(|footprint| is_suspect(footprint)).count();
    if count < TELLING || 2 * count < footprints.len() {
        return 0;
    }
    footprints.iter_mut().filter(|footprint| is_suspect(footprint)).for_each(|(_, stated)| *stated = Stated::Suspect);
    count
}

/// Whether most outlines have heights that only make sense as feet.
fn are_slender(footprints: &[(Thing, Stated)]) -> bool {
    let is_slender = |(thing, stated): &&(Thing, Stated)| {
        *stated == Stated::Mapped
            && thing.triangles().is_empty()
            && thing.underside().is_none()
            && f64::from(thing.height) > SLENDER * thing.area().sqrt()
    };
    let count = footprints.iter().filter(is_slender).count();
    count >= TELLING && 2 * count > footprints.len()
}

/// The building with an outline, the metres beneath it and a height, as its feature describes it.
pub fn building(rings: Vec<Vec<DVec2>>, [underside, height]: [f32; 2], feature: &Feature) -> Option<Thing> {
    /// The work for a pitched roof grows with the square of the corners.
    const MOST_CORNERS: usize = 1000;
    let number = |key| feature.tag(key).parse::<f64>().ok().filter(|number| number.is_finite());
    let prism = Thing::new(rings, height)?.raised(underside);
    let rise = number("roof_rise").filter(|&rise| rise > 0.0 && prism.edges().count() <= MOST_CORNERS);
    let roofed = rise.and_then(|rise| gable::roofed(&prism, rise, number("ridge")));
    Some(roofed.unwrap_or(prism).named(feature.tag("name")))
}

/// Whether a feature is a mesh: triangles, whose heights count from what its property `faces` names.
pub fn is_mesh(feature: &Feature) -> bool {
    ["sea", "ground"].contains(&feature.tag("faces"))
}

/// The building of such a feature, unless it covers no ground.
pub fn mesh(feature: &Feature) -> Result<Option<Thing>, String> {
    let mesh = Thing::of_mesh(feature.triangles()?, feature.tag("faces") == "sea");
    let level = feature.tag("ground_level").parse().ok().filter(|metres: &f32| metres.abs() <= 10_000.0);
    Ok(mesh.map(|mesh| mesh.with_foot(level).named(feature.tag("name"))))
}

impl Reader<'_> {
    fn add(&mut self, feature: &Feature) -> Result<(), String> {
        if is_mesh(feature) {
            let mesh = mesh(feature)?;
            self.without_size += usize::from(mesh.is_none());
            self.footprints.extend(mesh.map(|mesh| (mesh, Stated::Mapped)));
            return Ok(());
        }
        let tags = &[self.unit.map(|unit| (tags::UNIT_KEY, unit)).as_slice(), feature.tags].concat();
        let height = self.height_in(tags);
        if !feature.has_polygons() || OTHER_KINDS.contains(&feature.tag("kind")) {
            self.without_polygon += 1;
            return Ok(());
        } else if ["true", "True", "1"].contains(&feature.tag("is_underground")) {
            self.underground += 1;
            return Ok(());
        }
        let (_, polygons) = feature.sound_parts(&mut self.bad);
        self.without_height += usize::from(height.is_none() && !polygons.is_empty());
        let stated = if height.is_some() { Stated::Mapped } else { Stated::Missing };
        for rings in polygons {
            let is_raised = tags::underside(tags, self.default_height) > 0.0;
            let footprint = match height.or(self.default_height.filter(|_| !is_raised)) {
                Some(height) => building(rings, [tags::underside(tags, Some(height)), height], feature),
                None => guess::unmeasured(rings, tags, self.default_height).map(|it| it.named(feature.tag("name"))),
            };
            self.without_size += usize::from(footprint.is_none());
            self.footprints.extend(footprint.map(|footprint| (footprint, stated)));
        }
        Ok(())
    }

    fn height_in(&mut self, tags: &[(&str, &str)]) -> Option<f32> {
        if self.field.is_none() && tags::has_placeholder(tags) {
            return None;
        }
        let named = self.field.and_then(|field| tags::height_under(tags, &[field]));
        self.in_field += usize::from(named.is_some());
        let height = named.filter(|&height| height > 0.0).or_else(|| tags::height(tags)).or(named);
        for tag in tags.iter().filter(|_| height.is_none()) {
            if self.offered.len() < MAX_OFFERED && tags::height_under(&[*tag], &[tag.0]).is_some() {
                self.offered.insert(format!("{:.40}", tag.0));
            }
        }
        height
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RING: &str = "[[11,47],[\"11.001\",47,600],[11.001,47.001],[11,47]]";

    #[test]
    fn polygons_take_their_features_height_or_the_default() {
        let text = format!(
            "\u{feff}{{\"features\":[{{\"properties\":{{\"height\":\"12'\"}},\"geometry\":{{\"type\":\"MultiPolygon\",\"coordinates\":[[{RING}],[{RING}]]}}}},
            {{\"type\":\"Feature\",\"properties\":null,\"geometry\":null}}]}}\n{{\"type\":\"Polygon\",\"coordinates\":[{RING}]}}"
        );
        let (footprints, warnings) = read(text.as_bytes(), Some(7.0), None).unwrap();
        assert_eq!(footprints.iter().map(|footprint| footprint.height.round()).collect::<Vec<_>>(), [4.0, 4.0, 7.0]);
        assert!(warnings[0].contains("not polygons") && warnings[1].contains("7 m high"), "{warnings:?}");
    }

    #[test]
    fn a_named_field_gives_the_heights_and_is_offered_when_there_are_none() {
        let text =
            format!(r#"{{"properties":{{"Hoehe":"21,5","use":"flats"}},"type":"Polygon","coordinates":[{RING}]}}"#);
        let (footprints, warnings) = read(text.as_bytes(), Some(7.0), Some("HOEHE")).unwrap();
        assert_eq!((footprints[0].height, warnings), (21.5, vec![]));
        assert!(read(text.as_bytes(), Some(7.0), None).unwrap().1[0].contains("if one of Hoehe holds heights"));
        assert!(
            read(text.as_bytes(), Some(7.0), Some("z")).err().unwrap().starts_with("no feature has a height in z; if")
        );
    }

    #[test]
    fn what_holds_no_buildings_is_refused_with_its_cause() {
        for (text, cause) in [
            ("", "no polygons"),
            (r#"{"type":"Point","coordinates":[1,2]}"#, "no polygons"),
            (r#"{"type":"Polygon","coordinates":[[[680000,5230000],[1,2],[3,4]]]}"#, "WGS84"),
            (r#"{"features":[{"#, "cut short"),
            ("<kml/>", "not GeoJSON"),
        ] {
            let message = read(text.as_bytes(), Some(7.0), None).err().unwrap();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
