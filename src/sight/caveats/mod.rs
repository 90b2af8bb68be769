//! What goes with every answer: what it takes for granted, and why it may be wrong.

pub mod assumptions;
pub mod data_edge;
pub mod warnings;
