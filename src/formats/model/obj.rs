//! Wavefront OBJ.

use glam::DVec3;

use super::{FormatError, Triangle, add_face, check_count, invalid};

pub fn read(text: &str) -> Result<Vec<Triangle>, FormatError> {
    // Rhino continues a long line after a backslash.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    check_count(text.lines().filter(|line| line.starts_with("f ")).count())?;
    // The reader would cut faces into fans, which is wrong for concave ones.
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..tobj::LoadOptions::default() };
    let read = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()));
    let (models, _) = read.map_err(|error| invalid(format!("the OBJ is damaged ({error})")))?;
    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in models {
        let positions = mesh.positions.as_chunks().0;
        let mut corners = mesh.indices.iter().map(|&index| DVec3::from_array(positions[index as usize]));
        let all_triangles = if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { 0 };
        for count in mesh.face_arities.iter().copied().chain(std::iter::repeat_n(3, all_triangles)) {
            add_face(&mut triangles, &[corners.by_ref().take(count as usize).collect()], 0)?;
        }
    }
    Ok(triangles)
}
