//! A tile's buildings and trees on their way to another thread. There may be thousands, so they cross as columns.

use std::sync::Arc;

use js_sys::{Float32Array, Float64Array, Uint8Array, Uint32Array};
use serde::{Deserialize, Serialize};

use super::values::Js;
use crate::terrain::{Guess, Thing};

/// NaN stands for a number that a thing does not have.
#[derive(Serialize, Deserialize)]
pub struct ThingColumns {
    // One value for each thing.
    heights: Js<Float32Array>,
    feet: Js<Float32Array>,
    trunks: Js<Float32Array>,
    undersides: Js<Float32Array>,
    /// Two values for each thing.
    anchors: Js<Float64Array>,
    evergreen: Js<Uint8Array>,
    low_guesses: Js<Float32Array>,
    high_guesses: Js<Float32Array>,
    ring_counts: Js<Uint32Array>,
    triangle_counts: Js<Uint32Array>,
    name_lengths: Js<Uint32Array>,
    // What those count, of one thing after another.
    ring_lengths: Js<Uint32Array>,
    ring_corners: Js<Float64Array>,
    triangle_corners: Js<Float64Array>,
    names: String,
}

impl ThingColumns {
    pub fn of(things: &[Arc<Thing>]) -> Self {
        let numbers = |of: fn(&Thing) -> Option<f32>| things.iter().map(|it| of(it).unwrap_or(f32::NAN)).collect();
        let counts = |of: fn(&Thing) -> usize| things.iter().map(|thing| of(thing) as u32).collect();
        let (mut ring_lengths, mut ring_corners, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for thing in things {
            for ring in thing.rings() {
                ring_lengths.push(ring.len() as u32);
                ring_corners.extend_from_slice(ring);
            }
            triangles.extend_from_slice(thing.triangles());
        }
        Self {
            heights: numbers(|thing| Some(thing.height)),
            feet: numbers(Thing::foot),
            trunks: numbers(Thing::trunk),
            undersides: numbers(Thing::underside),
            anchors: things.iter().flat_map(|thing| thing.anchor().to_array()).collect(),
            evergreen: things.iter().map(|thing| u8::from(thing.is_evergreen())).collect(),
            low_guesses: numbers(|thing| Some(thing.guess?.low)),
            high_guesses: numbers(|thing| Some(thing.guess?.high)),
            ring_counts: counts(|thing| thing.rings().len()),
            triangle_counts: counts(|thing| thing.triangles().len()),
            name_lengths: counts(|thing| thing.name.len()),
            ring_lengths: Js::of(&ring_lengths),
            ring_corners: Js::of::<f64>(bytemuck::cast_slice(&ring_corners)),
            triangle_corners: Js::of::<f64>(bytemuck::cast_slice(&triangles)),
            names: things.iter().map(|thing| thing.name.as_str()).collect(),
        }
    }

    /// None if the columns do not fit together.
    pub fn things(&self) -> Option<Vec<Arc<Thing>>> {
        let [heights, feet, trunks, low_guesses, high_guesses] =
            [&self.heights, &self.feet, &self.trunks, &self.low_guesses, &self.high_guesses].map(|it| it.to_vec());
        let [ring_counts, triangle_counts, name_lengths, ring_lengths] =
            [&self.ring_counts, &self.triangle_counts, &self.name_lengths, &self.ring_lengths].map(|it| it.to_vec());
        let [ring_corners, triangle_corners] = [&self.ring_corners, &self.triangle_corners].map(|it| it.to_vec());
        let (undersides, anchors, evergreen) =
            (self.undersides.to_vec(), self.anchors.to_vec(), self.evergreen.to_vec());

        // Each thing takes its share off the front of these.
        let mut ring_lengths = &ring_lengths[..];
        let mut ring_corners = bytemuck::try_cast_slice(&ring_corners).ok()?;
        let mut triangles = bytemuck::try_cast_slice(&triangle_corners).ok()?;
        let mut names = self.names.as_bytes();
        let thing = |index: usize| {
            let number = |column: &[f32]| column.get(index).copied().filter(|number| !number.is_nan());
            let ring = |&length| Some(take(&mut ring_corners, length)?.to_vec());
            let rings = take(&mut ring_lengths, *ring_counts.get(index)?)?.iter().map(ring).collect::<Option<_>>()?;
            let prism = Thing::new(rings, heights[index])?;
            let mut thing = match (number(&trunks), take(&mut triangles, *triangle_counts.get(index)?)?) {
                (Some(trunk), _) => prism.leafy(trunk).evergreen(*evergreen.get(index)? == 1),
                (None, []) => {
                    let anchor = *anchors.as_chunks().0.get(index)?;
                    prism.raised(number(&undersides).unwrap_or(0.0)).anchored(anchor.into())
                }
                (None, triangles) => prism.with_mesh(triangles.to_vec(), number(&feet)),
            };
            thing.name = str::from_utf8(take(&mut names, *name_lengths.get(index)?)?).ok()?.into();
            thing.guess = number(&low_guesses).zip(number(&high_guesses)).map(|(low, high)| Guess { low, high });
            Some(Arc::new(thing))
        };
        (0..heights.len()).map(thing).collect()
    }
}

fn take<'a, T>(rest: &mut &'a [T], count: u32) -> Option<&'a [T]> {
    rest.split_off(..count as usize)
}
