//! The programs and libraries that tests need beside Rust and Node. `www/tests/support/needs.mjs` knows them by
//! the first word of their names.

use std::env;
use std::path::Path;

use crate::shell::{command, read};

pub struct Need {
    pub name: &'static str,
    pub debian: &'static [&'static str],
    found: fn() -> bool,
}

pub const EGL: &str = "EGL";
pub const GDAL: &str = "GDAL";
pub const VULKAN: &str = "Vulkan";
pub const PYTHON: &str = "Python 3.11";

pub const PYTHON_PROGRAM: &str = if cfg!(windows) { "python" } else { "python3" };

/// Where macOS and Windows keep their browsers, off the PATH.
const CHROME: [&str; 2] = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];
const FIREFOX: [&str; 2] =
    ["/Applications/Firefox.app/Contents/MacOS/firefox", r"C:\Program Files\Mozilla Firefox\firefox.exe"];

static NEEDS: [Need; 7] = [
    Need { name: "Chromium", debian: &["chromium"], found: || chromium().is_some() },
    Need {
        name: "Firefox",
        debian: &["firefox-esr", "xvfb"],
        found: || firefox().is_some() && (!cfg!(target_os = "linux") || on_path("Xvfb").is_some()),
    },
    Need { name: "FFmpeg", debian: &["ffmpeg"], found: || on_path("ffprobe").is_some() },
    Need { name: GDAL, debian: &["gdal-bin"], found: || on_path("gdalinfo").is_some() },
    Need { name: EGL, debian: &["libegl1", "libegl-mesa0", "libgl1-mesa-dri", "libgles2"], found: has_egl },
    Need { name: VULKAN, debian: &["libvulkan1", "mesa-vulkan-drivers"], found: has_vulkan },
    Need { name: PYTHON, debian: &["python3-venv"], found: has_python },
];

pub fn lacking() -> Vec<&'static Need> {
    NEEDS.iter().filter(|need| !(need.found)()).collect()
}

pub fn chromium() -> Option<String> {
    browser("SHADECAST_CHROMIUM", &["chromium", "chromium-browser", "google-chrome"], CHROME)
}

pub fn firefox() -> Option<String> {
    browser("SHADECAST_FIREFOX", &["firefox", "firefox-esr"], FIREFOX)
}

fn browser(setting: &str, names: &[&str], homes: [&str; 2]) -> Option<String> {
    let at_home = || homes.into_iter().find(|home| Path::new(home).exists()).map(String::from);
    env::var(setting).ok().or_else(|| names.iter().copied().find_map(on_path)).or_else(at_home)
}

/// Without `ldconfig` this is not a system on which the program uses EGL.
fn has_egl() -> bool {
    has_libraries(&["libEGL.so.1", "libEGL_mesa.so.0", "libGLESv2.so.2"])
}

/// Mesa's software driver stands in for a GPU. Other systems than Linux have Metal or Direct3D.
fn has_vulkan() -> bool {
    !cfg!(target_os = "linux") || has_libraries(&["libvulkan.so.1", "libvulkan_lvp.so"])
}

fn has_libraries(libraries: &[&str]) -> bool {
    let known = read(command("/sbin/ldconfig").arg("-p")).unwrap_or_default();
    libraries.iter().all(|library| known.contains(library))
}

/// Debian's own comes without the means to make an environment.
pub fn has_python() -> bool {
    read(command(PYTHON_PROGRAM).args(["-c", "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"])).is_some()
}

pub fn on_path(program: &str) -> Option<String> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let found = env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.exists())?;
    Some(found.to_string_lossy().into())
}
