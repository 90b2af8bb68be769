//! The EPSG codes in the many names that a CRS goes by.

/// What stands between the horizontal and the vertical part of a compound name: in a URN, in a URL, in a name of the
/// AdV, and in PROJ.
const JOINTS: [&str; 4] = [",crs:", "&2=", "*", "+"];

/// The code of a name in lower case, and that of its vertical part.
pub fn codes(name: &str) -> Option<(u32, Option<u32>)> {
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().replace("&amp;", "&");
    // Of a PROJ string, only `+init` counts.
    let name = name.strip_prefix("+init=").map_or(&*name, |rest| rest.split(" +").next().unwrap_or(rest));
    let name = name.strip_prefix("urn:ogc:def:crs,crs:").unwrap_or(name);
    let Some((across, up)) = JOINTS.iter().find_map(|joint| name.split_once(joint)) else {
        return Some((code(name)?, None));
    };
    // The AdV's heights are all in metres, as those of DHHN2016 are.
    let up = if across.starts_with("urn:adv:") { 7837 } else { code(up)? };
    Some((code(across)?, Some(up)))
}

fn code(name: &str) -> Option<u32> {
    let name = name.trim().trim_end_matches('/');
    let last = name.rsplit([':', '/', '#', ' ']).next()?;
    let zone = |prefix: &str, zones: std::ops::RangeInclusive<u32>| {
        last.strip_prefix(prefix)?.split(['-', '_']).next()?.parse().ok().filter(|zone| zones.contains(zone))
    };
    match last {
        "crs84" | "crs84h" | "wgs84" => Some(4326),
        "102100" | "900913" => Some(3857),
        _ if name.starts_with("urn:adv:") => {
            zone("etrs89_utm", 31..=33).map(|zone| 25800 + zone).or(zone("de_dhdn_3gk", 2..=5).map(|zone| 31464 + zone))
        }
        _ if name.contains("epsg") || name == last => last.trim_start_matches("epsg").parse().ok(),
        _ => None,
    }
}
