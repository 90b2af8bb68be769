//! What the shipped pipeline is measured against.

use glam::{DVec2, UVec2};
use shadecast::{
    geo::{Area, TILE_SIZE, TileId, TileRange, texels_at},
    render::{
        gl::{Format, Gl, Pass, Program, Target, Texture, Uniform},
        shader_source,
    },
    sight::{Grid, MAX_REACH},
    sun::Sun,
    terrain::Terrain,
};

const FLOOR: &str = "uniform sampler2D u_heights; out vec4 colour;
void main() { colour = vec4(texelFetch(u_heights, ivec2(gl_FragCoord.xy), 0).r); }";

/// One texture, at the view's zoom, of all terrain within reach.
pub struct Baseline {
    march: Program,
    floor: Program,
    heights: Texture,
    target: Target,
    tiles: TileRange,
    highest: f64,
    view: Grid,
}

impl Baseline {
    pub fn new(gl: &Gl, terrain: &Terrain, view: Grid) -> anyhow::Result<Self> {
        let metres = view.area.centre.to_lon_lat().metres_per_unit().x;
        let (mut min, mut max) = view.area.grown(MAX_REACH / metres).extent();
        if let Some((west, east)) = terrain.coverage().bounds.map(|bounds| bounds.area().grown(-1e-8).extent()) {
            (min, max) = (min.max(west), max.min(east));
        }
        let tiles = TileRange::covering(Area::between(min, max), view.zoom().min(terrain.coverage().max_zoom));
        let side = TILE_SIZE as u32;
        let heights = Texture::new(gl, Format::Heights, tiles.size().as_uvec2() * side)?;
        let mut highest = f32::MIN;
        for (at, id) in tiles.places().filter_map(|at| Some((at, TileId::wrapped(tiles.zoom, at)?))) {
            let tile = shadecast::block_on(terrain.tile(id))?;
            heights.write((at - tiles.min).as_uvec2() * side, UVec2::splat(side), tile.heights());
            highest = highest.max(tile.highest());
        }
        let program = |name, fragment| {
            let vertex = shader_source(gl, &[include_str!("../../shaders/cover.vertex.glsl")]);
            Program::new(gl, name, &vertex, &shader_source(gl, &[fragment]))
        };
        Ok(Self {
            march: program("baseline", include_str!("baseline.fragment.glsl"))?,
            floor: program("floor", FLOOR)?,
            target: Target::new(gl, Format::Colour, view.size)?,
            highest: highest.into(),
            heights,
            tiles,
            view,
        })
    }

    pub fn shade(&self, sun: Sun) {
        let centre = self.view.area.centre.to_lon_lat();
        let position = sun.position(centre, 0.0);
        let (texels, size) = (texels_at(self.tiles.zoom), self.heights.size().as_dvec2());
        let metre = centre.metre_toward(position.azimuth) * texels;
        let corner: DVec2 = self.view.area.extent().0 * texels - self.tiles.min.as_dvec2() * TILE_SIZE as f64;
        Pass::offscreen(&self.march, &self.target, self.view.size)
            .texture(Uniform::named("u_heights"), &self.heights)
            .set(Uniform::named("u_origin"), corner / size)
            .set(Uniform::named("u_texel"), self.view.pixel_size() * texels / size)
            .set(Uniform::named("u_stride"), metre.normalize() / size)
            .set(Uniform::named("u_climb"), position.altitude.radians().tan() / metre.length())
            .set(Uniform::named("u_highest"), self.highest)
            .fill();
    }

    /// The least that any method must do: one pass that reads one texel a pixel.
    pub fn floor(&self) {
        Pass::offscreen(&self.floor, &self.target, self.view.size)
            .texture(Uniform::named("u_heights"), &self.heights)
            .fill();
    }

    /// Whether each pixel of the last picture is lit.
    pub fn lit(&self) -> Vec<bool> {
        self.target.read(UVec2::ZERO, self.view.size).iter().map(|pixel| pixel[0] > 127).collect()
    }
}
