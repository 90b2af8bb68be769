//! A view of terrain on the GPU, and a clock for it.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use glam::DVec3;
use jiff::{SignedDuration, Timestamp};
use shadecast::{
    block_on,
    geo::{Grid, TileId},
    render::{
        Camera, LiveView, Style, Subject,
        gl::{Egl, Gl},
    },
    sun::Sun,
    terrain::{Terrain, Tile},
};

pub struct Rig {
    pub gl: Gl,
    pub live: LiveView,
    tiles: HashMap<TileId, Arc<Tile>>,
}

impl Rig {
    /// `scale` is the view's device pixels in a CSS pixel.
    pub fn new(terrain: &Terrain, view: Grid, scale: f64) -> Result<Self> {
        Self::with_markers(terrain, view, scale, false)
    }

    pub fn with_markers(terrain: &Terrain, view: Grid, scale: f64, has_markers: bool) -> Result<Self> {
        let gl = Egl::gl()?;
        let mut live = LiveView::new(gl.clone())?;
        live.look(
            Camera::overhead(view.area, view.size.as_dvec2() / scale, scale),
            terrain.coverage().max_zoom,
            scale,
            has_markers,
        );
        Ok(Self { tiles: block_on(terrain.tiles(live.wanted_tiles()))?, gl, live })
    }

    /// All that a map does for a new sun before it paints.
    pub fn shade(&mut self, sun: Sun) -> Result<()> {
        let style = Style { colour: DVec3::ZERO, opacity: 1.0, relief: None, form: None };
        self.live.prepare(&self.tiles, &Subject { sun, period: None, style }, Duration::MAX, 0)?;
        Ok(())
    }

    /// Milliseconds until the GPU has done `work`.
    pub fn time(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<f64> {
        self.gl.finish()?;
        let start = Instant::now();
        work(self)?;
        self.gl.finish()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }
}

/// Every half hour of daylight on 2026-09-23, with the sun and its altitude at the view's centre.
pub fn equinox_suns(view: Grid) -> Result<Vec<(Timestamp, Sun, f64)>> {
    let midnight: Timestamp = "2026-09-23T00:00Z".parse()?;
    let mut suns = Vec::new();
    for time in (0..48).map(|index| midnight + SignedDuration::from_mins(30 * index)) {
        let sun = Sun::at(time)?;
        let altitude = sun.position(view.area.centre.to_lon_lat(), 0.0).altitude.0;
        suns.extend((altitude > 0.0).then_some((time, sun, altitude)));
    }
    Ok(suns)
}
