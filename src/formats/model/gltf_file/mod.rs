//! glTF 2.0, as text or as GLB: the triangles of its scene, each where its nodes and their instances put it.

mod accessor;

use std::{borrow::Cow, collections::HashSet};

use base64::Engine;
use glam::{DMat4, DQuat, DVec4, Mat4};
use gltf::{Document, Glb, Gltf, Node, Primitive, Semantic, accessor::Dimensions, buffer::Source, mesh::Mode};
use serde::Deserialize;

use self::accessor::Values;
use super::{FormatError, MAX_TRIANGLES, Mesh, Triangle, check_count, invalid, left_out};

/// The extensions that compress meshes.
const COMPRESSIONS: [&str; 2] = ["draco", "meshopt"];

/// The one extension that the `gltf` crate passes over and that places meshes.
#[derive(Deserialize)]
struct Extended {
    #[serde(default)]
    nodes: Vec<ExtendedNode>,
}

#[derive(Deserialize)]
struct ExtendedNode {
    #[serde(default)]
    extensions: serde_json::Value,
}

/// The accessors of the translations, rotations and scales of a node's instances.
type Instancing = [Option<usize>; 3];

struct File {
    document: Document,
    blob: Option<Vec<u8>>,
    /// For each node.
    instancing: Vec<Instancing>,
}

fn damaged(cause: impl std::fmt::Display) -> FormatError {
    invalid(format!("the glTF is damaged or cut short ({:.120})", cause.to_string()))
}

pub fn read(bytes: &[u8], beside: &[(String, Vec<u8>)]) -> Result<Mesh, FormatError> {
    let File { document, blob, instancing } = open(bytes)?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        Source::Bin => blob.as_deref().map(Cow::Borrowed).ok_or_else(|| damaged("its binary part is missing")),
        Source::Uri(uri) => buffer_at(uri, beside),
    });
    let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
    let misfit = || damaged("a mesh does not fit its data");

    // A small file can show one mesh a million times, so all is counted before any is read.
    let mut waiting: Vec<(Node, DMat4)> = roots(&document).into_iter().map(|node| (node, DMat4::IDENTITY)).collect();
    let (mut placed, mut shown) = (Vec::new(), HashSet::new());
    let (mut visits, mut count, mut lines) = (0, 0usize, 0);
    while let Some((node, outer)) = waiting.pop() {
        let matrix = outer * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        waiting.extend(node.children().map(|child| (child, matrix)));
        visits += 1 + node.children().len();
        if visits > MAX_TRIANGLES {
            return Err(damaged("its nodes contain one another"));
        }
        let Some(mesh) = node.mesh() else { continue };
        shown.insert(mesh.index());
        let instances = Instances::new(instancing[node.index()], &document, &buffers).ok_or_else(misfit)?;
        let weights = node.weights().or(mesh.weights()).unwrap_or_default();
        for primitive in mesh.primitives() {
            let corners = primitive.indices().or(primitive.get(&Semantic::Positions)).map_or(0, |all| all.count());
            let triangles = match primitive.mode() {
                Mode::Triangles => corners / 3,
                Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
                _ => {
                    lines += 1;
                    continue;
                }
            };
            count = count.saturating_add(triangles.max(1).saturating_mul(instances.count));
            check_count(count)?;
            placed.push((primitive, weights, node.index(), matrix));
        }
    }
    let mut triangles = Vec::with_capacity(count);
    for (primitive, weights, node, outer) in placed {
        let own = triangles_of(&primitive, weights, &buffers).ok_or_else(misfit)?;
        let instances = Instances::new(instancing[node], &document, &buffers).ok_or_else(misfit)?;
        for index in 0..instances.count {
            let matrix = outer * instances.matrix(index).ok_or_else(misfit)?;
            // A mirror would turn faces inside out.
            let order = if matrix.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            triangles.extend(own.iter().map(|corners| order.map(|corner| matrix.transform_point3(corners[corner]))));
        }
    }
    let warnings = [
        left_out(document.meshes().len() - shown.len(), "meshes cannot be seen in its main scene"),
        left_out(lines, "sets of lines or points cannot cast a shadow"),
    ];
    let warnings = warnings.into_iter().flatten().collect();
    Ok(Mesh { format: "glTF".into(), triangles, z_up: Some(false), warnings, ..Mesh::default() })
}

/// The topmost nodes of the main scene, or of all if the file has no scene.
fn roots(document: &Document) -> Vec<Node<'_>> {
    if let Some(scene) = document.default_scene().or(document.scenes().next()) {
        return scene.nodes().collect();
    }
    let children: HashSet<_> = document.nodes().flat_map(|node| node.children()).map(|child| child.index()).collect();
    document.nodes().filter(|node| !children.contains(&node.index())).collect()
}

/// The copies of a node's mesh by `EXT_mesh_gpu_instancing`. Without it there is one, in the node's own place.
struct Instances<'a> {
    count: usize,
    /// Translations, rotations and scales.
    parts: [Option<Values<'a>>; 3],
}

impl<'a> Instances<'a> {
    fn new(accessors: Instancing, document: &Document, buffers: &'a [Cow<[u8]>]) -> Option<Self> {
        let mut parts = [None, None, None];
        for ((part, index), dimensions) in
            parts.iter_mut().zip(accessors).zip([Dimensions::Vec3, Dimensions::Vec4, Dimensions::Vec3])
        {
            if let Some(index) = index {
                *part = Some(Values::new(&document.accessors().nth(index)?, dimensions, buffers)?);
            }
        }
        Some(Self { count: parts.iter().flatten().map(|values| values.count).max().unwrap_or(1), parts })
    }

