//! From a layer's coordinates to longitudes and latitudes, with a count of what gets lost on the way.

use glam::DVec2;

use super::{
    Feature, GeometryKind, Layer, MAX_LISTED,
    choice::Sample,
    geometry::{Geometry, Losses},
};
use crate::{
    formats::{
        FileInfo, FormatError,
        crs::{Crs, Definition, REMEDY},
    },
    terrain::{VectorOptions, buildings::tags},
};

pub struct Placing {
    /// `None` if the coordinates are WGS84's already.
    crs: Option<Crs>,
    name: String,
    pub is_in_feet: bool,
    /// Whether a projected CRS is stated for coordinates that could be degrees.
    looks_geographic: bool,
    losses: Losses,
    damaged: usize,
    /// The south-western and the north-eastern corner of all that was placed.
    pub extent: Option<[DVec2; 2]>,
}

/// Tables and outlines may go on beyond 180°.
pub fn is_in_degrees(at: DVec2) -> bool {
    at.x.abs() <= 360.0 && at.y.abs() <= 90.0
}

impl Placing {
    /// By the CRS that is given, or else the layer's own, or else the fallback. `middle` is where its features lie.
    pub fn of(layer: &Layer, middle: Option<DVec2>, options: &VectorOptions) -> Result<Self, FormatError> {
        let own = || Self::in_crs(layer.crs.as_deref().ok_or(format!("it names no CRS; {REMEDY}"))?, middle);
        match (&options.crs, &options.fallback_crs) {
            (Some(given), _) => Self::in_crs(given, middle),
            (None, Some(fallback)) => own().or_else(|_| Self::in_crs(fallback, middle)),
            (None, None) => own(),
        }
        .map_err(FormatError::Crs)
    }

    fn in_crs(text: &str, middle: Option<DVec2>) -> Result<Self, String> {
        let definition = Definition::parse(text)?;
        let crs = definition.around(middle.unwrap_or_default())?;
        let name = crs.code().map_or_else(|| definition.name().replace('_', " "), |code| format!("EPSG:{code}"));
        let makes_sense =
            |at: DVec2| if crs.is_geographic() { is_in_degrees(at) } else { crs.to_lon_lat(at).is_some() };
        if let Some(DVec2 { x, y }) = middle.filter(|&at| !makes_sense(at)) {
            return Err(format!("its coordinates, such as {x}, {y}, make no sense in {name}; {REMEDY}"));
        }
        Ok(Self {
            looks_geographic: !crs.is_geographic() && middle.is_some_and(is_in_degrees),
            crs: (!definition.is_wgs84()).then_some(crs),
            name,
            is_in_feet: definition.is_in_feet(),
            losses: Losses::default(),
            damaged: 0,
            extent: None,
        })
    }

    /// A feature's geometry in degrees, without the parts that are bad. `None` if that leaves nothing of what it had.
    pub fn place(&mut self, geometry: Option<Geometry>) -> Option<Geometry> {
        self.damaged += usize::from(geometry.is_none());
        let mut geometry = geometry?;
        if geometry.is_empty() {
            return Some(geometry);
        }
        for corner in geometry.corners_mut() {
            let own = Some(corner.truncate()).filter(|at| at.is_finite());
            let placed = own.and_then(|at| match &self.crs {
                // Nine decimals are a tenth of a millimetre.
                Some(crs) => crs.to_lon_lat(at).map(|at| (DVec2::new(at.lon, at.lat) * 1e9).round() / 1e9),
                None => is_in_degrees(at).then_some(at),
            });
            *corner = placed.unwrap_or(DVec2::NAN).extend(corner.z);
        }
        geometry.mend(&mut self.losses);
        for at in geometry.corners().map(|corner| corner.truncate()) {
            self.extent = Some(self.extent.map_or([at; 2], |[min, max]| [min.min(at), max.max(at)]));
        }
        (!geometry.is_empty()).then_some(geometry)
    }

    /// What is in doubt, and what has been left out so far.
    pub fn warnings(&self) -> Vec<String> {
        let doubt = self.crs.as_ref().and_then(|crs| crs.doubt(0.0)).map(String::from);
        let degrees = self.looks_geographic.then(|| {
            format!("its coordinates look like degrees, but are read in {}; if they are, give EPSG:4326", self.name)
        });
        let counted = [
            (self.losses.rings, tags::BAD_RINGS),
            (self.losses.parts, "of the points and lines have no usable coordinates, and are left out"),
            (self.damaged, "of the geometries are damaged or are of no known kind, and are left out"),
        ];
        let counted =
            counted.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
        doubt.into_iter().chain(degrees).chain(counted).collect()
    }
}

