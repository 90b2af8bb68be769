//! The triangles of IFC elements, by ifc-lite. In JavaScript the same library does this, as an npm package.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use glam::{DVec3, Vec3};
use ifc_lite_core::{EntityDecoder, build_entity_index};
use ifc_lite_geometry::{GeometryRouter, Mesh, void_index_from_content};

use super::{FormatError, IfcFile, Shapes, Triangle, check_count, invalid};

/// The bytes of stack that ifc-lite asks for. Only those that it reaches take up memory.
const STACK: usize = 256 << 20;

pub fn shapes_of(file: &IfcFile) -> Result<Shapes, FormatError> {
    let (text, elements) = (file.text(), file.elements());
    let index = Arc::new(build_entity_index(text));
    let voids = void_index_from_content(text, &mut EntityDecoder::with_arc_index(text, index.clone()));
    let (next, count) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let mut decoder = EntityDecoder::with_arc_index(text, index.clone());
        let mut router = GeometryRouter::with_scale_and_local_frame(file.unit(), true);
        // Corners are 32-bit numbers, so those of a model in a map's coordinates must count from somewhere near.
        let offset = router.detect_rtc_offset_for_file(text, &mut decoder).map(|found| found.offset());
        router.set_rtc_offset(offset.unwrap_or_default());
        let mut shapes = Shapes::new();
        while let Some(&number) = elements.get(next.fetch_add(1, Relaxed)) {
            let Ok(element) = decoder.decode_by_id(number) else { continue };
            let Ok(meshes) = router.process_element_with_voids_parts(&element, &mut decoder, &voids) else { continue };
            let added: usize = meshes.iter().map(|mesh| mesh.indices.len() / 3).sum();
            check_count(count.fetch_add(added, Relaxed) + added)?;
            let triangles = meshes.iter().flat_map(|mesh| triangles_of(mesh, offset.unwrap_or_default().into()));
            shapes.insert(number, triangles.collect());
        }
        Ok(shapes)
    };
    std::thread::scope(|scope| {
        let start = |_| std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let threads: Vec<_> = (0..rayon::current_num_threads().min(8)).map(start).collect();
        let results: Vec<_> = threads.into_iter().map(|thread| thread.map(|thread| thread.join())).collect();
        let mut shapes = Shapes::new();
        for result in results {
            let result = result.map_err(|error| invalid(format!("no thread could be started for it ({error})")))?;
            shapes.extend(result.map_err(|_| invalid("its geometry is damaged; export it again"))??);
        }
        Ok(shapes)
    })
}

fn triangles_of(mesh: &Mesh, offset: DVec3) -> impl Iterator<Item = Triangle> {
    let corners = mesh.positions.as_chunks().0;
    let corner = move |index: u32| {
        Some(Vec3::from_array(*corners.get(index as usize)?).as_dvec3() + DVec3::from(mesh.origin) + offset)
    };
    mesh.indices.as_chunks().0.iter().filter_map(move |&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
}