    fn matrix(&self, index: usize) -> Option<DMat4> {
        let part = |part: usize, usual| self.parts[part].as_ref().map_or(Some(usual), |values| values.get(index));
        let rotation = DQuat::from_vec4(part(1, DVec4::W)?.try_normalize()?);
        Some(DMat4::from_scale_rotation_translation(
            part(2, DVec4::ONE)?.truncate(),
            rotation,
            part(0, DVec4::ZERO)?.truncate(),
        ))
    }
}

/// The document without what only colours it, which may need extensions that the reader lacks.
fn open(bytes: &[u8]) -> Result<File, FormatError> {
    let is_binary = bytes.starts_with(b"glTF");
    let stated = bytes.get(8..).and_then(|rest| Some(u32::from_le_bytes(*rest.first_chunk()?) as usize));
    if is_binary && !stated.is_some_and(|length| (20..=bytes.len()).contains(&length)) {
        return Err(damaged("it has not the length that it states"));
    }
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let mut root = document.into_json();
    if let Some(name) = root.extensions_required.iter().find(|name| COMPRESSIONS.iter().any(|part| name.contains(part)))
    {
        return Err(invalid(format!("it needs {name:.60}; export it without compression")));
    }
    (root.extensions_required, root.materials, root.textures, root.images, root.animations) = Default::default();
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        if primitive.attributes.values().any(|index| index.value() >= root.accessors.len()) {
            return Err(damaged("a mesh names data that is not there"));
        }
    }
    let json = if is_binary { Glb::from_slice(bytes).map_err(damaged)?.json } else { bytes.into() };
    let Extended { nodes } = serde_json::from_slice(&json).map_err(damaged)?;
    let instancing = nodes.iter().map(|node| {
        let attributes = &node.extensions["EXT_mesh_gpu_instancing"]["attributes"];
        ["TRANSLATION", "ROTATION", "SCALE"].map(|name| Some(attributes[name].as_u64()? as usize))
    });
    Ok(File { document: Document::from_json(root).map_err(damaged)?, blob, instancing: instancing.collect() })
}

pub fn files_named(bytes: &[u8]) -> Vec<String> {
    let text = (!bytes.starts_with(b"glTF")).then(|| encoding_rs::UTF_8.decode(bytes).0);
    let Ok(File { document, .. }) = open(text.as_ref().map_or(bytes, |text| text.as_bytes())) else {
        return Vec::new();
    };
    let paths = document.buffers().filter_map(|buffer| match buffer.source() {
        Source::Uri(uri) if !uri.starts_with("data:") => Some(path_of(uri)),
        _ => None,
    });
    paths.collect()
}

fn path_of(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")
}

fn buffer_at<'a>(uri: &str, beside: &'a [(String, Vec<u8>)]) -> Result<Cow<'a, [u8]>, FormatError> {
    if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        return base64::prelude::BASE64_STANDARD.decode(encoded).map(Cow::Owned).map_err(damaged);
    }
    let path = path_of(uri);
    let name = path.rsplit('/').next().unwrap_or_default();
    let called = |wanted: &str| beside.iter().find(|(other, _)| other.to_lowercase() == wanted.to_lowercase());
    let found = called(&path).or_else(|| called(name)).map(|(_, bytes)| Cow::Borrowed(&bytes[..]));
    found.ok_or_else(|| invalid(format!("it needs {name:.80}; open both files together, or export one GLB")))
}

/// `weights` say how far it is morphed toward each of its targets.
fn triangles_of(primitive: &Primitive, weights: &[f32], buffers: &[Cow<[u8]>]) -> Option<Vec<Triangle>> {
    let positions = Values::new(&primitive.get(&Semantic::Positions)?, Dimensions::Vec3, buffers)?;
    let mut shifts = Vec::new();
    for (target, &weight) in primitive.morph_targets().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        if let Some(accessor) = target.positions() {
            shifts.push((Values::new(&accessor, Dimensions::Vec3, buffers)?, f64::from(weight)));
        }
    }
    let corner = |index: usize| {
        let morph = |at: DVec4, (shift, weight): &(Values, f64)| Some(at + shift.get(index)? * *weight);
        shifts.iter().try_fold(positions.get(index)?, morph).map(DVec4::truncate)
    };
    let corners: Option<Vec<_>> = match primitive.indices() {
        None => (0..positions.count).map(corner).collect(),
        Some(accessor) => {
            let indices = Values::new(&accessor, Dimensions::Scalar, buffers)?;
            (0..indices.count).map(|index| corner(indices.get(index)?.x as usize)).collect()
        }
    };
    let corners = corners?;
    // Every other triangle of a strip runs the other way round.
    let of_strip = |first: usize| [first, first + 1 + first % 2, first + 2 - first % 2].map(|index| corners[index]);
    Some(match primitive.mode() {
        Mode::Triangles => corners.as_chunks().0.to_vec(),
        Mode::TriangleStrip => (0..corners.len().saturating_sub(2)).map(of_strip).collect(),
        _ => corners.windows(2).skip(1).map(|two| [corners[0], two[0], two[1]]).collect(),
    })
}
