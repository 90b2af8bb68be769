//! What a line's properties say of it. They may be OpenStreetMap's tags, or the columns of OpenMapTiles, Overture or
//! Geofabrik's Shapefiles.

use super::{Cover, SpotKind};

/// The values of `highway` that people may walk on, unless other tags forbid it.
const FOR_WALKING: &str = "footway pedestrian path steps corridor platform crossing elevator living_street residential \
    service track road unclassified tertiary tertiary_link secondary secondary_link primary primary_link";

/// The classes, in any of those schemas, that are walked on only where other tags allow it.
const FOR_OTHERS: &str = "motorway motorway_link trunk trunk_link cycleway bridleway busway bus_guideway raceway";

/// The classes that are no ways at all.
const NO_WAYS: &str = "rail transit ferry aerialway bridge construction proposed abandoned standard_gauge narrow_gauge \
    light_rail subway tram monorail funicular";

/// The keys of OpenStreetMap's other lines.
const OTHER_LINES: [&str; 7] = ["railway", "waterway", "aerialway", "barrier", "power", "boundary", "building"];

fn is_among(value: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| word.eq_ignore_ascii_case(value))
}

#[derive(Clone, Copy)]
pub struct Tags<'a>(pub &'a [(&'a str, &'a str)]);

impl<'a> Tags<'a> {
    /// The value of a key in any letter case, or nothing. GDAL gathers most tags in one column.
    pub fn get(self, key: &str) -> &'a str {
        let own = self.0.iter().find(|(name, value)| name.eq_ignore_ascii_case(key) && *value != "null");
        let gathered = || {
            let (_, all) = self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case("other_tags"))?;
            all.split_once(&format!("\"{key}\"=>\""))?.1.split('"').next()
        };
        own.map(|(_, value)| *value).or_else(gathered).unwrap_or_default().trim()
    }

    fn is(self, key: &str, words: &str) -> bool {
        is_among(self.get(key), words)
    }

    fn is_set(self, key: &str) -> bool {
        !self.get(key).is_empty() && !self.is(key, "no n false f 0 0.0")
    }

    /// Such as `footway`, or nothing.
    pub fn class(self) -> &'a str {
        let finer = if self.is("class", "path") { "subclass" } else { "class" };
        let mut values = ["highway", "fclass", finer, "class"].into_iter().map(|key| self.get(key));
        values.find(|value| !value.is_empty()).unwrap_or_default()
    }

    /// Whether its own tags let people on foot through, or keep them out.
    fn access(self) -> Option<bool> {
        if self.is("foot", "yes designated permissive destination official") {
            Some(true)
        } else {
            (self.is("foot", "no private use_sidepath false") || self.is("access", "no private false")).then_some(false)
        }
    }

    /// A line that says nothing of itself may be walked on.
    pub fn is_walkable(self) -> bool {
        let class = self.class();
        if is_among(class, NO_WAYS) || class.ends_with("_construction") || self.is("subtype", "rail water") {
            return false;
        }
        let has_pavement = self.is("sidewalk", "yes both left right");
        self.access().unwrap_or(match self.get("highway") {
            _ if is_among(class, FOR_OTHERS) || self.is_set("motorroad") => has_pavement,
            "" if class.is_empty() => OTHER_LINES.iter().all(|key| !self.is_set(key)),
            "" => true,
            highway => is_among(highway, FOR_WALKING),
        })
    }

    /// Whether it is a square, whose rim is walked along.
    pub fn is_square(self) -> bool {
        is_among(self.class(), "pedestrian footway path platform") && self.is_walkable()
    }

    /// Whether it is a point that people on foot cannot pass.
    pub fn is_barrier(self) -> bool {
        self.is_set("barrier")
            && !self.access().unwrap_or(!self.is("barrier", "fence wall hedge") && !self.is_set("locked"))
    }

    fn is_bridge(self) -> bool {
        self.is_set("bridge") || self.is("brunnel", "bridge")
    }

    fn is_tunnel(self) -> bool {
        self.is_set("tunnel") || self.is("brunnel", "tunnel") || self.is("location", "underground")
    }

    pub fn cover(self) -> Cover {
        if self.is_tunnel() || self.is_set("covered") || self.is_set("indoor") || is_among(self.class(), "corridor") {
            Cover::Roofed
        } else if self.is_bridge() {
            Cover::Bridge
        } else {
            Cover::Open
        }
    }

    /// How many levels above the street it runs.
    pub fn layer(self) -> i8 {
        let stated = self.get("layer").parse::<f64>().ok().filter(|&layer| layer != 0.0);
        let is_buried = self.is_tunnel() && !self.is("tunnel", "building_passage");
        stated.map_or(i8::from(self.is_bridge()) - i8::from(is_buried), |layer| layer as i8)
    }

    pub fn spot(self) -> Option<SpotKind> {
        let says = |words: &str| {
            ["highway", "railway", "leisure", "subclass", "fclass", "kind"].iter().any(|key| self.is(key, words))
        };
        let stop = says("bus_stop tram_stop stop")
            .then_some(SpotKind::Stop)
            .filter(|_| !self.is("highway", "stop") && !self.is("railway", "stop"));
        stop.or(says("playground").then_some(SpotKind::Playground))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with<T>(text: &str, read: impl Fn(Tags) -> T) -> T {
        read(Tags(&text.split_whitespace().filter_map(|tag| tag.split_once('=')).collect::<Vec<_>>()))
    }

    #[test]
    fn people_walk_where_any_schema_lets_them() {
        let open = [
            "",
            "highway=Footway",
            "highway=cycleway foot=designated",
            "highway=service access=private foot=yes",
            "class=minor",
            "class=path subclass=steps",
            "highway=trunk sidewalk=both",
        ];
        let closed = [
            "highway=motorway",
            "highway=cycleway",
            "highway=primary foot=no",
            "HIGHWAY=service ACCESS=private",
            "class=rail foot=yes",
            "class=path subclass=cycleway",
            "fclass=trunk",
            "waterway=river",
            r#"highway=path other_tags="foot"=>"no""#,
        ];
        assert!(open.iter().all(|tags| with(tags, |tags| tags.is_walkable())));
        assert!(closed.iter().all(|tags| !with(tags, |tags| tags.is_walkable())));
    }

    #[test]
    fn a_passage_is_roofed_at_the_level_of_the_street() {
        let kinds =
            ["tunnel=building_passage", "covered=arcade", "tunnel=T", "brunnel=bridge", "bridge=F tunnel=F layer=0"];
        let expected =
            [(Cover::Roofed, 0), (Cover::Roofed, 0), (Cover::Roofed, -1), (Cover::Bridge, 1), (Cover::Open, 0)];
        assert_eq!(kinds.map(|tags| with(tags, |tags| (tags.cover(), tags.layer()))), expected);
    }
}
