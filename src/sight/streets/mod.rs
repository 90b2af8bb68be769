//! Streets cut into stretches, and stops and playgrounds, each with its shade in some hours.

use glam::{DVec2, Vec3};

use super::{
    Options, Route, Schedule, SightError, Span,
    eye::{Eye, many::each_eye},
    raster::probes::{FEW_DAYS, Probe, Prober},
    spans_above,
};
use crate::{
    geo::{Area, Degrees, LonLat, Mercator, Shape, z_order},
    terrain::{
        Cover, Streets, Terrain,
        streets::{Spot, SpotKind, Way},
    },
    visibility::rays::Surroundings,
};

/// The most stretches in an answer.
pub const MAX_STRETCHES: usize = 500_000;

/// The metres of street that are shaded at a time.
const BATCH: f64 = 500_000.0;

/// The minutes of a step in a few days, and the degrees of a sector in a longer period.
const STEP: f64 = 2.0;
const SECTOR: f64 = 1.0;

/// The metres between the places that stand for a playground.
const SPACING: f64 = 2.0;

/// The sun's centre appears on a level horizon at this true altitude.
const RISING: Degrees = Degrees(-0.57);

/// What is shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum StretchKind {
    Street,
    Stop,
    Playground,
}

/// A stretch of a street, a stop or a playground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stretch {
    /// Which of those it is.
    pub kind: StretchKind,
    /// What its source calls it, if anything.
    pub name: String,
    /// Of a street, such as `footway`.
    pub class: String,
    /// What a street has over it or under it.
    pub cover: Cover,
    /// A street's line, one point, or an outline.
    pub corners: Vec<LonLat>,
    /// Of a street.
    pub metres: f64,
    /// The mean hours of direct sun, or NaN without ground.
    pub hours: f64,
}

/// What [`street_shade`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreetShade {
    /// The streets' stretches, neighbours together, and then the stops and playgrounds.
    pub stretches: Vec<Stretch>,
    /// The hours of the period for which the sun is above a level horizon.
    pub daylight: f64,
}

/// The shade within an `area`, on stretches of about `length` metres, in a period of some spans. `progress` hears the
/// share that is done.
pub async fn street_shade(
    terrain: &Terrain,
    (streets, area, length): (&Streets, Area, f64),
    period: &[Span],
    options: &Options,
    mut progress: impl FnMut(f64),
) -> Result<StreetShade, SightError> {
    if !(3.0..=1000.0).contains(&length) {
        return Err(SightError::OutOfRange("a stretch must be 3 to 1,000 m long".into()));
    }
    let (schedule, options, mut daylight) = (Schedule::of_spans(period)?, options.for_lines(), 0.0);
    for &span in period {
        daylight += spans_above(area.centre.to_lon_lat(), span, RISING)?.iter().map(|span| span.hours()).sum::<f64>();
    }
    let within =
        |way: &'_ Way| area.clipped(&way.corners).into_iter().map(|line| cut(&line, length)).collect::<Vec<_>>();
    let mut lines: Vec<_> =
        streets.ways.iter().flat_map(|way| within(way).into_iter().map(move |line| (way, line))).collect();
    lines.retain(|(_, line)| !line.is_empty());
    let count: usize = lines.iter().map(|(_, line)| line.len()).sum();
    if count > MAX_STRETCHES {
        return Err(SightError::OutOfRange(format!(
            "these streets make {count} stretches, but 500,000 is the most; give smaller bounds, or longer stretches"
        )));
    }
    lines.sort_by_cached_key(|(_, line)| z_order((line[0][0].to_mercator().0 * f64::from(u32::MAX)).as_uvec2()));

    let (shader, mut stretches) = (Shader { terrain, schedule, options }, Vec::new());
    let mut counted = 0;
    let batch_of = |(_, line): &Line| {
        counted += line.len();
        (counted as f64 * length / BATCH) as usize
    };
    let batches: Vec<_> = lines.iter().map(batch_of).collect();
    let mut rest = &lines[..];
    for batch in batches.chunk_by(usize::eq) {
        let (done, own) = (stretches.len() as f64, rest.split_off(..batch.len()).unwrap_or_default());
        let size = own.iter().map(|(_, line)| line.len()).sum::<usize>() as f64;
        stretches.extend(shader.streets(own, |share| progress((done + share * size) / count as f64)).await?);
    }
    let spots: Vec<_> =
        streets.spots.iter().filter(|spot| area.contains(area.nearest_copy(Mercator(spot.corners[0])))).collect();
    stretches.extend(shader.spots(&spots).await?);
    Ok(StreetShade { stretches, daylight })
}

/// A way, and the corners of each of its stretches.
type Line<'a> = (&'a Way, Vec<Vec<LonLat>>);

