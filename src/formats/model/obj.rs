//! Wavefront OBJ: its faces, and what its first comments say of its unit and its upward axis.

use std::borrow::Cow;

use glam::DVec3;

use super::{FormatError, Mesh, add_face, check_count, invalid, left_out};
use crate::formats::units::metres_in;

/// Programs that name themselves in a comment and write z upward, with the metres in their usual unit.
const MAKERS_WITH_Z_UP: [(&str, Option<f64>); 7] = [
    ("ifcopenshell", None),
    ("ifcconvert", None),
    ("freecad", Some(0.001)),
    ("openscad", None),
    ("cloudcompare", None),
    ("3dfier", None),
    ("cjio", None),
];

pub fn read(text: &str) -> Result<Mesh, FormatError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut mesh = described(&text);
    let damaged = |line: usize, reason: &str| invalid(format!("the OBJ is damaged (line {line}: {reason})"));

    // A face may name vertices that come after it, so those are read first.
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    let (mut surfaces, mut lines) = (0, 0);
    for (line, statement) in statements(&text) {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => {
                let mut number = || {
                    let number = words.next().and_then(|word| word.parse().or(word.replace(',', ".").parse()).ok());
                    number
                        .filter(|number: &f64| number.is_finite())
                        .ok_or_else(|| damaged(line, "a vertex needs three numbers"))
                };
                vertices.push(DVec3::new(number()?, number()?, number()?));
            }
            Some("f" | "fo") => {
                faces.push((line, vertices.len(), statement));
                check_count(faces.len())?;
            }
            Some("surf") => surfaces += 1,
            Some("curv" | "l" | "p") => lines += 1,
            _ => {}
        }
    }
    for (line, vertices_before, statement) in faces {
        let vertex = |word: &str| {
            let number: isize = word.split('/').next()?.parse().ok()?;
            let index =
                if number < 0 { vertices_before.checked_add_signed(number) } else { (number as usize).checked_sub(1) };
            vertices.get(index?).copied()
        };
        let corners: Option<Vec<_>> = statement.split_whitespace().skip(1).map(vertex).collect();
        let corners = corners.ok_or_else(|| damaged(line, "a face names a vertex that the file lacks"))?;
        add_face(&mut mesh.triangles, &[corners], 0)?;
    }
    let surfaces = left_out(surfaces, "surfaces cannot be read as NURBS");
    mesh.warnings.extend(surfaces.map(|warning| warning + "; export it as a polygon mesh"));
    mesh.warnings.extend(left_out(lines, "curves, lines and points cannot cast a shadow"));
    Ok(mesh)
}

/// Each statement without its comment, and the number of its first line. Rhino continues a line after a backslash.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = (1..).zip(text.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end()));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut statement = Cow::Borrowed(first);
        while statement.ends_with('\\') {
            statement.to_mut().pop();
            statement.to_mut().extend([" ", lines.next().map_or("", |(_, line)| line)]);
        }
        Some((number, statement))
    })
}

/// An empty mesh with what the comments before the first vertex state, such as `# File units = inches` or `# Z up`.
fn described(text: &str) -> Mesh {
    let head = text.lines().map(str::trim).take_while(|line| line.split_whitespace().next() != Some("v"));
    let (mut stated, mut maker) = (Mesh::default(), None);
    // Blender's comment has the name of the scene's file, which may be anything.
    for comment in head.filter(|line| line.starts_with('#') && !line.contains(".blend")).map(str::to_lowercase) {
        let words: Vec<_> =
            comment.split(|mark: char| !mark.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        if words.iter().any(|word| ["unit", "units"].contains(word)) {
            stated.unit = stated.unit.or(metres_in(&comment));
        }
        let words: Vec<_> = words.into_iter().filter(|word| !["axis", "is", "direction"].contains(word)).collect();
        let up = words.windows(2).find_map(|pair| match pair {
            ["z", "up"] | ["up" | "upaxis", "z"] => Some(true),
            ["y", "up"] | ["up" | "upaxis", "y"] => Some(false),
            _ => None,
        });
        stated.z_up = stated.z_up.or(up);
        maker = maker.or(MAKERS_WITH_Z_UP.iter().find(|(name, _)| words.contains(name)));
    }
    Mesh {
        format: "OBJ".into(),
        unit: stated.unit.or(maker.and_then(|(_, unit)| *unit)),
        z_up: stated.z_up.or(maker.map(|_| true)),
        ..stated
    }
}
