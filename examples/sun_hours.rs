//! When a place in the built-in sample has sun on the shortest day.
//! Run it with `cargo run --no-default-features --example sun_hours`.

use shadecast::{
    block_on,
    geo::LonLat,
    sight::{Options, Place, Span},
    terrain::{OpenOptions, Terrain},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // "aws" has the whole world.
    let terrain = block_on(Terrain::open("sample", &OpenOptions::default()))?;
    let place = block_on(Place::survey(&terrain, LonLat::new(-84.25, 36.28)?, &Options::default()))?;
    println!(
        "{:.0} m above sea level; the skyline is {:.1}° high in the south",
        place.elevation(),
        place.horizon()[180].0
    );

    let day = Span { start: "2026-12-21T00:00-05:00".parse()?, end: "2026-12-22T00:00-05:00".parse()? };
    for sun in place.intervals(day)? {
        println!("{:.1} hours of sun, from {} to {}", sun.hours(), sun.start, sun.end);
    }
    Ok(())
}
