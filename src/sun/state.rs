//! Sun or shade.

/// Whether the centre of the sun's disc can be seen from a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum SunState {
    /// It cannot, by day or by night.
    Shade = 0,
    /// It can.
    Sun = 1,
    /// The source has no ground there.
    #[default]
    Unknown = 2,
}

impl SunState {
    /// `None` for [`SunState::Unknown`].
    pub fn in_sun(self) -> Option<bool> {
        (self != Self::Unknown).then_some(self == Self::Sun)
    }
}
