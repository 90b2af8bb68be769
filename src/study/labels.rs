//! The names of windows, gardens and roofs on a plan, each where it covers no other.

use glam::DVec2;

use super::plans::SIDE;

/// Half the width of a letter and half the height of a line, in the plan's pixels. No common font is wider.
const HALF_LETTER: DVec2 = DVec2::new(7.5, 10.0);

/// Places that lie nearer share a mark, as windows above one another do.
const SAME_MARK: f64 = 9.0;

/// A kind's letter, and a number.
type Name = (char, usize);

struct Mark {
    at: DVec2,
    /// The side on which its label belongs. Without one, the label lies on the place itself, which has no dot.
    outward: Option<DVec2>,
    names: Vec<Name>,
}

/// A rectangle's middle, and half its size.
type Room = (DVec2, DVec2);

#[derive(Default)]
pub struct Labels(Vec<Mark>);

pub fn label(at: DVec2, text: &str) -> String {
    format!(r#"<text x="{:.1}" y="{:.1}">{text}</text>"#, at.x, at.y + 6.0)
}

impl Labels {
    pub fn add(&mut self, at: DVec2, outward: Option<DVec2>, name: Name) {
        match self.0.iter_mut().find(|mark| mark.outward.and(outward).is_some() && mark.at.distance(at) < SAME_MARK) {
            Some(mark) => mark.names.push(name),
            None => self.0.push(Mark { at, outward, names: vec![name] }),
        }
    }

    /// A label that finds no room beside its mark lies farther off, at the end of a line.
    pub fn to_svg(&self) -> String {
        let (side, dots) = (f64::from(SIDE), || self.0.iter().filter(|mark| mark.outward.is_some()));
        let scale_and_north = [([100.0, side - 28.0], [100.0, 24.0]), ([side - 30.0, 40.0], [16.0, 32.0])];
        let mut taken: Vec<Room> = scale_and_north.map(|(middle, half)| (middle.into(), half.into())).into();
        taken.extend(dots().map(|mark| (mark.at, DVec2::splat(5.0))));
        let (mut leaders, mut texts) = (String::new(), String::new());
        for mark in &self.0 {
            let text = runs(&mark.names);
            let half = HALF_LETTER * DVec2::new(text.chars().count() as f64, 1.0);
            let is_free = |&(middle, _): &(DVec2, u32)| {
                middle.cmpge(half).all()
                    && middle.cmple(side - half).all()
                    && taken.iter().all(|&(other, size)| (other - middle).abs().cmpge(size + half).any())
            };
            let Some((middle, ring)) = mark.places(half).find(is_free) else { continue };
            taken.push((middle, half));
            if ring > 1 {
                let [from, to] = [mark.at, mark.at.clamp(middle - half, middle + half)];
                leaders += &format!("M{:.1} {:.1} {:.1} {:.1}", from.x, from.y, to.x, to.y);
            }
            texts += &label(middle, &text);
        }
        let dot = |mark: &Mark| format!(r#"<circle cx="{:.1}" cy="{:.1}" r="4.5"/>"#, mark.at.x, mark.at.y);
        format!(r#"<path class="leader" d="{leaders}"/>{}{texts}"#, dots().map(dot).collect::<String>())
    }
}

impl Mark {
    /// The middles that a label may have, the best first, each with the number of its ring around the mark.
    fn places(&self, half: DVec2) -> impl Iterator<Item = (DVec2, u32)> {
        let first = self.outward.unwrap_or(DVec2::NEG_Y);
        let around = move |ring: u32| {
            (0..24).map(move |step: i32| {
                let turn = f64::from((step + 1) / 2 * if step % 2 == 0 { 15 } else { -15 }).to_radians();
                (self.at + DVec2::from_angle(turn).rotate(first) * (half + 14.0 * f64::from(ring) - 6.0), ring)
            })
        };
        self.outward.is_none().then_some((self.at, 0)).into_iter().chain((1..40).flat_map(around))
    }
}

/// Such as `W1–4 W9`.
fn runs(names: &[Name]) -> String {
    let run = |run: &[Name]| match (run[0], run[run.len() - 1].1) {
        ((kind, first), last) if first == last => format!("{kind}{first}"),
        ((kind, first), last) => format!("{kind}{first}–{last}"),
    };
    let runs: Vec<_> = names.chunk_by(|a, b| (a.0, a.1 + 1) == *b).map(run).collect();
    if runs.len() > 4 { format!("{} … {}", runs[..2].join(" "), runs[runs.len() - 1]) } else { runs.join(" ") }
}

#[test]
fn windows_above_one_another_share_a_short_label() {
    assert_eq!(runs(&[('W', 1), ('W', 2), ('W', 3), ('W', 9), ('R', 10)]), "W1–3 W9 R10");
}
