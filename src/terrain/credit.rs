//! Credits, which a terrain keeps as HTML, to and from plain text.

/// The credit that whatever is made from OpenStreetMap must carry.
pub(super) const OPEN_STREET_MAP: &str = "© OpenStreetMap contributors";

/// The credit of some GeoJSON, going by its first features.
pub(super) fn of_features(geojson: &[u8]) -> &'static str {
    let start = String::from_utf8_lossy(&geojson[..geojson.len().min(1 << 16)]);
    if start.contains("\"osm_id\"") { OPEN_STREET_MAP } else { "" }
}

/// A credit without its HTML. What is in angle brackets but is no tag, such as an e-mail address, stays.
pub fn plain_text(html: &str) -> String {
    const TAGS: &str = "a abbr b br cite div em font i img p small span strong sub sup u";
    let mut parts = html.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = part.trim_start_matches('/').split([' ', '\t', '\n', '/', '>']).next().unwrap_or_default();
        match part.split_once('>').filter(|_| TAGS.split(' ').any(|tag| tag.eq_ignore_ascii_case(name))) {
            Some((_, rest)) => text.extend([if name.eq_ignore_ascii_case("br") { " " } else { "" }, rest]),
            None => text.extend(["<", part]),
        }
    }
    html_escape::decode_html_entities(&text).replace('\u{a0}', " ")
}

/// As [`plain_text`], followed by the `title` of each link: the full wording, which a file's metadata has room for.
pub fn full_text(html: &str) -> String {
    let titles = html.split(" title=\"").skip(1).filter_map(|rest| Some(plain_text(rest.split_once('"')?.0)));
    std::iter::once(plain_text(html)).chain(titles).collect::<Vec<_>>().join(". ")
}

/// A credit that is plain text, as the HTML in which terrains keep theirs.
pub fn as_html(text: &str) -> String {
    html_escape::encode_text(text).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credit_loses_its_tags_and_nothing_else() {
        assert_eq!(plain_text("<a href='x'>&#169; LDBV</a>&nbsp;2026 &amp;amp; R&D"), "© LDBV 2026 &amp; R&D");
        assert_eq!(plain_text("Jo <jo@example.org>, <a@b>, 1 < 2 > 0"), "Jo <jo@example.org>, <a@b>, 1 < 2 > 0");
    }

    #[test]
    fn mapterhorn_s_credit_leads_to_its_sources_even_without_a_link() {
        let credit = crate::terrain::TileJson::preset("mapterhorn").unwrap().attribution;
        assert!(plain_text(&credit).ends_with("mapterhorn.com/attribution"));
        assert!(full_text(&credit).contains("Produced using Copernicus WorldDEM-30 © DLR e.V. 2010-2014 and © Airbus"));
    }

    #[test]
    fn the_full_credit_of_aws_has_its_providers_statements() {
        let credit = crate::terrain::TileJson::preset("aws").unwrap().attribution;
        let statement = "Norway terrain data © Kartverket; United Kingdom terrain data © Environment Agency copyright";
        assert!(full_text(&credit).contains(statement) && !plain_text(&credit).contains(statement));
        assert!(
            plain_text(&credit).ends_with("© Kartverket, © Environment Agency") && !full_text(&credit).contains('<')
        );
    }
}
