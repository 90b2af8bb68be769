//! Trims the shaders and types their uniforms. Finds or builds the web app that the `server` feature embeds, and names its
//! folder in `SHADECAST_APP`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// What building the app reads.
const SOURCES: [&str; 23] = [
    ".cargo",
    "Cargo.lock",
    "Cargo.toml",
    "benches",
    "build.rs",
    "examples",
    "package-lock.json",
    "package.json",
    "python/Cargo.toml",
    "python/build.rs",
    "python/src",
    "shaders",
    "src",
    "tests",
    "tiles-cache/sample",
    "tsconfig.json",
    "www/app",
    "www/service",
    "www/service.config.ts",
    "www/src",
    "www/vite.config.ts",
    "www/worker.config.ts",
    "xtask",
];

/// GLSL's types, and those in which Rust gives their values.
const UNIFORM_TYPES: [(&str, &str); 11] = [
    ("int", "i32"),
    ("uint", "u32"),
    ("float", "f64"),
    ("uvec2", "UVec2"),
    ("vec2", "DVec2"),
    ("vec3", "DVec3"),
    ("vec4", "DVec4"),
    ("mat2", "DMat2"),
    ("mat4", "DMat4"),
    ("sampler2D", "Texture"),
    ("usampler2D", "Texture"),
];

fn main() -> io::Result<()> {
    write_shaders()?;
    println!("cargo::rerun-if-changed=tiles-cache/sample");
    if env::var_os("CARGO_FEATURE_SERVER").is_none() || env::var("CARGO_CFG_TARGET_ARCH").as_deref() == Ok("wasm32") {
        return Ok(());
    }
    println!("cargo::rerun-if-env-changed=SHADECAST_APP_DIR");
    let root = env::current_dir()?;
    // A published crate has no xtask, and holds the app ready built. In a checkout `www/dist` may be stale.
    let packaged = (!root.join("xtask").exists()).then(|| "www/dist".into());
    let app = match env::var_os("SHADECAST_APP_DIR").or(packaged) {
        // Only the program reads the folder, and Cargo watches what it embeds. So the library can be built before the
        // app is there, and is not built again for a new one.
        Some(folder) => root.join(folder),
        None => build_app(&root)?,
    };
    println!("cargo::rustc-env=SHADECAST_APP={}", app.display());
    Ok(())
}

/// Writes each file of `shaders/` without comments and indentation, which every page would download, and a constant for
/// each uniform: see `src/render/uniforms.rs`.
fn write_shaders() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let (out, mut constants) = (PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()), BTreeSet::new());
    for file in fs::read_dir("shaders")?.chain(fs::read_dir("shaders/compute")?) {
        let (file, mut code) = (file?, String::new());
        if file.path().is_dir() {
            continue;
        }
        for line in fs::read_to_string(file.path())?.lines() {
            code.extend([line.split_once("//").map_or(line, |(code, _)| code).trim(), "\n"]);
            constants.extend(constant_for(line));
        }
        fs::write(out.join(file.file_name()), code)?;
    }
    fs::write(out.join("uniforms.rs"), String::from_iter(constants))
}

fn constant_for(line: &str) -> Option<String> {
    let (glsl, name) = line.strip_prefix("uniform ")?.split_once(';')?.0.split_once(" u_")?;
    let rust = UNIFORM_TYPES.iter().find(|(known, _)| *known == glsl).map_or(glsl, |(_, rust)| rust);
    Some(format!("pub const {}: Uniform<{rust}> = Uniform::named(\"u_{name}\");\n", name.to_uppercase()))
}

/// Builds in a copy under `OUT_DIR`: a build script must leave its sources alone, and Cargo holds the target folder.
fn build_app(root: &Path) -> io::Result<PathBuf> {
    let copy = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("web");
    for source in SOURCES.iter().filter(|source| root.join(source).exists()) {
        println!("cargo::rerun-if-changed={source}");
        let _ = fs::remove_dir_all(copy.join(source));
        copy_tree(&root.join(source), &copy.join(source))?;
    }
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["xtask", "app"]).current_dir(&copy).env("CARGO_TARGET_DIR", copy.join("target"));
    // These describe the outer, native build.
    let outer = ["CARGO_FEATURE_", "CARGO_CFG_", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_", "RUSTC_WORKSPACE_WRAPPER"];
    for (name, _) in env::vars().filter(|(name, _)| outer.iter().any(|prefix| name.starts_with(prefix))) {
        cargo.env_remove(name);
    }
    if !cargo.stdout(io::stderr()).status()?.success() {
        return Err(io::Error::other(
            "building the web app failed. It needs Node.js 20.19 or later and Rust's wasm32-unknown-unknown target; \
             `--no-default-features --features cli` builds the program without it",
        ));
    }
    Ok(copy.join("www/dist"))
}

/// Keeps each file's time, so that Cargo and npm redo only what changed.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy_tree(&from.join(&name), &to.join(&name))
        });
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    let mut file = fs::File::create(to)?;
    io::copy(&mut fs::File::open(from)?, &mut file)?;
    file.set_modified(fs::metadata(from)?.modified()?)
}
