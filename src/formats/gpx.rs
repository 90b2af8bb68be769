//! GPX: the points of tracks and routes, and waypoints.

use std::borrow::Cow;

use html_escape::decode_html_entities;
use jiff::{Timestamp, civil::DateTime, tz::Offset};
use xmlparser::{ElementEnd, Token, Tokenizer};

use super::{
    FormatError, binary, invalid, line_at,
    points::parse_position,
    text_of,
    track::{MAX_TRACK_POINTS, Track},
};
use crate::geo::LonLat;

const NOT_GPX: &str = "it is not a GPX file; export it as GPX";

impl Track {
    /// Reads all tracks of a file or, if it has none, all routes.
    /// `encoding`, such as `windows-1252`, is for a file that does not declare its own.
    pub fn from_gpx_in(bytes: Vec<u8>, encoding: Option<&str>) -> Result<Self, FormatError> {
        if let Some((kind, _)) = binary::kind_of(&bytes) {
            return Err(invalid(format!("it is {kind}; give the track as GPX")));
        }
        let may_be_gpx = bytes.windows(3).any(|part| part == b"gpx");
        let text = text_of(bytes, encoding).map_err(|error| if may_be_gpx { error } else { invalid(NOT_GPX) })?;
        let start = root(&text)?;
        for (parent, tag) in [("trk", "trkpt"), ("rte", "rtept")] {
            let (mut points, mut breaks, mut offset, mut first) = (Vec::new(), Vec::new(), start, None);
            while let Some(point) = Element::next(&text, offset, tag)? {
                let at_line = |reason| invalid(format!("line {}: {reason}", line_at(text.as_bytes(), point.start)));
                let [lon, lat] = parse_position(point.lon, point.lat).map_err(at_line)?;
                let position = LonLat::new(lon, lat).map_err(|error| at_line(error.to_string()))?;
                breaks.extend((point.follows_end && first.is_some()).then_some(points.len()));
                points.push((position, point.child("time").and_then(parse_time)));
                if points.len() > MAX_TRACK_POINTS {
                    return Err(invalid("the track has more than a million points; simplify it"));
                }
                first.get_or_insert(point.start);
                offset = point.end;
            }
            if let Some(first) = first {
                let head = text[..first].rfind(&format!("<{parent}>")).unwrap_or(start);
                let name = Element::next(&text[..first], head, "name").ok().flatten();
                return Ok(Self {
                    name: name.map(|name| name.text).unwrap_or_default(),
                    points,
                    breaks,
                    ..Self::default()
                });
            }
        }
        Err(invalid("it has neither a track nor a route; waypoints alone can be opened as markers"))
    }
}

