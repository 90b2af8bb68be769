//! Shadow plans: the raster engine's light as a picture, under outlines, marks, a north arrow and a scale.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use glam::{DVec2, UVec2, Vec3};
use image::{ExtendedColorType, ImageEncoder, codecs::png};
use jiff::civil::DateTime;

use super::{
    Brief, Clock, StudyOptions,
    brief::nearest_copy,
    labels::{Labels, label},
};
use crate::{
    geo::{
        Area, TileRange,
        polygon::{self, Ring},
    },
    sight::{Backend, Grid, ImageShader, RasterSettings, SightError},
    sun::{Sun, SunPosition},
    terrain::{Terrain, Thing, town::EXACT_ZOOM},
};

/// The pixels along a plan's side, which are also the units of its drawing.
pub const SIDE: u32 = 600;

/// A plan reaches so many times the height of what is proposed beyond it, within these metres.
const MARGIN: (f64, [f64; 2]) = (2.5, [20.0, 300.0]);

/// As `style.css` has them for the key.
const SUN: Vec3 = Vec3::new(253.0, 250.0, 240.0);
const SHADE: Vec3 = Vec3::new(150.0, 160.0, 182.0);
const LOST: Vec3 = Vec3::new(226.0, 88.0, 52.0);
const GAINED: Vec3 = Vec3::new(250.0, 208.0, 40.0);
const UNKNOWN: Vec3 = Vec3::new(225.0, 205.0, 225.0);

#[derive(Clone, Debug)]
pub struct Plans {
    /// SVG groups that every plan uses: `side0` and `side1` with the things before and after, and `marks`.
    pub drawings: String,
    /// Date by date.
    pub moments: Vec<Moment>,
    /// In metres.
    pub pixel: f64,
    pub has_unknown_ground: bool,
    pub has_panels: bool,
}

#[derive(Clone, Debug)]
pub struct Moment {
    pub shown: DateTime,
    pub sun: SunPosition,
    /// A `data:` URL for each side. There is none while the sun is down.
    pub pictures: Vec<String>,
}

impl Plans {
    /// `progress` hears each further share that is done.
    pub(super) async fn draw(
        brief: &Brief,
        sides: &[&Terrain],
        options: &StudyOptions,
        clock: Clock<'_>,
        mut progress: impl FnMut(f64),
    ) -> Result<Self, SightError> {
        let (at, (reach, [least, most])) = (brief.position(), MARGIN);
        let margin = (reach * f64::from(brief.proposal.highest())).clamp(least, most);
        let half = brief.area.half_size.max_element() + margin / at.metres_per_unit().x;
        let grid = Grid {
            area: Area::between(brief.area.centre.0 - half, brief.area.centre.0 + half),
            size: UVec2::splat(SIDE),
        };

        let (mut moments, mut suns) = (Vec::new(), Vec::new());
        for shown in options.dates.iter().flat_map(|day| options.times.iter().map(|&time| day.to_datetime(time))) {
            let sun = Sun::at(clock.instant(shown)?)?;
            moments.push(Moment { shown, sun: sun.position(at, 0.0), pictures: Vec::new() });
            suns.extend((sun.position(at, 0.0).altitude.0 > 0.0).then_some(sun));
        }
        let (mut lights, mut things) = (Vec::new(), Vec::new());
        for terrain in sides {
            lights.push(light(terrain, grid, &suns, |share| progress(share / sides.len() as f64)).await?);
            things.push(things_in(terrain, grid.area).await?);
        }
        for (index, moment) in moments.iter_mut().filter(|moment| moment.sun.altitude.0 > 0.0).enumerate() {
            moment.pictures = lights.iter().map(|side| picture(&lights[0][index], &side[index])).collect();
        }
        let pen = Pen { corner: grid.area.extent().0, pixel: grid.pixel_size().x };
        let pixel = pen.pixel * at.metres_per_unit().x;
        let has_unknown_ground = lights[0].iter().take(1).flatten().any(|&light| light == NO_GROUND);
        let has_panels = brief.roofs.iter().any(|roof| !roof.layout.panels.is_empty());
        let drawings = pen.things(&things) + &pen.marks(brief, pixel);
        Ok(Self { drawings, moments, pixel, has_unknown_ground, has_panels })
    }
}

/// Light is kept in so many steps, and unknown ground as the next.
const FULL: u8 = 32;
const NO_GROUND: u8 = FULL + 1;

/// The light of each pixel under each sun.
async fn light(
    terrain: &Terrain,
    grid: Grid,
    suns: &[Sun],
    mut progress: impl FnMut(f64),
) -> Result<Vec<Vec<u8>>, SightError> {
    let settings = RasterSettings { backend: Backend::Cpu, ..RasterSettings::default() };
    let shader = ImageShader::load(terrain, grid, &settings).await?;
    let steps = |light: f32| if light.is_nan() { NO_GROUND } else { (light * f32::from(FULL)).round() as u8 };
    let mut images = Vec::new();
    for &sun in suns {
        images.push(shader.sunlight(sun, true, suns.len()).await.into_iter().map(steps).collect());
    }
    progress(1.0);
    Ok(images)
}

