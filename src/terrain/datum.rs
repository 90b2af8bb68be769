//! An overlay whose heights count from another level than those beneath it, such as the ellipsoid for the sea.

use std::{collections::BTreeSet, sync::Arc};

use futures::future::try_join;

use super::{Coverage, Surface, Task, Terrain, TerrainError, Tile, town::Town};
use crate::geo::{DataGrid, Mercator, TileId, texels_at};

/// The finest zoom at which the two are compared. A texel is 2.4 m at most, so streets show between roofs.
const ZOOM: u8 = 16;

/// The fewest texels to go by.
const FEWEST: usize = 64;

/// What may have roofs and treetops is taken to be in another datum only from so many metres on, and only if it is so
/// many metres across that it is more than one roof.
const ABOVE_TREES: f32 = 20.0;
const WIDER_THAN_A_ROOF: f64 = 100.0;

impl Terrain {
    /// This overlay in the vertical datum of what is `beneath` it, and what to say of that.
    pub(crate) async fn levelled_with(&self, beneath: &Terrain) -> (Terrain, Option<String>) {
        let name = &self.coverage().name;
        match self.offset_from(beneath).await {
            Ok(None) => (self.clone(), None),
            Ok(Some(offset)) => {
                let (metres, [side, moved]) =
                    (offset.abs(), if offset > 0.0 { ["above", "lowered"] } else { ["below", "raised"] });
                // The sea lies nowhere much over 100 m from the ellipsoid.
                let or_unit = if metres > 120.0 { " or in another unit" } else { "" };
                let doubt = format!(
                    "{name} lies {metres:.1} m {side} the elevation around it, as in another vertical datum{or_unit}, so it is \
                     {moved} by that; to keep its own heights, use it as the elevation"
                );
                (self.lifted(-offset), Some(doubt))
            }
            Err(error) => {
                (self.clone(), Some(format!("{name}: its vertical datum is not checked: {}", error.reason())))
            }
        }
    }

    /// The metres by which this terrain's ground stands as a plateau above that of a `base`, or lies as a pit below it.
    /// There are none if the errors of the base explain the difference.
    async fn offset_from(&self, base: &Terrain) -> Result<Option<f32>, TerrainError> {
        let (own, base) = (self.bare(), base.bare());
        let Some(area) = own.coverage().bounds.map(|bounds| bounds.area()) else { return Ok(None) };
        let (place, zoom) = (area.centre.to_lon_lat(), ZOOM.min(own.coverage().max_zoom));
        let along_diagonal = |share| TileId::containing(Mercator(area.centre.0 + share * area.half_size), zoom);
        let ids = BTreeSet::from([-0.5, 0.0, 0.5].map(along_diagonal));
        let (upper, lower) = try_join(own.tiles(ids.iter().copied()), base.tiles(ids.iter().copied())).await?;
        let pairs = ids.iter().flat_map(|id| upper[id].heights().iter().zip(lower[id].heights()));
        let known = pairs.filter(|&(&upper, &lower)| upper != Tile::VOID && lower != Tile::VOID);
        let mut rises: Vec<_> = known.map(|(upper, lower)| upper - lower).collect();
        rises.sort_unstable_by(f32::total_cmp);

        // Elevation errs by some share of its cells' size, on slopes and in woods.
        let beneath = base.coverage().part_at(place);
        let cell = beneath.cell_size.unwrap_or(place.metres_per_unit().x / texels_at(beneath.max_zoom));
        let error = (0.4 * cell as f32).clamp(1.0, 12.0);
        let may_have_roofs = |of: &Coverage| !of.is_cloud && (of.is_surface || of.has_walls);
        let is_wide = 2.0 * area.half_size.min_element() * place.metres_per_unit().x >= WIDER_THAN_A_ROOF;
        let tolerance = |of: &Coverage| match (may_have_roofs(of), is_wide) {
            (false, _) => error,
            (true, true) => ABOVE_TREES,
            (true, false) => f32::MAX,
        };
        Ok(offset(&rises, tolerance(own.coverage()), tolerance(beneath)))
    }

    /// The same, so many metres higher, with all that stands on it.
    fn lifted(&self, metres: f32) -> Terrain {
        let lift = |base: &Terrain, bare: Option<&Terrain>| {
            Terrain::new(Lifted { base: base.clone(), bare: bare.filter(|_| !base.is_bare()).cloned(), metres })
        };
        let ground = lift(self.bare(), None);
        let town = self.town().map(|town| Town {
            backdrop: lift(&town.backdrop, Some(&ground)),
            canopy: town.canopy.as_ref().map(|crowns| lift(crowns, None)),
            woods: town.woods.as_ref().map(|crowns| lift(crowns, None)),
            ..town.clone()
        });
        lift(self, Some(&ground)).with_town(town)
    }
}

/// The most common of some sorted `rises`, if nearly all lie more than `up` metres above zero, or most of them more
/// than `down` metres below it. Roofs only add to a rise, so the two are not alike.
fn offset(rises: &[f32], up: f32, down: f32) -> Option<f32> {
    let count = Some(rises.len()).filter(|&count| count >= FEWEST)?;
    let densest =
        rises.windows(count / 4).min_by(|a, b| (a[a.len() - 1] - a[0]).total_cmp(&(b[b.len() - 1] - b[0])))?;
    let common = densest[densest.len() / 2];
    (rises[count / 50] > up || rises[count * 3 / 4].max(common) < -down).then_some(common)
}

struct Lifted {
    base: Terrain,
    bare: Option<Terrain>,
    metres: f32,
}

impl Lifted {
    async fn tile_on(&self, grid: Option<&DataGrid>, id: TileId) -> Result<Option<Arc<Tile>>, TerrainError> {
        let tile = self.base.tile_on(grid, id).await?;
        Ok(Some(Arc::new(Tile::layered(|index| (tile.heights()[index] + self.metres, tile.cover_at(index))))))
    }
}

impl Surface for Lifted {
    fn coverage(&self) -> &Coverage {
        self.base.coverage()
    }

    fn bare(&self) -> Option<&Terrain> {
        self.bare.as_ref()
    }

    fn undelivered(&self) -> Vec<TerrainError> {
        self.base.undelivered()
    }

    fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(self.tile_on(None, id))
    }

    fn grid_tile<'a>(&'a self, grid: &'a DataGrid, id: TileId) -> Task<'a, Result<Option<Arc<Tile>>, TerrainError>> {
        Box::pin(self.tile_on(Some(grid), id))
    }
}

#[test]
fn roofs_and_a_hill_are_no_offset_and_do_not_change_one() {
    let offset_of = |rise: &dyn Fn(f32) -> f32| {
        let mut rises: Vec<_> = (0..1000).map(|index| rise(index as f32 / 1000.0)).collect();
        rises.sort_by(f32::total_cmp);
        offset(&rises, 12.0, 12.0).map(f32::round)
    };
    let town = |share: f32| if share < 0.35 { share } else { 10.0 + 30.0 * share };
    assert_eq!([offset_of(&town), offset_of(&|share| 300.0 * share)], [None, None]);
    assert_eq!(
        [offset_of(&|share| town(share) + 48.0), offset_of(&|share| town(share) - 48.0)],
        [Some(48.0), Some(-48.0)]
    );
}
