//! What the classes of the LAS specification mean for shade, and how many points each has.

use serde::{Deserialize, Serialize};

/// The part that a point plays.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Ground,
    Building,
    Vegetation,
    Deck,
    Unclassified,
    Noise,
    Overlap,
    Wire,
    /// It lies beyond the bounds that its file states.
    Stray,
}

impl Class {
    /// By the numbers of LAS 1.4.
    pub fn numbered(number: u8) -> Self {
        match number {
            // Key points, water, rails, roads, ground beside a breakline, snow, and the surface of water.
            2 | 8..=11 | 20 | 21 | 41 => Self::Ground,
            3..=5 => Self::Vegetation,
            6 => Self::Building,
            // Bridges, overhead structures, and the civil structures of the Dutch AHN.
            17 | 19 | 26 => Self::Deck,
            // Low and high noise, what has changed since the flight, and what lies under water.
            7 | 18 | 22 | 40 | 45 => Self::Noise,
            12 => Self::Overlap,
            13..=16 => Self::Wire,
            _ => Self::Unclassified,
        }
    }
}

/// The points that were read.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    /// In the order of [`Class`].
    by_class: [u64; 9],
    /// The first returns among the points that are kept.
    pub pulses: u64,
    /// Of the points that are kept, those whose pulse went on to something lower.
    pub pierced: u64,
}

impl Counts {
    pub fn count(&mut self, class: Class) {
        self.by_class[class as usize] += 1;
    }

    pub fn add(&mut self, other: &Self) {
        self.by_class.iter_mut().zip(other.by_class).for_each(|(own, other)| *own += other);
        self.pulses += other.pulses;
        self.pierced += other.pierced;
    }

    pub fn of(&self, class: Class) -> u64 {
        self.by_class[class as usize]
    }

    pub fn all(&self) -> u64 {
        self.by_class.iter().sum()
    }

    /// Whether vegetation is really that. Where no buildings are classed, it is often all that is not ground.
    pub fn trusts_vegetation(&self) -> bool {
        self.of(Class::Building) > 0
    }

    /// Such as `40% ground, 27% buildings, 33% vegetation`.
    pub fn shares(&self) -> String {
        let kept = [
            (Class::Ground, "ground"),
            (Class::Building, "buildings"),
            (Class::Vegetation, "vegetation"),
            (Class::Deck, "bridges"),
            (Class::Unclassified, "without a class"),
        ];
        let share = |(class, name): (Class, &str)| match 100.0 * self.of(class) as f64 / self.all() as f64 {
            0.0 => None,
            ..0.5 => Some(format!("under 1% {name}")),
            percent => Some(format!("{percent:.0}% {name}")),
        };
        kept.into_iter().filter_map(share).collect::<Vec<_>>().join(", ")
    }

    /// Such as `72 points of noise`.
    pub fn left_out(&self) -> Vec<String> {
        let kinds = [
            (Class::Noise, "of noise"),
            (Class::Overlap, "of overlap"),
            (Class::Wire, "of power lines"),
            (Class::Stray, "beyond the file's own bounds"),
        ];
        let counted = |(class, what)| (self.of(class) > 0).then(|| format!("{} points {what}", self.of(class)));
        kinds.into_iter().filter_map(counted).collect()
    }

    /// What has to be told apart without a class, and how.
    pub fn guesswork(&self) -> Option<String> {
        let is_tree_missing = self.of(Class::Vegetation) == 0 && self.of(Class::Unclassified) > 0;
        let is_roof_missing =
            !self.trusts_vegetation() && self.of(Class::Vegetation) + self.of(Class::Unclassified) > 0;
        let unclassed = match (self.of(Class::Ground) == 0, is_roof_missing, is_tree_missing) {
            (true, ..) => "no points are classed as ground, so ground, roofs and trees",
            (_, true, true) => "no points are classed as buildings or vegetation, so roofs and trees",
            (_, true, false) => "no points are classed as buildings, so roofs and trees",
            (_, false, true) => "no points are classed as vegetation, so trees and other things",
            (_, false, false) => return None,
        };
        let means = if self.pierced > 0 { "their returns and their smoothness" } else { "their smoothness alone" };
        Some(format!("{unclassed} are told apart by {means}"))
    }
}
