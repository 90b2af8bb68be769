//! The faces of roofs, the light on each, and what panels there would yield.
//!
//! | File | Does |
//! |---|---|
//! | `finding` | Chooses each roof's source |
//! | `face` | Faces from models and outlines |
//! | `sheet`, `standing`, `segments`, `tracing` | Faces from rasters and point clouds |
//! | `layout` | Where panels fit |
//! | `yields` | What they make of their light |

mod face;
mod finding;
mod layout;
mod segments;
mod sheet;
mod standing;
mod tracing;
mod yields;

use glam::DVec2;

use self::{
    face::Face,
    layout::Layout,
    yields::{OpenYear, angles, kind_of},
};
pub use self::{face::RoofDoubt, layout::Panels};
use super::{
    Chosen, Options, Schedule, SightError, Sky,
    raster::probes::{Gathered, Probe, Prober},
};
use crate::{
    geo::{LonLat, z_order},
    parallel::{self, compute},
    terrain::Terrain,
};

/// The degrees of a sector of the sky.
const SECTOR: f64 = 2.0;

/// The metres by which light is counted above a face, whose plane a raster's noise rises through.
const CLEARANCE: f64 = 0.1;

/// The square metres of roof that are shaded at a time.
const BATCH: f64 = 1_000_000.0;

/// One face of a roof.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RoofFace {
    /// The name of its building, or else a number.
    pub building: String,
    /// Its polygons, each an outline and its holes.
    pub polygons: Vec<Vec<Vec<LonLat>>>,
    /// A place on it near its middle.
    pub middle: LonLat,
    /// The metres above sea level there.
    pub elevation: f64,
    /// Square metres along its slope.
    pub area: f64,
    /// The degrees of its tilt and of its azimuth.
    pub angles: [f64; 2],
    /// The year's mean kWh/m² on it.
    pub energy: f64,
    /// The same under a flat horizon.
    pub open_energy: f64,
    /// The corners of each of its panels as seen from above, with the panel's kWh in a year.
    pub panels: Vec<([LonLat; 4], f64)>,
    /// The panels' tilt and azimuth, which are those of racks on a flat roof.
    pub panel_angles: [f64; 2],
    /// The square metres that they take.
    pub usable_area: f64,
    /// Their kWh in each month.
    pub months: [f64; 12],
    /// Why its figures are rough.
    pub doubt: Option<RoofDoubt>,
}

/// What [`roofs`] finds.
#[derive(Clone)]
#[non_exhaustive]
pub struct Roofs {
    /// With the greatest yield first, and then by their energy.
    pub faces: Vec<RoofFace>,
    /// What shades them: the terrain with the outlines that it lacked, and without those that a raster has measured.
    pub terrain: Terrain,
    /// What was left out.
    pub warnings: Vec<String>,
}

/// The roofs of some buildings in a `year` that is summed by month. `progress` hears the share that is done.
pub async fn roofs(
    terrain: &Terrain,
    (chosen, panels): (&Chosen, Panels),
    (year, sky): (&Schedule, &Sky),
    mut progress: impl FnMut(f64),
) -> Result<Roofs, SightError> {
    panels.check()?;
    let finding::Found { mut roofs, terrain, warnings } = finding::find(terrain, chosen).await?;
    let origin = |faces: &[Face]| faces[0].frame.position(DVec2::ZERO);
    roofs.sort_by_cached_key(|(_, faces)| z_order((origin(faces).0 * f64::from(u32::MAX)).as_uvec2()));
    let area = |(_, faces): &(String, Vec<Face>)| faces.iter().map(Face::area).sum::<f64>();
    let (whole, mut done, mut faces) = (roofs.iter().map(area).sum::<f64>(), 0.0, Vec::new());
    let prober =
        Prober { terrain: &terrain, zoom: Options::default().zoom_over(&terrain), clearance: CLEARANCE as f32 };

    let mut roofs = roofs.into_iter().peekable();
    while let Some(first) = roofs.peek().map(|(_, faces)| (origin(faces).to_lon_lat(), faces[0].level)) {
        // Those of a batch share one sky, so they lie near each other.
        let (mut batch, mut size) = (Vec::new(), 0.0);
        while let Some(roof) =
            roofs.next_if(|(_, faces)| size < BATCH && origin(faces).to_lon_lat().distance(first.0) < 50_000.0)
        {
            size += area(&roof);
            batch.push(roof);
        }
        let lay = move |(name, faces): &(String, Vec<Face>)| {
            (name.clone(), Vec::from_iter(faces.iter().map(|face| Laid::of(face, &panels))))
        };
        let laid = compute(move || parallel::map(&batch, lay)).await;
        let probes: Vec<_> = laid.iter().flat_map(|(_, faces)| faces).flat_map(Laid::probes).collect();
        let light = prober
            .gathered(&probes, (year, SECTOR, Some(sky)), |share| progress((done + share * size) / whole))
            .await?;
        let (year, sky) = (year.clone(), sky.clone());
        faces
            .extend(compute(move || valued(laid, &light, &OpenYear::at(first.0, first.1, &year, &sky), &panels)).await);
        done += size;
    }
    let worth = |face: &RoofFace| (face.months.iter().sum::<f64>(), face.energy * face.area);
    faces.sort_by(|a, b| worth(b).0.total_cmp(&worth(a).0).then(worth(b).1.total_cmp(&worth(a).1)));
    if faces.is_empty() { Err(finding::none_found(chosen)) } else { Ok(Roofs { faces, terrain, warnings }) }
}

