//! The numbers of a glTF accessor: of any type, perhaps normalised, and perhaps with sparse replacements.

use std::borrow::Cow;

use glam::DVec4;
use gltf::{
    Accessor,
    accessor::{DataType, Dimensions, sparse::IndexType},
    buffer::View,
};

/// Elements at equal steps in a buffer. All of them lie within it.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
    kind: DataType,
}

impl<'a> Elements<'a> {
    /// `count` elements of so many `components`, from an `offset` in a view.
    fn new(
        view: &View,
        offset: usize,
        count: usize,
        (kind, components): (DataType, usize),
        buffers: &'a [Cow<[u8]>],
    ) -> Option<Self> {
        let size = kind.size() * components;
        let stride = view.stride().unwrap_or(size);
        let in_view = buffers.get(view.buffer().index())?.get(view.offset()..)?.get(..view.length())?;
        let length = count.checked_sub(1)?.checked_mul(stride)?.checked_add(size)?;
        (stride >= size).then_some(Self { bytes: in_view.get(offset..)?.get(..length)?, stride, count, kind })
    }

    fn component(&self, element: usize, component: usize) -> f64 {
        let bytes = &self.bytes[element * self.stride + component * self.kind.size()..];
        match self.kind {
            DataType::I8 => (bytes[0] as i8).into(),
            DataType::U8 => bytes[0].into(),
            DataType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            DataType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            DataType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            DataType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// Where a number stands among scalars that rise.
    fn find(&self, wanted: usize) -> Option<usize> {
        let (mut from, mut to) = (0, self.count);
        while from < to {
            let middle = from.midpoint(to);
            match (self.component(middle, 0) as usize).cmp(&wanted) {
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Less => from = middle + 1,
                std::cmp::Ordering::Greater => to = middle,
            }
        }
        None
    }
}

/// An accessor's elements. They are read one by one, since many small meshes may share a large accessor.
pub struct Values<'a> {
    /// Without them, all that is not replaced is 0.
    dense: Option<Elements<'a>>,
    /// The indices of the elements that are replaced, and what replaces them.
    sparse: Option<[Elements<'a>; 2]>,
    pub count: usize,
    components: usize,
    /// The stored number that stands for 1, if they are normalised.
    full_scale: Option<f64>,
}

impl<'a> Values<'a> {
    /// `None` unless the accessor has these `dimensions` and lies within its buffers.
    pub fn new(accessor: &Accessor, dimensions: Dimensions, buffers: &'a [Cow<[u8]>]) -> Option<Self> {
        let (count, components) = (accessor.count(), dimensions.multiplicity());
        let element = (accessor.dimensions() == dimensions).then_some((accessor.data_type(), components))?;
        let dense = match accessor.view() {
            Some(view) => Some(Elements::new(&view, accessor.offset(), count, element, buffers)?),
            None => None,
        };
        let sparse = match accessor.sparse() {
            Some(sparse) => {
                let (indices, values) = (sparse.indices(), sparse.values());
                let index = match indices.index_type() {
                    IndexType::U8 => DataType::U8,
                    IndexType::U16 => DataType::U16,
                    IndexType::U32 => DataType::U32,
                };
                Some([
                    Elements::new(&indices.view(), indices.offset(), sparse.count(), (index, 1), buffers)?,
                    Elements::new(&values.view(), values.offset(), sparse.count(), element, buffers)?,
                ])
            }
            None => None,
        };
        let full_scale = match accessor.data_type() {
            DataType::I8 => Some(i8::MAX.into()),
            DataType::U8 => Some(u8::MAX.into()),
            DataType::I16 => Some(i16::MAX.into()),
            DataType::U16 => Some(u16::MAX.into()),
            DataType::U32 | DataType::F32 => None,
        };
        Some(Self { dense, sparse, count, components, full_scale: full_scale.filter(|_| accessor.normalized()) })
    }

    /// An element, with 0 for the components that it lacks.
    pub fn get(&self, index: usize) -> Option<DVec4> {
        if index >= self.count {
            return None;
        }
        let replaced = self.sparse.as_ref().and_then(|[indices, values]| Some((values, indices.find(index)?)));
        let mut value = DVec4::ZERO;
        if let Some((elements, at)) = replaced.or(self.dense.as_ref().map(|dense| (dense, index))) {
            (0..self.components).for_each(|component| value[component] = elements.component(at, component));
        }
        Some(self.full_scale.map_or(value, |full_scale| (value / full_scale).max(DVec4::NEG_ONE)))
    }
}
