//! Which of several rasters a CRS or a unit is meant for.

use std::{fmt, sync::Arc};

use super::header::Described;
use crate::{
    formats::{FormatError, crs::Definition},
    geo::HeightUnit,
    terrain::{OpenOptions, Shareable},
};

/// What rasters may fail to say themselves.
///
/// The CRS and the unit fill in what files lack. They replace what files state only if there is one layer, and all its
/// files state the same. [`RasterFile::with_crs`](super::RasterFile::with_crs) always replaces it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RasterOptions {
    /// `EPSG:25830`, a PROJ string or WKT.
    pub crs: Option<String>,
    /// If some files cannot be read without it, it is theirs alone.
    pub unit: Option<HeightUnit>,
    /// Whether the heights are those of roofs and treetops rather than of bare ground.
    pub is_surface: bool,
    /// Its `cache_dir` keeps the cells of clouds on a disk, so that each is gridded once.
    pub cache: OpenOptions,
    /// Hears how far the gridding of a cloud has come.
    pub progress: Progress,
}

/// What hears the share of some work that is done. The default hears nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Listener>>);

trait Listener: Fn(f64) + Shareable {}
impl<T: Fn(f64) + Shareable> Listener for T {}

impl Progress {
    /// `listener` is called with shares from 0 to 1.
    pub fn new(listener: impl Fn(f64) + Shareable + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(super) fn tell(&self, share: f64) {
        self.0.iter().for_each(|listener| listener(share));
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Progress")
    }
}

/// A raster with the number of its layer.
pub type Layered = (usize, Described);

impl RasterOptions {
    /// Gives the CRS and the unit to the rasters that they are meant for, and says where that was in doubt.
    pub(super) fn apply(&self, rasters: &mut [Layered]) -> Result<Vec<String>, FormatError> {
        let mut warnings = Vec::new();
        let remedy = "to replace what one of them states, give it for that file alone";
        if let Some(text) = &self.crs {
            let given = Definition::parse(text).map_err(FormatError::Crs)?;
            let open: Vec<_> = rasters.iter_mut().filter(|(_, at)| !at.is_settled() && at.file.crs.is_none()).collect();
            let (lacking, stating): (Vec<_>, Vec<_>) =
                open.into_iter().partition(|(_, at)| at.facts.definition().is_none());
            let is_clear = agree(&stating, |at| at.facts.definition().cloned());
            if lacking.is_empty() && !is_clear {
                warnings.push(format!(
                    "the CRS {text:.80} is not used, since {} state their own; {remedy}",
                    names(&stating)
                ));
            }
            for (_, raster) in if lacking.is_empty() && is_clear { stating } else { lacking } {
                raster.facts.crs = Some(Ok(given.clone()));
            }
        }
        if let Some(unit) = self.unit {
            let open: Vec<_> =
                rasters.iter_mut().filter(|(_, at)| !at.is_settled() && at.file.unit.is_none()).collect();
            let (lacking, stating): (Vec<_>, Vec<_>) =
                open.into_iter().partition(|(_, at)| at.facts.height_unit().is_none());
            let (needing, silent): (Vec<_>, Vec<_>) = lacking.into_iter().partition(|(_, at)| at.facts.needs_unit());
            let mut doubt = |text: String| warnings.extend((unit != HeightUnit::Metres).then_some(text));
            let called = format!("{unit:?}").to_lowercase();
            let meant = match (needing.is_empty(), silent.is_empty()) {
                (false, true) => needing,
                (false, false) => {
                    doubt(format!(
                        "the heights of {} are taken as {called}, and of {} as metres",
                        names(&needing),
                        names(&silent)
                    ));
                    needing
                }
                (true, false) => {
                    if !agree(&silent, |_| ()) {
                        doubt(format!(
                            "the heights of {} are all taken as {called}; if that is wrong, give the unit for one file alone",
                            names(&silent)
                        ));
                    }
                    silent
                }
                (true, true) if agree(&stating, |at| at.facts.height_unit()) => stating,
                (true, true) => {
                    warnings.push(format!("the unit is not used, since {} state their own; {remedy}", names(&stating)));
                    Vec::new()
                }
            };
            meant.into_iter().for_each(|(_, raster)| raster.facts.unit = Some(Ok(unit.metres())));
        }
        Ok(warnings)
    }
}

/// Whether some rasters are of one layer, and `state` the same.
fn agree<T: PartialEq>(rasters: &[&mut Layered], state: impl Fn(&Described) -> T) -> bool {
    rasters.windows(2).all(|pair| pair[0].0 == pair[1].0 && state(&pair[0].1) == state(&pair[1].1))
}

fn names(rasters: &[&mut Layered]) -> String {
    let shown = rasters.iter().take(3).map(|(_, raster)| raster.file.name.as_str()).collect::<Vec<_>>().join(", ");
    if rasters.len() > 3 { format!("{shown} and {} more", rasters.len() - 3) } else { shown }
}