/// GPX times are UTC unless they say otherwise.
pub(super) fn parse_time(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

/// Where the `gpx` element begins, in a file that is whole.
pub(super) fn root(text: &str) -> Result<usize, FormatError> {
    let start = text.find("<gpx").ok_or_else(|| invalid(NOT_GPX))?;
    if text.contains("</gpx") { Ok(start) } else { Err(invalid("the GPX file is cut short: it has no </gpx>")) }
}

/// An element with its coordinates and the text of what it holds.
#[derive(Default)]
pub(super) struct Element<'a> {
    pub start: usize,
    pub end: usize,
    pub lon: &'a str,
    pub lat: &'a str,
    /// Whether a track, a segment or a route ends on the way to it.
    follows_end: bool,
    text: String,
    /// What lies deeper is named after the child and itself, as in `extensions_hr` and `link_href`.
    children: Vec<(Cow<'a, str>, String)>,
}

impl<'a> Element<'a> {
    /// The first element called `tag` from `offset` on.
    pub fn next(text: &'a str, offset: usize, tag: &str) -> Result<Option<Self>, FormatError> {
        let (mut element, mut open) = (Self::default(), Vec::new());
        for token in Tokenizer::from_fragment(text, offset..text.len()) {
            match token.map_err(|error| invalid(format!("line {} is not valid XML", error.pos().row)))? {
                Token::ElementStart { local, span, .. } if !open.is_empty() || local == tag => {
                    element.start = if open.is_empty() { span.start() } else { element.start };
                    open.push(local.as_str());
                }
                Token::Attribute { local, value, .. } if open.len() == 1 && local == "lon" => {
                    element.lon = value.as_str()
                }
                Token::Attribute { local, value, .. } if open.len() == 1 && local == "lat" => {
                    element.lat = value.as_str()
                }
                Token::Attribute { prefix, local, value, .. }
                    if open.len() > 1 && prefix != "xmlns" && local != "xmlns" =>
                {
                    element.add_text(&[open[0], open[1], local.as_str()], &decode_html_entities(value.as_str()));
                }
                Token::Text { text } if !text.trim().is_empty() => {
                    element.add_text(&open, &decode_html_entities(text.as_str()))
                }
                Token::Cdata { text, .. } => element.add_text(&open, &text),
                Token::ElementEnd { end: ElementEnd::Close(_, name), .. } if open.is_empty() => {
                    element.follows_end |= ["trk", "trkseg", "rte"].contains(&name.as_str());
                }
                Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, span } => {
                    let closes_the_element = open.len() == 1;
                    open.pop();
                    if closes_the_element {
                        return Ok(Some(Self { end: span.end(), text: element.text.trim().into(), ..element }));
                    }
                }
                _ => {}
            }
        }
        if open.is_empty() { Ok(None) } else { Err(invalid(format!("a <{tag}> is never closed"))) }
    }

    /// `path` runs from this element down. Several texts under one name are listed.
    fn add_text(&mut self, path: &[&'a str], text: &str) {
        let name = match *path {
            [] => return,
            [_] => return self.text += text,
            [_, child] => Cow::Borrowed(child),
            [_, child, .., own] => format!("{child}_{own}").into(),
        };
        match self.children.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => earlier.extend([if path.len() > 2 { " " } else { "" }, text]),
            None => self.children.push((name, text.into())),
        }
    }

    /// The names under which it holds text.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.children.iter().map(|(name, _)| &**name)
    }

    /// The text of a child.
    pub fn child(&self, tag: &str) -> Option<&str> {
        self.children.iter().find(|(name, _)| *name == tag).map(|(_, text)| text.trim())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> Result<Track, FormatError> {
        Track::from_gpx_in(format!("\u{feff}<?xml version=\"1.0\"?>\n<gpx>{body}</gpx>").into(), None)
    }

    #[test]
    fn segments_stay_apart_and_times_are_utc_unless_they_say_otherwise() {
        let track = read(
            "<wpt lat='1' lon='1'><name>Hut</name></wpt><trk><name>Up &amp; d&#xF6;wn</name>
            <trkseg><trkpt lon='11' lat='47'><time>2026-01-01T10:00:00+01:00</time></trkpt></trkseg>
            <trkseg><trkpt lat='47.1' lon='11'><time> 2026-01-01T09:30:00 </time></trkpt><trkpt lat='47.2' lon='11'/></trkseg></trk>",
        );
        let Track { name, points, breaks, .. } = track.unwrap();
        let times: Vec<_> = points.iter().map(|(_, time)| time.map(|time| time.as_second() % 86_400)).collect();
        assert_eq!((name.as_str(), points[1].0.lat), ("Up & döwn", 47.1));
        assert_eq!(breaks, [1]);
        assert_eq!(times, [Some(32_400), Some(34_200), None]);
    }

    #[test]
    fn a_route_stands_in_for_a_track() {
        assert_eq!(
            read("<rte><rtept lat='1' lon='2'/></rte>").unwrap().points,
            [(LonLat { lon: 2.0, lat: 1.0 }, None)]
        );
    }

    #[test]
    fn what_is_wrong_is_named() {
        let complaint = |result: Result<Track, FormatError>| result.unwrap_err().to_string();
        assert!(complaint(read("<wpt lat='1' lon='2'/>")).contains("neither a track nor a route"));
        assert!(complaint(read("\n<trkpt lat='x' lon='2'/>")).starts_with("line 3: "));
        assert!(complaint(read("\n<trkpt lat=1>")).starts_with("line 3 "));
        assert!(complaint(Track::from_gpx_in(b"<gpx><trkpt lat='1' lon='2'/>".into(), None)).contains("cut short"));
        assert!(complaint(Track::from_gpx_in(b"<kml/>".into(), None)).contains("not a GPX"));
        assert!(
            complaint(Track::from_gpx_in(b"\x0c \0\0\0\0\0\0.FIT\xff".into(), None))
                .ends_with("FIT file; give the track as GPX")
        );
    }
}
