//! What is drawn in a scene, in words.

use crate::terrain::buildings::{features::Feature, geojson, tags};

/// The most lines in a list.
const LISTED: usize = 20;

/// The things that a proposal, or a correction of the data, adds and changes. Like ones share a line.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    lines: Vec<(String, usize)>,
    unlisted: usize,
}

impl Changes {
    /// Notes a feature, and says whether it is one that adds or changes something.
    pub fn note(&mut self, feature: &Feature) -> Result<bool, String> {
        let Some(line) = describe(feature)? else { return Ok(false) };
        match self.lines.iter().position(|(other, _)| *other == line) {
            Some(index) => self.lines[index].1 += 1,
            None if self.lines.len() < LISTED => self.lines.push((line, 1)),
            None => self.unlisted += 1,
        }
        Ok(true)
    }

    pub fn lines(&self) -> Vec<String> {
        let counted = |(line, count): &(String, usize)| match count {
            1 => line.clone(),
            _ => format!("{line} ({count} times)"),
        };
        let rest = (self.unlisted > 0).then(|| format!("And {} more", self.unlisted));
        self.lines.iter().map(counted).chain(rest).collect()
    }
}

fn describe(feature: &Feature) -> Result<Option<String>, String> {
    let named = |unnamed: &str| match feature.tag("name") {
        "" => unnamed.to_owned(),
        name => format!("“{name:.80}”"),
    };
    let metres = |key: &str| feature.tag(key).parse::<f64>().unwrap_or(0.0);
    let height = tags::height(feature.tags).map(|metres| format!("{metres:.1} m"));
    let high = height.as_ref().map_or(String::new(), |height| format!(", {height} high"));
    let way = |key: &str, opposite: &str| {
        format!("{:.1} m {}", metres(key).abs(), if metres(key) < 0.0 { opposite } else { key })
    };
    Ok(Some(match &*feature.tag("kind").to_ascii_lowercase() {
        "tree" => format!("Adds {}{high}", named("a tree")),
        "remove" => format!("Removes {}", named("what is marked")),
        "lower" => format!("Lowers {} to {}", named("what is marked"), height.unwrap_or_default()),
        "height" => format!("Makes {}{}", named("what is marked"), high.trim_start_matches(',')),
        "move" => format!("Moves {} {} and {}", named("what is marked"), way("east", "west"), way("north", "south")),
        kind if kind == "building"
            || geojson::is_mesh(feature)
            || (height.is_some() && !feature.polygons()?.is_empty()) =>
        {
            format!("Adds {}{high}", named("a building"))
        }
        _ => return Ok(None),
    }))
}
