//! Every uniform that `shaders/` declares, as a typed constant: `uniform vec2 u_bend;` is `BEND: Uniform<DVec2>`.
//! `build.rs` writes them, so a misspelt name or a value of the wrong type does not compile, and a uniform that is
//! never set is dead code.

use glam::{DMat2, DMat4, DVec2, DVec3, DVec4, UVec2};

use super::gl::{Texture, Uniform};

include!(concat!(env!("OUT_DIR"), "/uniforms.rs"));

#[test]
fn no_shader_has_a_struct_since_older_adrenos_keep_its_members_in_16_bits() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.is_file());
    let sources: Vec<_> = paths.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let declares_one = |line: &str| line.split("//").next().unwrap().split_whitespace().any(|word| word == "struct");
    assert!(!sources.is_empty() && !sources.iter().flat_map(|source| source.lines()).any(declares_one));
}