/// A face with the places at which its light is counted.
struct Laid {
    face: Face,
    samples: Vec<DVec2>,
    layout: Layout,
}

impl Laid {
    fn of(face: &Face, panels: &Panels) -> Self {
        Self { samples: face.samples(), layout: Layout::of(face, panels), face: face.clone() }
    }

    /// Those of the samples, and then those of the panels.
    fn probes(&self) -> impl Iterator<Item = Probe> {
        let Self { face, samples, layout } = self;
        let probe = |at: DVec2, lift: f64, normal: glam::DVec3| {
            Probe::on(face.frame.position(at), face.level_at(at) + lift.max(CLEARANCE), normal.as_vec3())
        };
        let of_panels = layout
            .middles
            .iter()
            .map(move |&at| Probe { shield: layout.shield, ..probe(at, layout.lift, layout.normal) });
        samples.iter().map(move |&at| probe(at, 0.0, face.normal())).chain(of_panels)
    }

    /// `on_face` is the light of its samples, and each panel is its middle and its kWh in each month.
    fn report(&self, building: &str, on_face: &[Gathered], panels: &[(DVec2, [f64; 12])]) -> RoofFace {
        let Self { face, samples, layout } = self;
        let mean = |value: fn(&Gathered) -> f32| {
            on_face.iter().map(|light| f64::from(value(light))).sum::<f64>() / on_face.len() as f64
        };
        let centre = samples.iter().sum::<DVec2>() / samples.len() as f64;
        let middle =
            samples.iter().copied().min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre))).unwrap_or(centre);
        let [along, up] = layout.half_sides;
        let corners =
            |at: DVec2| [-along - up, along - up, along + up, up - along].map(|step| face.frame.place(at + step));
        RoofFace {
            building: building.into(),
            polygons: face.outlines(),
            middle: face.frame.place(middle),
            elevation: face.level_at(middle),
            area: face.area(),
            angles: angles(face.normal()),
            energy: mean(|light| light.energy.iter().sum()),
            open_energy: mean(|light| light.open_energy),
            panels: panels.iter().map(|(at, months)| (corners(*at), months.iter().sum())).collect(),
            panel_angles: angles(layout.normal),
            usable_area: (panels.len() as f64 * layout.takes).min(face.area()),
            months: std::array::from_fn(|month| panels.iter().map(|(_, months)| months[month]).sum()),
            doubt: face.doubt,
        }
    }
}

/// The faces with their best panels. `light` is that of their probes.
fn valued(roofs: Vec<(String, Vec<Laid>)>, mut light: &[Gathered], open: &OpenYear, rules: &Panels) -> Vec<RoofFace> {
    let with_panels = roofs.iter().flat_map(|(_, faces)| faces).filter(|laid| !laid.layout.middles.is_empty());
    let ratios = open.ratios(with_panels.map(|laid| kind_of(laid.layout.normal)).collect());
    let (least, mut reports) = (rules.least_light / 100.0 * open.best(), Vec::new());
    for (name, faces) in &roofs {
        let (mut on_faces, mut panels) = (Vec::new(), Vec::new());
        for (index, Laid { samples, layout, .. }) in faces.iter().enumerate() {
            on_faces.push(light.split_off(..samples.len()).unwrap_or_default());
            let own = layout.middles.iter().zip(light.split_off(..layout.middles.len()).unwrap_or_default());
            for (&at, light) in own.filter(|(_, light)| f64::from(light.energy.iter().sum::<f32>()) >= least) {
                let ratios = &ratios[&kind_of(layout.normal)];
                let months: [f64; 12] =
                    std::array::from_fn(|month| f64::from(light.energy[month]) * ratios[month] * rules.kilowatts());
                panels.push((months.iter().sum::<f64>(), index, (at, months)));
            }
        }
        panels.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut by_face = vec![Vec::new(); faces.len()];
        panels
            .into_iter()
            .take(rules.max_panels.unwrap_or(usize::MAX))
            .for_each(|(_, face, panel)| by_face[face].push(panel));
        reports.extend(
            faces
                .iter()
                .zip(on_faces)
                .zip(by_face)
                .map(|((laid, on_face), panels)| laid.report(name, on_face, &panels)),
        );
    }
    reports
}
