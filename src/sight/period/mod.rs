//! Time: spans, a place's clock, the instants at which a period is sampled, and the sun in it.

pub mod chart;
pub mod clock;
pub mod schedule;
pub mod spans;
pub mod sunlit;
