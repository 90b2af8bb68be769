//! Many lines and polygons over a few days. Their places are so many, and lie so close, that they are swept as a map's cells are.

use glam::Vec3;
use jiff::SignedDuration;

use super::{Site, observer::Observed};
use crate::{
    geo::LonLat,
    sight::{
        Options, Schedule, SightError, Span, Stand,
        eye::{Eye, many::each_eye},
        raster::probes::{FEW_DAYS, Probe, Prober},
    },
    terrain::{Terrain, buildings::Estimate, town::EXACT_ZOOM},
    visibility::rays::Surroundings,
};

/// Fewer places than this are followed one by one, to the second.
pub const LEAST_PLACES: usize = 10_000;

/// About so many places are in memory at a time.
pub const BATCH: usize = 1 << 18;

/// In minutes.
const STEP: f64 = 2.0;

/// Whether a site with some `period` can be swept at a terrain zoom.
pub fn suits(terrain: &Terrain, zoom: u8, site: &Site, period: &[Span]) -> bool {
    let minutes = period
        .first()
        .zip(period.last())
        .map(|(first, last)| last.end.duration_since(first.start).as_secs_f64() / 60.0);
    let is_short = minutes.is_some_and(|minutes| minutes > 0.0 && minutes <= FEW_DAYS);
    site.places.len() > 1 && site.facing.is_none() && is_short && (zoom >= EXACT_ZOOM || terrain.town().is_none())
}

/// What each of some places with ground stands on, and its sun. `progress` hears the share that is done.
pub async fn observe(
    terrain: &Terrain,
    places: &[(LonLat, Options)],
    period: &[Span],
    options: &Options,
    mut progress: impl FnMut(f64),
) -> Result<Vec<Option<(Stand, Observed)>>, SightError> {
    let place = |index: usize| (places[index].0, places[index].1, ());
    let stand = |around: &Surroundings, eye: Eye, _: &()| (eye, around.vicinity.has_spread());
    let eyes = each_eye(terrain, (places.len(), place), options, stand, |_| ()).await?;
    let open = || eyes.iter().flatten().map(|(eye, _)| eye).filter(|eye| !eye.is_shut_in);
    let probes_of =
        |level: fn(&Eye) -> f64| Vec::from_iter(open().map(|eye| Probe::on(eye.position, level(eye), Vec3::ZERO)));
    let (schedule, zoom) = (Schedule::of_spans(period)?, options.zoom_over(terrain));

    let has_spread = eyes.iter().flatten().any(|&(_, has_spread)| has_spread);
    let passes = if has_spread { 3.0 } else { 1.0 };
    let prober = Prober { terrain, zoom, clearance: 0.0 };
    let likely =
        prober.sunlit(&probes_of(|eye| eye.level), (&schedule, STEP), |share| progress(share / passes)).await?;
    let mut ranges: Vec<_> = likely.iter().map(|sunlit| [sunlit.hours; 2]).collect();
    for (pass, estimate) in [(1.0, Estimate::Low), (2.0, Estimate::High)].into_iter().filter(|_| has_spread) {
        // A place on a guessed roof takes that roof's high estimate both times, so that its own walls never shade it.
        let (prober, probes) =
            (Prober { terrain: &terrain.under(estimate), ..prober }, probes_of(|eye| eye.estimates()[0].level));
        let other = prober.sunlit(&probes, (&schedule, STEP), |share| progress((pass + share) / passes)).await?;
        ranges
            .iter_mut()
            .zip(other)
            .for_each(|(range, other)| *range = [range[0].min(other.hours), range[1].max(other.hours)]);
    }

    let mut found = likely.into_iter().zip(ranges);
    let instant = |hours: f32| period[0].start + SignedDuration::from_secs((hours * 3600.0).round() as i64);
    let mut observed = |(eye, _): &(Eye, bool)| {
        let (sunlit, range) = if eye.is_shut_in { Default::default() } else { found.next().unwrap_or_default() };
        let (hours, hours_range) = (sunlit.hours.into(), range.map(f64::from));
        let sunlit = sunlit.ends.map(|[first, last]| Span { start: instant(first), end: instant(last) });
        (eye.stand(), Observed { hours, hours_range, sunlit, spans: Vec::new(), sky_component: f64::NAN })
    };
    Ok(eyes.iter().map(|eye| eye.as_ref().map(&mut observed)).collect())
}
