//! Which of a file's layers is meant.

use glam::DVec2;

use super::{GeometryKind, Layer, MAX_LISTED};
use crate::{
    formats::FormatError,
    results::ResultKind,
    terrain::{Purpose, VectorOptions},
};

/// So many geometries tell what a layer holds, and where.
const SAMPLED: usize = 200;

/// What a layer's first features are like.
pub struct Sample {
    /// The commonest first.
    pub kinds: Vec<GeometryKind>,
    /// The median of their coordinates, which a few strays do not move.
    pub middle: Option<DVec2>,
    /// What its rows are, if the first has the columns of a result.
    pub result: Option<ResultKind>,
}

impl Sample {
    pub fn of(layer: &Layer) -> Result<Self, FormatError> {
        let (mut kinds, mut corners, mut result) = (Vec::new(), Vec::new(), None);
        (layer.features)(&mut |feature| {
            result.get_or_insert_with(|| {
                ResultKind::with_columns(|column| {
                    feature.cells.iter().any(|(name, _)| name.eq_ignore_ascii_case(column))
                })
            });
            let geometry = feature.geometry.unwrap_or_default();
            kinds.extend(geometry.kinds());
            corners.extend(geometry.corners().map(|corner| corner.truncate()).find(|corner| corner.is_finite()));
            kinds.len() < SAMPLED
        })?;
        let count = |kind: &GeometryKind| kinds.iter().filter(|other| *other == kind).count();
        let mut found: Vec<_> = GeometryKind::ALL.into_iter().filter(|kind| count(kind) > 0).collect();
        found.sort_by_key(|kind| std::cmp::Reverse(count(kind)));
        corners.sort_by(|one, other| one.x.total_cmp(&other.x));
        Ok(Self { kinds: found, middle: corners.get(corners.len() / 2).copied(), result: result.flatten() })
    }
}

/// The index of the layer that `options` name, or else of the only one that fits their purpose.
pub fn among(layers: &[Layer], options: &VectorOptions) -> Result<usize, FormatError> {
    let position = |is_meant: &dyn Fn(&str) -> bool| layers.iter().position(|layer| is_meant(&layer.name));
    let named = options.layer.as_deref().and_then(|wanted| {
        position(&|name| name == wanted).or_else(|| position(&|name| name.to_lowercase() == wanted.to_lowercase()))
    });
    if let Some(index) = named.or((layers.len() == 1 && options.layer.is_none()).then_some(0)) {
        return Ok(index);
    }

    let kinds = layers.iter().map(|layer| Ok(Sample::of(layer)?.kinds));
    let kinds = kinds.collect::<Result<Vec<_>, FormatError>>()?;
    let with = |wanted: &[GeometryKind]| -> Vec<usize> {
        (0..layers.len()).filter(|&index| kinds[index].iter().any(|kind| wanted.contains(kind))).collect()
    };
    let (fitting, subject) = match options.purpose {
        Purpose::Shapes => (with(&GeometryKind::ALL), "features"),
        Purpose::Points => (with(&[GeometryKind::Points]), "points"),
        Purpose::Buildings => (with(&[GeometryKind::Polygons]), "polygons"),
        Purpose::Streets => (with(&[GeometryKind::Lines]), "lines"),
        Purpose::Trees => match with(&[GeometryKind::Points]) {
            none if none.is_empty() => (with(&[GeometryKind::Polygons]), "polygons"),
            points => (points, "points"),
        },
    };
    let listed = |indices: Vec<usize>| {
        let entry = |&index: &usize| {
            format!("{:.80} ({})", layers[index].name, kinds[index].first().map_or("empty", |kind| kind.name()))
        };
        let more = (indices.len() > MAX_LISTED).then(|| format!("and {} more", indices.len() - MAX_LISTED));
        indices.iter().take(MAX_LISTED).map(entry).chain(more).collect::<Vec<_>>().join(", ")
    };
    let all = || listed((0..layers.len()).collect());
    Err(FormatError::Layer(match (&options.layer, &fitting[..]) {
        (Some(wanted), _) => format!("it has no layer called {wanted:.80}; choose one of {}", all()),
        (None, &[only]) => return Ok(only),
        (None, []) => format!("none of its layers has {subject}; it has {}", all()),
        (None, _) => format!("{} of its layers have {subject}; choose one of {}", fitting.len(), listed(fitting)),
    }))
}