/// What some layers hold, and where. It names no format.
pub fn census(layers: &[Layer], options: &VectorOptions) -> Result<FileInfo, FormatError> {
    let (mut info, mut systems, mut units) = (FileInfo::default(), Vec::new(), Vec::new());
    for layer in layers.iter().take(MAX_LISTED) {
        let mut placing = Placing::of(layer, Sample::of(layer)?.middle, options);
        let mut tally = Tally::default();
        (layer.features)(&mut |feature| {
            tally.add(&feature);
            placing.iter_mut().for_each(|placing| drop(placing.place(feature.geometry.clone())));
            true
        })?;
        info.contents.push(format!("{:.80}: {}", layer.name, tally.line()));
        let doubts = placing.as_ref().map_or_else(|error| vec![error.to_string()], Placing::warnings);
        let prefix = if layers.len() > 1 { format!("{:.80}: ", layer.name) } else { String::new() };
        info.warnings.extend(doubts.iter().chain(&layer.warnings).map(|warning| format!("{prefix}{warning}")));

        let Ok(Placing { crs, name, is_in_feet, extent, .. }) = placing else { continue };
        let is_geographic = crs.is_none_or(|crs| crs.is_geographic());
        let unit = [(is_geographic, "degrees"), (is_in_feet, "feet")].into_iter().find(|(applies, _)| *applies);
        add_new(&mut units, unit.map_or("metres", |(_, name)| name));
        add_new(&mut systems, &name);
        if let Some([min, max]) = extent {
            let [west, south, east, north] = info.bounds.unwrap_or([min.x, min.y, max.x, max.y]);
            info.bounds = Some([west.min(min.x), south.min(min.y), east.max(max.x), north.max(max.y)]);
        }
    }
    if layers.len() > MAX_LISTED {
        info.contents.push(format!("and {} more layers", layers.len() - MAX_LISTED));
    }
    [info.crs, info.units] = [systems, units].map(|names| (!names.is_empty()).then(|| names.join(", ")));
    Ok(info)
}

fn add_new(list: &mut Vec<String>, name: &str) {
    if list.iter().all(|known| known != name) {
        list.push(name.into());
    }
}

/// The features of a layer.
#[derive(Default)]
struct Tally {
    /// By their first kind of geometry.
    kinds: [usize; 3],
    without_geometry: usize,
    with_height: usize,
    /// The first few.
    columns: Vec<String>,
}

impl Tally {
    const COLUMNS: usize = 12;

    fn add(&mut self, Feature { geometry, cells }: &Feature) {
        match geometry.as_ref().and_then(|geometry| geometry.kinds().next()) {
            Some(kind) => self.kinds[kind as usize] += 1,
            None => self.without_geometry += 1,
        }
        let texts: Vec<_> = cells.iter().map(|(_, cell)| super::text::plain(cell)).collect();
        let tags: Vec<_> = cells.iter().zip(&texts).map(|((name, _), text)| (tags::uncut(name), &**text)).collect();
        self.with_height += usize::from(tags::height(&tags).is_some_and(|height| height > 0.0));
        for (name, _) in cells {
            if self.columns.len() <= Self::COLUMNS {
                add_new(&mut self.columns, &format!("{name:.40}"));
            }
        }
    }

    /// Such as `494 polygons, 312 with a height or levels; columns height, name`.
    fn line(mut self) -> String {
        let of_kinds = GeometryKind::ALL.map(|kind| match (self.kinds[kind as usize], kind.name()) {
            (1, name) => (1, name.trim_end_matches('s')),
            several => several,
        });
        let others = [(self.without_geometry, "without a geometry"), (self.with_height, "with a height or levels")];
        let counts = of_kinds.into_iter().chain(others).filter(|(count, _)| *count > 0);
        let counts = counts.map(|(count, what)| format!("{count} {what}")).collect::<Vec<_>>().join(", ");
        if let Some(surplus) = self.columns.get_mut(Self::COLUMNS) {
            *surplus = "and more".into();
        }
        match (counts.is_empty(), self.columns.is_empty()) {
            (true, _) => "no features".into(),
            (false, true) => counts,
            (false, false) => format!("{counts}; columns {}", self.columns.join(", ")),
        }
    }
}