/// Shade that both have is grey. What only `after` has, and what only `before` has, get their own colours.
fn picture(before: &[u8], after: &[u8]) -> String {
    let colour = |(&before, &after): (&u8, &u8)| {
        let [was, is] = [before, after].map(|steps| f32::from(steps) / f32::from(FULL));
        let mixed =
            SUN * was.min(is) + SHADE * (1.0 - was.max(is)) + LOST * (was - is).max(0.0) + GAINED * (is - was).max(0.0);
        if before.max(after) == NO_GROUND { UNKNOWN } else { mixed }.to_array().map(|channel| channel.round() as u8)
    };
    let (pixels, mut bytes): (Vec<_>, _) = (before.iter().zip(after).flat_map(colour).collect(), Vec::new());
    let encoder =
        png::PngEncoder::new_with_quality(&mut bytes, png::CompressionType::Level(6), png::FilterType::NoFilter);
    // Writing to memory cannot fail.
    let _ = encoder.write_image(&pixels, SIDE, SIDE, ExtendedColorType::Rgb8);
    format!("data:image/png;base64,{}", STANDARD.encode(bytes))
}

/// By their ids.
type Things = BTreeMap<u64, Arc<Thing>>;

async fn things_in(terrain: &Terrain, area: Area) -> Result<Things, SightError> {
    let ((min, max), mut things) = (area.extent(), Things::new());
    for id in TileRange::covering(area, EXACT_ZOOM).ids() {
        let shown = terrain.things(id).await?.into_iter().filter(|thing| {
            let shift = nearest_copy(thing.middle(), min) - thing.middle();
            (thing.min + shift).cmplt(max).all() && (thing.max + shift).cmpgt(min).all()
        });
        things.extend(shown.map(|thing| (thing.id(), thing)));
    }
    Ok(things)
}

/// An SVG path of rings in a plan's pixels.
fn path(rings: &[Ring], class: &str) -> String {
    let line = |ring: &Ring| {
        format!("M{}Z", Vec::from_iter(ring.iter().map(|at| format!("{:.1} {:.1}", at.x, at.y))).join(" "))
    };
    format!(r#"<path class="{class}" d="{}"/>"#, rings.iter().map(line).collect::<String>())
}

/// Draws Mercator positions in a plan's pixels.
struct Pen {
    corner: DVec2,
    pixel: f64,
}

impl Pen {
    fn at(&self, position: DVec2) -> DVec2 {
        (nearest_copy(position, self.corner) - self.corner) / self.pixel
    }

    fn rings(&self, rings: &[Ring]) -> Vec<Ring> {
        rings.iter().map(|ring| ring.iter().map(|&corner| self.at(corner)).collect()).collect()
    }

    /// A mesh is the outline of all its faces, as seen from above.
    fn shape(&self, thing: &Thing, class: &str) -> String {
        let (rings, mesh): (Vec<Ring>, _) = match thing.triangles() {
            [] => (self.rings(thing.rings()), ""),
            triangles => {
                let faces = triangles.iter().map(|corners| corners.map(|corner| self.at(corner.truncate())).to_vec());
                let faces: Vec<_> = faces.filter(|face| polygon::signed_area(face).abs() > 1e-4).collect();
                let outline = polygon::difference(&faces, &[]).into_iter().flatten();
                (outline.filter(|ring| polygon::signed_area(ring).abs() > 4.0).collect(), " mesh")
            }
        };
        path(&rings, &format!("{class}{mesh}"))
    }

    fn things(&self, sides: &[Things]) -> String {
        let (before, after) = (&sides[0], &sides[sides.len() - 1]);
        let drawn = |things: &Things, other: &Things, is_shared: bool, class: &str| -> String {
            let chosen = things.iter().filter(|(id, _)| other.contains_key(id) == is_shared);
            chosen
                .map(|(_, thing)| {
                    self.shape(thing, &format!("{}{class}", if thing.is_tree() { "tree" } else { "building" }))
                })
                .collect()
        };
        let (kept, going) = (drawn(before, after, true, ""), drawn(before, after, false, ""));
        let changed = drawn(before, after, false, " gone") + &drawn(after, before, false, " new");
        format!(
            r##"<g id="kept">{kept}</g><g id="side0"><use href="#kept"/>{going}</g><g id="side1"><use href="#kept"/>{changed}</g>"##
        )
    }

    /// `pixel` is in metres.
    fn marks(&self, brief: &Brief, pixel: f64) -> String {
        let mut marks = String::from(r#"<g id="marks">"#);
        let mut labels = Labels::default();
        for (number, garden) in (1..).zip(&brief.gardens) {
            marks.extend(garden.parts.iter().map(|part| self.shape(part, "garden")));
            labels.add(self.at(garden.parts[0].inside()), None, ('G', number));
        }
        for (number, window) in (1..).zip(&brief.windows) {
            let outward = DVec2::from_angle((window.facing - 90.0).to_radians());
            labels.add(self.at(window.at.to_mercator().0), Some(outward), ('W', number));
        }
        for (number, roof) in (1..).zip(&brief.roofs) {
            let layers = [(&roof.layout.outline, "face"), (&roof.layout.panels, "panels")];
            marks.extend(layers.map(|(rings, class)| path(&self.rings(rings), class)));
            labels.add(self.at(roof.at.to_mercator().0), Some(DVec2::NEG_Y), ('R', number));
        }
        marks += &labels.to_svg();
        let rounds = [1.0, 10.0, 100.0].into_iter().flat_map(|power| [power, 2.0 * power, 5.0 * power]);
        let metres = rounds.take_while(|metres| metres / pixel <= f64::from(SIDE) / 3.5).last().unwrap_or(1.0);
        let (length, foot, right) = (metres / pixel, SIDE - 18, SIDE - 30);
        marks += &format!(r#"<path class="scale" d="M20 {}v8h{length:.1}v-8"/>"#, foot - 8);
        marks += &label(DVec2::new(20.0 + length / 2.0, f64::from(foot) - 16.0), &format!("{metres} m"));
        marks += &format!(r#"<path class="north" d="M{right} 36l10 32-10-7-10 7z"/>"#);
        marks + &label(DVec2::new(right.into(), 22.0), "N") + "</g>"
    }
}
