//! A table as a map in one page, which needs no other file and asks no server unless its reader wants a basemap.

use html_escape::encode_text;
use serde::{Deserialize, Serialize};

use super::{FeatureCollection, Geometry};

/// What a page says beside its table. All is plain text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// Its heading.
    pub title: String,
    /// Whom the data is from.
    pub credit: String,
    /// What the figures take for granted, and why they may be wrong.
    pub notes: Vec<String>,
    /// Outlines that are drawn as buildings.
    pub buildings: Vec<Geometry>,
}

/// The HTML.
pub fn map_page<Row: Serialize>(table: &FeatureCollection<Row>, about: &About) -> String {
    // Within a script, only `<` could end the data.
    let data = serde_json::to_string(&(table, about)).unwrap_or_default().replace('<', "\\u003c");
    format!(
        include_str!("page.html"),
        title = encode_text(&about.title),
        style = include_str!("page.css"),
        data = data,
        script = include_str!("page.js"),
    )
}
