//! The licences of the third parties whose code an artefact holds, from the packages that Cargo and npm have installed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::build::WASM_TARGET;
use crate::python;
use crate::shell::{cargo, files_in, host, npm, read, root};

pub const FILE: &str = "THIRD-PARTY-LICENSES.txt";

/// The folders whose imports are bundled into something that is shipped.
const SHIPPED_SOURCES: [&str; 4] = ["www/app", "www/notebook", "www/service", "www/src"];

/// How the names of a package's legal files begin, or end before their extension.
const LEGAL_NAMES: [&str; 6] = ["copying", "copyright", "licence", "license", "notice", "ofl"];

struct Package {
    /// With its version, its licence, and where its source is.
    title: String,
    /// Who holds its copyright, for want of a text that says so.
    authors: String,
    folder: PathBuf,
}

/// Writes the list for the app or the npm package into its folder.
pub fn write_for_web(folder: &Path) -> Result<()> {
    write(folder, web_packages()?)
}

/// The same for the program and the Python extension, which also hold the app.
pub fn write_for_native(folder: &Path) -> Result<()> {
    let mut packages = crates(&host()?, &python::PACKAGES)?;
    packages.extend(web_packages()?);
    write(folder, packages)
}

fn web_packages() -> Result<Vec<Package>> {
    let mut packages = crates(WASM_TARGET, &["--no-default-features", "--features", "web-crates"])?;
    packages.extend(npm_packages()?);
    Ok(packages)
}

fn json(command: &mut Command) -> Result<Value> {
    Ok(serde_json::from_str(&read(command).with_context(|| format!("{command:?} failed"))?)?)
}

fn text<'a>(package: &'a Value, key: &str) -> &'a str {
    package[key].as_str().unwrap_or_default()
}

/// The crates that are linked for a target. Macros and build scripts leave none of their code.
fn crates(target: &str, choice: &[&str]) -> Result<Vec<Package>> {
    let tree = ["tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--target", target];
    let linked = read(cargo().args(tree).args(choice)).context("`cargo tree` failed")?;
    let linked: Vec<_> = linked.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata = json(cargo().args(["metadata", "--format-version", "1", "--filter-platform", target]))?;
    let packages = metadata["packages"].as_array().into_iter().flatten().filter_map(|package| {
        let [name, version, licence] = ["name", "version", "license"].map(|key| text(package, key));
        // Our own crates are listed with their folder, and so do not match.
        linked.contains(&format!("{name} v{version}").as_str()).then(|| Package {
            title: format!("{name} {version} ({licence}), https://crates.io/crates/{name}/{version}"),
            authors: Vec::from_iter(package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str))
                .join(", "),
            folder: Path::new(text(package, "manifest_path")).with_file_name(""),
        })
    });
    Ok(packages.collect())
}

/// The npm packages that shipped sources name, with all that they depend on.
fn npm_packages() -> Result<Vec<Package>> {
    let files = SHIPPED_SOURCES.iter().flat_map(|folder| files_in(&root().join(folder), usize::MAX));
    let sources: String = files.filter_map(|file| fs::read_to_string(file).ok()).collect();
    let manifest: Value = serde_json::from_str(&fs::read_to_string(root().join("package.json"))?)?;
    let names = ["dependencies", "devDependencies"].into_iter().filter_map(|key| manifest[key].as_object()).flatten();
    let selectors: Vec<_> = names
        .filter(|(name, _)| ['\'', '/'].iter().any(|end| sources.contains(&format!("'{name}{end}"))))
        .map(|(name, _)| format!(":path(node_modules/{name}),:path(node_modules/{name}) *"))
        .collect();
    let found = json(npm().args(["query", &selectors.join(",")]))?;
    let found = found.as_array().filter(|found| found.len() >= selectors.len()).context("npm lacks some packages")?;
    let packages = found.iter().map(|package| {
        let [name, version, licence] = ["name", "version", "license"].map(|key| text(package, key));
        Package {
            title: format!("{name} {version} ({licence}), https://www.npmjs.com/package/{name}/v/{version}"),
            authors: text(package, "author").to_owned() + text(&package["author"], "name"),
            folder: text(package, "path").into(),
        }
    });
    Ok(packages.collect())
}

/// Those of C libraries inside a crate lie some folders down.
fn legal_texts(package: &Package) -> Vec<String> {
    let is_legal = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_code = [".rs", ".js", ".ts", ".json", ".py"].iter().any(|ending| name.ends_with(ending));
        let stem = name.split('.').next().unwrap_or_default();
        !is_code && LEGAL_NAMES.iter().any(|word| stem.starts_with(word) || stem.ends_with(word))
    };
    let files = files_in(&package.folder, 5).into_iter().filter(is_legal);
    files.filter_map(|file| Some(fs::read_to_string(file).ok()?.replace('\r', "").trim().to_owned())).collect()
}

/// Each text stands once, under all the packages that have it.
fn write(folder: &Path, packages: Vec<Package>) -> Result<()> {
    let mut by_text = BTreeMap::<String, Vec<&str>>::new();
    for package in &packages {
        let mut texts = legal_texts(package);
        if texts.is_empty() {
            ensure!(!package.title.contains("()"), "{} names no licence, and holds none", package.title);
            let authors = Some(package.authors.as_str()).filter(|names| !names.is_empty()).unwrap_or("its authors");
            texts.push(format!(
                "Copyright {authors}. The package holds no text of its licence: see https://spdx.org/licenses/"
            ));
        }
        texts.into_iter().for_each(|text| by_text.entry(text).or_default().push(&package.title));
    }
    let mut sections = Vec::from_iter(by_text.into_iter().map(|(text, mut titles)| {
        titles.sort_unstable();
        titles.dedup();
        format!("{}\n{}\n\n{text}\n\n", "=".repeat(80), titles.join("\n"))
    }));
    sections.sort();
    let head = "Shadecast is built with these packages, unchanged. Each address leads to a package's source.\n\n";
    Ok(fs::write(folder.join(FILE), head.to_owned() + &sections.concat())?)
}
