//! `shadecast serve`.

use shadecast::terrain::TileSet;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: crate::args::Source,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let tiles = shadecast::block_on(TileSet::open(args.source.name(), &args.source.options()))?;
    anyhow::bail!("cannot serve {} yet", tiles.description().name)
}
