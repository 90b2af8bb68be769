//! Rasters that a proposal cuts down within an outline.

use std::sync::Arc;

use futures::future::try_join;

use super::{Town, is_evergreen, marked_depth};
use crate::{
    geo::{Area, DataGrid, Mercator, TILE_SIZE, TileId, TileRange, texels_at},
    platform::offload,
    terrain::{Coverage, Surface, Task, Terrain, TerrainError, Thing, Tile, regrid::Texels},
};

/// The zoom at which rasters are examined: a texel is then 1.2 m at most.
const EXAMINED_ZOOM: u8 = 17;

impl Town {
    /// Cuts what its rasters have within an outline down to a height. Returns whether there was anything.
    pub(super) async fn cut_rasters(
        &mut self,
        outline: &Thing,
        height: f32,
        of_trees: Option<bool>,
    ) -> Result<bool, TerrainError> {
        let ground = self.backdrop.bare().clone();
        let street = match ground.coverage().is_surface {
            true => Some(lowest_along(&ground, outline).await?),
            false => None,
        };
        let cut = |base: &Terrain, bare: Option<Terrain>, is_canopy: bool| Cut {
            base: base.clone(),
            ground: ground.clone(),
            coverage: Coverage { min_zoom: 0, ..base.coverage().clone() },
            outline: Arc::new(outline.clone()),
            bare,
            street,
            height,
            is_canopy,
        };
        let mut has_cut = false;
        if let Some(woods) = self.woods.as_ref().filter(|_| of_trees != Some(false)) {
            let woods = cut(woods, None, true);
            has_cut |= woods.takes_any().await?;
            self.woods = Some(Terrain::new(woods));
        }
        if street.is_some() || !self.backdrop.is_bare() {
            // What is built on a cleared surface model stands on the clearing.
            let bare = if street.is_some() { Terrain::new(cut(&ground, None, false)) } else { ground.clone() };
            let solids = cut(&self.backdrop, (!self.backdrop.is_bare()).then_some(bare), false);
            has_cut |= solids.takes_any().await?;
            self.backdrop = Terrain::new(solids);
        }
        Ok(has_cut)
    }
}

/// The lowest level along an outline, which stands for the street where a surface model knows no bare ground.
async fn lowest_along(surface: &Terrain, outline: &Thing) -> Result<f32, TerrainError> {
    let (texels, mut lowest) = (texels_at(EXAMINED_ZOOM), f32::MAX);
    for [from, to] in outline.edges() {
        let steps = (from.distance(to) * texels).ceil();
        for at in (0..steps as u32).map(|step| from.lerp(to, f64::from(step) / steps)) {
            let tile = surface.tile(TileId::containing(Mercator(at), EXAMINED_ZOOM)).await?;
            let texel = (at.fract_gl() * texels).as_usizevec2() % TILE_SIZE;
            lowest =
                Some(tile.row(texel.y)[texel.x]).filter(|&at| Tile::is_ground(at)).map_or(lowest, |at| lowest.min(at));
        }
    }
    Ok(lowest)
}

/// Heights that are cut down within an outline.
struct Cut {
    base: Terrain,
    ground: Terrain,
    bare: Option<Terrain>,
    coverage: Coverage,
    outline: Arc<Thing>,
    /// The level from which `height` counts, in place of the ground's.
    street: Option<f32>,
    height: f32,
    is_canopy: bool,
}

impl Cut {
    async fn takes_any(&self) -> Result<bool, TerrainError> {
        for id in TileRange::covering(Area::between(self.outline.min, self.outline.max), EXAMINED_ZOOM).ids() {
            let (before, after) = try_join(self.base.tile(id), self.cut(None, id)).await?;
            if before.heights().iter().zip(after.heights()).any(|(before, after)| before - after > 0.5) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn cut(&self, grid: Option<&DataGrid>, id: TileId) -> Result<Arc<Tile>, TerrainError> {
        let (base, area) = (self.base.tile_on(grid, id).await?, Area::between(self.outline.min, self.outline.max));
        let is_on_grid = |grid: &DataGrid| TileRange::covering(grid.around(area), id.z).ids().any(|own| own == id);
        if !grid.map_or_else(|| self.outline.touches(id), is_on_grid) {
            return Ok(base);
        }
        let (ground, outline) = (self.ground.tile_on(grid, id).await?, self.outline.clone());
        let texels = grid.map(|grid| Texels::of(grid, id));
        let Self { street, height, is_canopy, .. } = *self;
        let cut = move || {
            let mut limits = vec![f32::MAX; TILE_SIZE * TILE_SIZE];
            let mut limit = |index: usize| limits[index] = street.unwrap_or(ground.heights()[index]) + height;
            match texels {
                Some(texels) => {
                    (0..TILE_SIZE * TILE_SIZE).filter(|&index| outline.covers(texels.position(index))).for_each(limit)
                }
                None => outline.fill(id, |run| run.for_each(&mut limit)),
            }
            Tile::layered(|index| {
                let (top, cover) = (base.heights()[index], base.cover_at(index));
                match cover - (top - limits[index]).max(0.0) {
                    ..=0.0 if is_canopy => (Tile::VOID, 0.0),
                    cover if is_canopy => {
                        (top.min(limits[index]), marked_depth(cover, is_evergreen(base.cover_at(index))))
                    }
                    cover => (top.min(limits[index]), cover.max(0.0)),
                }
            })
        };
        Ok(Arc::new(offload(cut).await))
    }
}

impl Surface for Cut {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn bare(&self) -> Option<&Terrain> {
        self.bare.as_ref()
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.base.undelivered()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { self.cut(None, id).await.map(Some) })
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(async move { self.cut(Some(grid), id).await.map(Some) })
    }
}
