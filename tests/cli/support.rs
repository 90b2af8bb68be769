use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::Arc,
};

use glam::{DVec2, UVec2};
use serde_json::Value;
use shadecast::{
    block_on,
    geo::{Area, Degrees, LonLat, Mercator, TileId, texels_at},
    sight::{Backend, Grid, ImageShader, RasterSettings},
    sun::{Sun, SunPosition},
    terrain::{Coverage, Surface, Task, Terrain, TerrainError, Tile},
};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_shadecast");

/// A path in the reference material.
pub fn shared(path: &str) -> PathBuf {
    let folder = std::env::var_os("SHADECAST_SHARED").expect("SHADECAST_SHARED names the reference material");
    fs::canonicalize(folder).unwrap().join(path)
}

pub fn shared_value(path: &str) -> Value {
    serde_json::from_slice(&fs::read(shared(path)).unwrap()).unwrap()
}

pub fn shared_json(path: &str) -> Vec<Value> {
    serde_json::from_value(shared_value(path)).unwrap()
}

/// The seconds that lie in the intervals of an answer or in those of a reference, but not in both.
pub fn disputed_seconds(ours: &Value, theirs: &Value) -> i64 {
    let theirs = theirs.as_array().unwrap().iter().flat_map(|span| [&span[0], &span[1]]);
    let ours = ours.as_array().unwrap().iter().flat_map(|span| [&span["start"], &span["end"]]);
    let second = |time: &Value| time.as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
    let mut edges: Vec<_> = theirs.chain(ours).map(second).collect();
    edges.sort();
    edges.chunks(2).map(|pair| pair[1] - pair[0]).sum()
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

/// A scratch folder in which commands run. Their words are split at spaces, and `@` begins a path in [`shared`].
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("SHADECAST_OFFLINE", "1").env("SHADECAST_CACHE_DIR", self.path("cache"));
        command.args(words.split_whitespace().map(|word| word.strip_prefix('@').map_or(word.into(), shared)));
        command
    }

    /// Runs the program, which must succeed, and returns what it printed and what it warned of.
    pub fn run(&self, words: &str) -> (String, String) {
        succeeded(self.command(PROGRAM, words).output().unwrap(), words)
    }

    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} --json")).0).unwrap()
    }

    /// Runs the program, which must exit with `code` and name `cause`.
    pub fn refuses(&self, words: &str, code: i32, cause: &str) {
        assert_refusal(self.command(PROGRAM, words).output().unwrap(), code, cause);
    }

    /// Runs the program, which may write no file of more than so many KiB. A write beyond that kills it, unless it
    /// `survives`: then the write fails, as on a full disk.
    #[cfg(unix)]
    pub fn run_with_file_limit(&self, words: &str, kibibytes: u32, survives: bool) -> Output {
        let trap = if survives { r#"trap "" XFSZ;"# } else { "" };
        let script = format!(r#"{trap} ulimit -c 0 -f {kibibytes}; exec "$0" {words}"#);
        self.command("bash", "-c").arg(script).arg(PROGRAM).output().unwrap()
    }

    /// Runs one of GDAL's programs with `input`.
    pub fn gdal(&self, line: &str, input: &str) -> String {
        let (program, words) = line.split_once(' ').unwrap();
        self.write("input", input);
        let input = Stdio::from(fs::File::open(self.path("input")).unwrap());
        succeeded(self.command(program, words).stdin(input).output().expect("GDAL is installed"), line).0
    }

    /// The pixels of `shade --mask`.
    pub fn mask(&self, words: &str) -> Vec<u8> {
        self.run(&format!("shade --mask -o mask.png {words}"));
        grey(&self.path("mask.png"))
    }

    pub fn floats(&self, name: &str) -> Vec<f32> {
        let mut tiff = tiff::decoder::Decoder::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        let tiff::decoder::DecodingResult::F32(values) = tiff.read_image().unwrap() else { panic!("not float32") };
        values
    }

    /// Writes `flat`, a source in which the whole world is at sea level.
    pub fn with_flat_world(self) -> Self {
        self.write("flat/tiles.json", r#"{"tiles":["{z}/{x}/{y}.png"],"maxzoom":6}"#);
        fs::create_dir_all(self.path("flat/0/0")).unwrap();
        image::RgbImage::from_pixel(256, 256, [128, 0, 0].into()).save(self.path("flat/0/0/0.png")).unwrap();
        self
    }
}

fn succeeded(output: Output, line: &str) -> (String, String) {
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{line}: {errors}");
    (out, errors)
}

pub fn assert_refusal(output: Output, code: i32, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && message.contains(cause), "{cause}: {}: {message}", output.status);
}

pub fn grey(path: &Path) -> Vec<u8> {
    image::open(path).unwrap().into_luma8().into_raw()
}

/// The share of items for which `test` holds.
pub fn share<T>(items: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> f64 {
    let (passed, all) = items.into_iter().fold((0, 0), |(passed, all), item| (passed + u32::from(test(item)), all + 1));
    f64::from(passed) / f64::from(all)
}

/// The position so many metres east and north of a place.
pub fn offset(place: LonLat, metres: DVec2) -> Mercator {
    Mercator(place.to_mercator().0 + metres * DVec2::new(1.0, -1.0) / place.metres_per_unit())
}

/// Metres east and north from a place to the nearest copy of a position.
pub fn metres_from(place: LonLat, position: Mercator) -> DVec2 {
    let away = position.0 - place.to_mercator().0;
    DVec2::new(away.x - away.x.round(), -away.y) * place.metres_per_unit()
}

/// A terrain whose heights are a function of the metres east and north of a place.
pub fn analytic(place: LonLat, max_zoom: u8, height: impl Fn(DVec2) -> f64 + Send + Sync + 'static) -> Terrain {
    struct Analytic<F>(Coverage, LonLat, F);
    impl<F: Fn(DVec2) -> f64 + Send + Sync> Surface for Analytic<F> {
        fn coverage(&self) -> &Coverage {
            &self.0
        }

        fn tile(&self, id: TileId) -> Task<'_, Result<Option<Arc<Tile>>, TerrainError>> {
            let corner = metres_from(self.1, Mercator(id.area().extent().0));
            let texel = self.1.metres_per_unit() / texels_at(id.z) * DVec2::new(1.0, -1.0);
            let tile = Tile::from_fn(|x, y| self.2(corner + (DVec2::new(x as f64, y as f64) + 0.5) * texel) as f32);
            Box::pin(async { Ok(Some(Arc::new(tile))) })
        }
    }
    let mut coverage = Coverage::default();
    coverage.max_zoom = max_zoom;
    Terrain::new(Analytic(coverage, place, height))
}

/// A square image whose pixels are the size of texels at `zoom`.
pub fn square(centre: Mercator, pixels: u32, zoom: u8) -> Grid {
    let half = f64::from(pixels) / 2.0 / texels_at(zoom);
    Grid { area: Area::between(centre.0 - half, centre.0 + half), size: UVec2::splat(pixels) }
}

pub fn pixels(grid: Grid) -> impl Iterator<Item = Mercator> + Clone {
    (0..grid.size.y).flat_map(move |y| (0..grid.size.x).map(move |x| grid.centre(UVec2::new(x, y))))
}

/// The sun at a true altitude and azimuth over a place.
pub fn sun(place: LonLat, altitude: f64, azimuth: f64) -> Sun {
    Sun::standing(SunPosition { altitude: Degrees(altitude), azimuth: Degrees(azimuth) }, place)
}

/// An image of a terrain, to be shaded under any suns.
pub struct Stage {
    grid: Grid,
    backend: Backend,
    shader: ImageShader,
}

impl Stage {
    pub fn new(terrain: &Terrain, grid: Grid, zoom: u8) -> Self {
        Self::on(Backend::Cpu, terrain, grid, zoom)
    }

    pub fn on(backend: Backend, terrain: &Terrain, grid: Grid, zoom: u8) -> Self {
        let mut settings = RasterSettings::default();
        (settings.zoom, settings.backend) = (Some(zoom), backend);
        Self { grid, backend, shader: block_on(ImageShader::load(terrain, grid, &settings)).unwrap() }
    }

    /// 1 in sun, 0 in shade and NaN on unknown ground.
    pub fn mask(&self, sun: Sun) -> Vec<f32> {
        let mask = block_on(self.shader.sunlight(sun, false, 1));
        assert_eq!(self.shader.computed_on().contains("the CPU"), self.backend == Backend::Cpu);
        mask
    }

    /// The pixels that are not in the sun, in metres east and north of a place.
    pub fn shadow(&self, sun: Sun, place: LonLat) -> Vec<DVec2> {
        let dark = self.mask(sun).into_iter().zip(pixels(self.grid)).filter(|&(light, _)| light != 1.0);
        dark.map(|(_, at)| metres_from(place, at)).collect()
    }
}
