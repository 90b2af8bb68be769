//! Imports between the folders of `src` run one way, as `docs/architecture.md` draws them.

use std::{collections::BTreeSet, fs, path::Path};

/// The modules of the crate, from the bottom up. Each may import only from the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["golden", "platform"],
    &["geo", "parallel"],
    &["sun"],
    &["results", "terrain"],
    &["compute", "formats", "visibility"],
    &["render", "sight"],
    &["study"],
    &["scene"],
    &["query"],
    &["cli", "web"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The first name of each path that follows `crate::`: one, or all those in a pair of braces.
fn first_names(paths: &str) -> Vec<&str> {
    fn name(path: &str) -> &str {
        path.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
    }
    let mut names = vec![name(paths)];
    let mut depth = 0;
    for (index, letter) in paths.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        match (depth, letter) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&paths[index + 1..])),
            _ => {}
        }
    }
    names
}

/// The modules of [`LAYERS`] that some source names. `depth` steps of `super` lead from it to the crate's root.
fn imports(source: &str, depth: usize) -> BTreeSet<String> {
    let code: String = source.lines().map(str::trim_start).filter(|line| !line.starts_with("//")).collect();
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    let paths = roots.iter().flat_map(|root| code.match_indices(root).map(|(index, root)| &code[index + root.len()..]));
    paths.flat_map(first_names).filter(|name| layer_of(name).is_some()).map(String::from).collect()
}

/// What a file or a folder, which is so many modules deep in `module`, imports against the layers.
fn upward_imports(path: &Path, module: &str, depth: usize) -> Vec<String> {
    if let Ok(entries) = fs::read_dir(path) {
        let own_depth = |path: &Path| depth + usize::from(!path.ends_with("mod.rs"));
        let paths = entries.map(|entry| entry.unwrap().path());
        return paths.flat_map(|path| upward_imports(&path, module, own_depth(&path))).collect();
    }
    let source =
        if path.extension().is_some_and(|it| it == "rs") { fs::read_to_string(path).unwrap() } else { "".into() };
    let is_upward = |other: &String| other != module && layer_of(other) >= layer_of(module);
    imports(&source, depth)
        .into_iter()
        .filter(is_upward)
        .map(|other| format!("{} imports {other}", path.display()))
        .collect()
}

#[test]
fn each_folder_imports_only_from_lower_layers() {
    let mut faults = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        match path.file_stem().unwrap().to_str().unwrap() {
            // The program is a crate of its own, which the library cannot import.
            "lib" | "cli" => {}
            module if layer_of(module).is_none() => faults.push(format!("{module} has no place in LAYERS")),
            module => faults.extend(upward_imports(&path, module, 1)),
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn imports_are_found_in_braces_in_expressions_and_through_super() {
    let source = "use crate::{\n    geo::{Area, render},\n    sun,\n};\n/// crate::study\n\
        fn f() { crate::sight::g(); super::super::terrain::h(); super::formats::i() }";
    assert_eq!(Vec::from_iter(imports(source, 2)), ["geo", "sight", "sun", "terrain"]);
}
