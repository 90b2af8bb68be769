//! The grid of a fine raster, as a square of its own that is tiled like the Mercator square.
//!
//! Resampling rounds off the edge of every roof. So heights are also kept on the raster's own cells, which are the
//! texels of one zoom of this square. The raster's first cell lies at the square's middle.

use std::f64::consts::PI;

use glam::{DMat2, DVec2};

use super::{Area, LonLat, Mercator, texels_at};

/// The terms of the series along each axis. Over a country and its surroundings it is then right to a millimetre.
const TERMS: usize = 8;

/// The metres beyond the rasters for which the series holds: more than any shadow reaches.
const MARGIN: f64 = 220_000.0;

/// Where the cells of some rasters lie. It is plain data that any thread can use, without the rasters' CRS.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "web-crates", derive(serde::Serialize, serde::Deserialize))]
pub struct DataGrid {
    /// The zoom of the square whose texels are the cells.
    pub zoom: u8,
    /// The middle of the rasters on the Mercator square, and half their size.
    centre: [f64; 2],
    half_size: [f64; 2],
    /// Half the side of the Mercator square within which the series holds.
    reach: f64,
    /// A Chebyshev series from there to columns and rows, term by term of y.
    series: Vec<[f64; 2]>,
}

/// The Chebyshev polynomials at a number from -1 to 1.
fn polynomials(at: f64) -> [f64; TERMS] {
    let mut values = [1.0; TERMS];
    values[1] = at;
    for term in 2..TERMS {
        values[term] = 2.0 * at * values[term - 1] - values[term - 2];
    }
    values
}

impl DataGrid {
    /// The grid of rasters that cover `area`. `locate` gives the column and the row of a place, or NaN.
    pub fn new(area: Area, zoom: u8, locate: impl Fn(LonLat) -> DVec2) -> Option<Self> {
        let reach = area.half_size.max_element() + MARGIN / area.centre.to_lon_lat().metres_per_unit().x;
        let node = |index: usize| (PI * (index as f64 + 0.5) / TERMS as f64).cos();
        let mut series = vec![DVec2::ZERO; TERMS * TERMS];
        for at in (0..TERMS * TERMS).map(|index| DVec2::new(node(index % TERMS), node(index / TERMS))) {
            let cell = locate(Mercator(area.centre.0 + at * reach).to_lon_lat());
            let [across, down] = at.to_array().map(polynomials);
            for (index, sum) in series.iter_mut().enumerate() {
                let weights = [index % TERMS, index / TERMS].map(|term| if term == 0 { 1.0 } else { 2.0 });
                let term = across[index % TERMS] * down[index / TERMS];
                *sum += cell * term * weights[0] * weights[1] / (TERMS * TERMS) as f64;
            }
        }
        let (centre, half_size) = (area.centre.0.into(), area.half_size.into());
        let grid = Self { zoom, centre, half_size, reach, series: series.into_iter().map(Into::into).collect() };
        // A CRS that ends or folds within the reach has no such series.
        let is_right = |corner: DVec2| {
            let position = area.position(corner);
            grid.cell(position.0).distance(locate(position.to_lon_lat())) < 0.005
        };
        [DVec2::ZERO, DVec2::ONE, DVec2::NEG_ONE].into_iter().all(is_right).then_some(grid)
    }

    /// The ground that its rasters cover.
    pub fn area(&self) -> Area {
        Area { centre: Mercator(self.centre.into()), half_size: self.half_size.into(), right: DVec2::X }
    }

    /// A number that tells it from other grids.
    pub fn key(&self) -> u64 {
        self.series.as_flattened().iter().fold(0, |key, term| key.rotate_left(7) ^ term.to_bits())
    }

    fn cell(&self, position: DVec2) -> DVec2 {
        let offset = self.area().nearest_copy(Mercator(position)).0 - DVec2::from(self.centre);
        let [across, down] = (offset / self.reach).to_array().map(polynomials);
        let row = |terms: &[[f64; 2]]| terms.iter().zip(across).map(|(&term, x)| DVec2::from(term) * x).sum::<DVec2>();
        self.series.chunks_exact(TERMS).zip(down).map(|(terms, y)| row(terms) * y).sum()
    }

    /// Where a Mercator position lies on its square.
    pub fn to_square(&self, position: DVec2) -> DVec2 {
        self.cell(position) / texels_at(self.zoom) + 0.5
    }

    /// The steps on its square that a Mercator unit eastward and one southward make near a Mercator position.
    pub fn per_unit(&self, position: DVec2) -> DMat2 {
        let step = self.reach * 1e-3;
        let [east, south] =
            DVec2::AXES.map(|axis| self.cell(position + axis * step) - self.cell(position - axis * step));
        DMat2::from_cols(east, south) / (2.0 * step * texels_at(self.zoom))
    }

    /// The Mercator position of one on its square, by Newton's method.
    pub fn to_mercator(&self, on_square: DVec2) -> DVec2 {
        let mut position = DVec2::from(self.centre);
        let per_square = self.per_unit(position).inverse();
        for _ in 0..40 {
            let step = per_square * (on_square - self.to_square(position));
            position += step;
            if step.abs().max_element() < 1e-14 {
                break;
            }
        }
        position
    }

    /// The upright rectangle on its square around some ground.
    pub fn around(&self, area: Area) -> Area {
        let corner = |index: u8| DVec2::new(f64::from(index % 3), f64::from(index / 3)) - 1.0;
        let corners = (0..9).map(|index| self.to_square(area.position(corner(index)).0));
        let (min, max) = corners.fold((DVec2::MAX, DVec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
        Area::between(min, max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_and_curved_grid_is_placed_to_a_thousandth_of_a_cell_both_ways() {
        let middle = LonLat { lon: 179.99, lat: 64.0 };
        let locate = |place: LonLat| {
            let metres = middle.local_axes().transpose() * (place.to_earth_fixed() - middle.to_earth_fixed());
            DVec2::from_angle(0.3).rotate(metres.truncate()) / DVec2::new(0.5, -0.5)
        };
        let centre = middle.to_mercator().0;
        let grid = DataGrid::new(Area::between(centre - 2e-3, centre + 2e-3), 18, locate).unwrap();
        for position in [centre, centre + DVec2::new(1.9e-3, -1.1e-3), centre - DVec2::new(1.0 + 1e-3, 0.0)] {
            let on_square = grid.to_square(position);
            let cell = (on_square - 0.5) * texels_at(18);
            assert!(cell.distance(locate(Mercator(position).to_lon_lat())) < 1e-3, "{cell}");
            assert!(grid.to_square(grid.to_mercator(on_square)).distance(on_square) * texels_at(18) < 1e-3);
        }
        assert_eq!(DataGrid::new(grid.area(), 18, |_| DVec2::NAN), None);
    }
}