/// A line in equal stretches of about `length` metres. One under half a metre has none.
fn cut(line: &[DVec2], length: f64) -> Vec<Vec<LonLat>> {
    let place = |at: DVec2| Mercator(at).to_lon_lat();
    let sides: Vec<_> = line.windows(2).map(|ends| place(ends[0]).distance(place(ends[1]))).collect();
    let whole: f64 = sides.iter().sum();
    let count = (whole / length).round().max(1.0);
    let (mut stretches, mut before) = (vec![vec![place(line[0])]], 0.0);
    for (ends, metres) in line.windows(2).zip(sides).filter(|&(_, metres)| metres > 0.0) {
        while let share @ ..1.0 = (stretches.len() as f64 * whole / count - before) / metres
            && (stretches.len() as f64) < count
        {
            let at = place(ends[0].lerp(ends[1], share));
            stretches.last_mut().into_iter().for_each(|stretch| stretch.push(at));
            stretches.push(vec![at]);
        }
        stretches.last_mut().into_iter().for_each(|stretch| stretch.push(place(ends[1])));
        before += metres;
    }
    if whole < 0.5 { Vec::new() } else { stretches }
}

struct Shader<'a> {
    terrain: &'a Terrain,
    schedule: Schedule,
    options: Options,
}

impl Shader<'_> {
    async fn streets(&self, lines: &[Line<'_>], progress: impl FnMut(f64)) -> Result<Vec<Stretch>, SightError> {
        let (mut track, mut breaks, mut covers, mut ends) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (way, line) in lines {
            breaks.push(track.len());
            track.push((line[0][0], None));
            for corners in line {
                ends.push([track.len() - 1, track.len() + corners.len() - 2]);
                track.extend(corners[1..].iter().map(|&corner| (corner, None)));
            }
            covers.resize(track.len(), way.cover);
        }
        let route = Route::survey_ways(self.terrain, &track, &breaks, &covers, &self.options).await?;
        let places: Vec<_> =
            (0..route.points().len()).map(|point| (route.points()[point], route.stance(point))).collect();
        let (hours, distances) = (self.hours(&places, progress).await?, route.distances());
        let stretches = lines.iter().flat_map(|(way, line)| line.iter().map(move |corners| (way, corners)));
        let stretch = |((way, corners), ends): ((&&Way, &Vec<LonLat>), [usize; 2])| {
            let [first, last] = ends.map(|corner| route.corners()[corner]);
            let steps = (first..last)
                .map(|point| (distances[point + 1] - distances[point], hours[point].midpoint(hours[point + 1])));
            Stretch {
                kind: StretchKind::Street,
                name: way.name.clone(),
                class: way.class.clone(),
                cover: way.cover,
                corners: corners.clone(),
                metres: distances[last] - distances[first],
                hours: if way.cover == Cover::Roofed { 0.0 } else { mean(steps) },
            }
        };
        Ok(stretches.zip(ends).map(stretch).collect())
    }

    async fn spots(&self, spots: &[&Spot]) -> Result<Vec<Stretch>, SightError> {
        let corners = |spot: &Spot| Vec::from_iter(spot.corners.iter().map(|&at| Mercator(at).to_lon_lat()));
        let places_of = |spot: &&Spot| match corners(spot) {
            point if point.len() == 1 => point,
            outline => Shape { polygons: vec![vec![outline]], ..Shape::default() }.samples(SPACING),
        };
        let own: Vec<_> = spots.iter().map(places_of).collect();
        let places: Vec<_> = own.iter().flatten().map(|&place| (place, self.options)).collect();
        let mut hours = self.hours(&places, |_| ()).await?.into_iter();
        let stretch = |(spot, places): (&&Spot, &Vec<LonLat>)| Stretch {
            kind: if spot.kind == SpotKind::Stop { StretchKind::Stop } else { StretchKind::Playground },
            name: spot.name.clone(),
            class: String::new(),
            cover: Cover::Open,
            corners: corners(spot),
            metres: 0.0,
            hours: mean(hours.by_ref().take(places.len()).map(|hours| (1.0, hours))),
        };
        Ok(spots.iter().zip(&own).map(stretch).collect())
    }

    /// The hours of sun at some places, or NaN without ground.
    async fn hours(&self, places: &[(LonLat, Options)], progress: impl FnMut(f64)) -> Result<Vec<f64>, SightError> {
        let Self { terrain, schedule, options } = self;
        let place = |index: usize| (places[index].0, places[index].1, ());
        let probe = |_: &Surroundings, eye: Eye, _: &()| {
            (!eye.is_shut_in).then(|| Probe::on(eye.position, eye.level, Vec3::ZERO))
        };
        let found = each_eye(terrain, (places.len(), place), options, probe, |_| ()).await?;
        let probes: Vec<_> = found.iter().flatten().flatten().copied().collect();
        let prober = Prober { terrain, zoom: options.zoom_over(terrain), clearance: 0.0 };
        let hours: Vec<_> = match schedule.minutes() <= FEW_DAYS {
            true => {
                prober.sunlit(&probes, (schedule, STEP), progress).await?.iter().map(|sunlit| sunlit.hours).collect()
            }
            false => prober
                .gathered(&probes, (schedule, SECTOR, None), progress)
                .await?
                .iter()
                .map(|light| light.hours)
                .collect(),
        };
        let mut hours = hours.into_iter().map(f64::from);
        Ok(found
            .iter()
            .map(|probe| probe.map_or(f64::NAN, |probe| probe.and_then(|_| hours.next()).unwrap_or(0.0)))
            .collect())
    }
}

/// The mean of those values that are known, each of which follows its weight.
fn mean(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let known = values.filter(|(_, value)| !value.is_nan());
    let (weights, sum) =
        known.fold((0.0, 0.0), |(weights, sum), (weight, value)| (weights + weight, sum + weight * value));
    sum / weights
}
