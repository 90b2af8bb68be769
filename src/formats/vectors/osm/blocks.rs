//! The nodes, ways and relations in OpenStreetMap's PBF format, as its wiki describes that.

use std::io::Read;

use glam::DVec3;

use crate::terrain::{
    packed::MAX_SIZE,
    protobuf::{Message, zigzag},
};

/// What a reader must understand. A file that requires anything else, such as history, is refused.
const UNDERSTOOD: [&[u8]; 2] = [b"OsmSchema-V0.6", b"DenseNodes"];

const CUT: &str = "a block does not end where it should";

/// Those of an element's tags that are wanted.
pub type Tags = Vec<(&'static str, String)>;

/// An element, and the numbers of its members: a way's nodes, or a relation's ways.
pub struct Element {
    pub id: i64,
    pub tags: Tags,
    pub members: Vec<i64>,
}

#[derive(Default)]
pub struct Extract {
    /// Each node's number, and its longitude and latitude in ten-millionths of a degree. In order, as are the ways.
    positions: Vec<(i64, [i32; 2])>,
    /// The nodes that have tags.
    pub nodes: Vec<Element>,
    pub ways: Vec<Element>,
    pub relations: Vec<Element>,
}

impl Extract {
    /// Keeps the tags that have one of some `keys`.
    pub fn read(mut bytes: &[u8], keys: &[&'static str]) -> Result<Self, String> {
        let mut extract = Self::default();
        while !bytes.is_empty() {
            let (is_header, blob) = next_blob(&mut bytes).ok_or(CUT)?;
            let plain = unpacked(&blob)?;
            let block = Message::read(&plain).ok_or(CUT)?;
            match block.nested(4).find(|feature| is_header && !UNDERSTOOD.contains(feature)) {
                Some(feature) => return Err(format!("it needs {:.60}", String::from_utf8_lossy(feature))),
                None if is_header => {}
                None => extract.add(&block, keys).ok_or(CUT)?,
            }
        }
        extract.positions.sort_unstable();
        extract.ways.sort_by_key(|way| way.id);
        Ok(extract)
    }

    /// Where a node is, unless the extract lacks it.
    pub fn corner(&self, node: i64) -> Option<DVec3> {
        let [lon, lat] = self.positions[self.positions.binary_search_by_key(&node, |&(id, _)| id).ok()?].1;
        Some(DVec3::new(f64::from(lon) / 1e7, f64::from(lat) / 1e7, f64::NAN))
    }

    pub fn way(&self, id: i64) -> Option<&Element> {
        self.ways.get(self.ways.binary_search_by_key(&id, |way| way.id).ok()?)
    }

    fn add(&mut self, block: &Message, keys: &[&'static str]) -> Option<()> {
        let strings: Vec<_> = Message::read(block.nested(1).next()?)?.nested(1).collect();
        let wanted: Vec<_> = strings.iter().map(|text| keys.iter().find(|key| key.as_bytes() == *text)).collect();
        let tag = |(&key, &value): (&u64, &u64)| {
            Some((*(*wanted.get(key as usize)?)?, String::from_utf8_lossy(strings.get(value as usize)?).into()))
        };
        let tags =
            |element: &Message| Some(element.packed(2)?.iter().zip(&element.packed(3)?).filter_map(tag).collect());
        let (step, offsets) =
            (block.number(17).unwrap_or(100) as i64, [20, 19].map(|field| block.number(field).unwrap_or(0) as i64));
        let position =
            |at: [i64; 2]| [0, 1].map(|axis| (offsets[axis].wrapping_add(step.wrapping_mul(at[axis])) / 100) as i32);

        for group in block.nested(2) {
            let group = Message::read(group)?;
            let each = |field| group.nested(field).map(Message::read);
            for node in each(1) {
                let node = node?;
                let [id, lon, lat] = [1, 9, 8].map(|field| node.number(field).map(zigzag));
                self.add_node(id?, position([lon?, lat?]), tags(&node)?);
            }
            for dense in each(2) {
                let dense = dense?;
                let ([ids, lons, lats], listed) = ([1, 9, 8].map(|field| summed(&dense, field)), dense.packed(10)?);
                // Each node's keys and values end in a zero.
                let mut listed = listed.iter();
                for ((id, lon), lat) in ids?.into_iter().zip(lons?).zip(lats?) {
                    let pairs = std::iter::from_fn(|| Some((listed.next().filter(|&&key| key != 0)?, listed.next()?)));
                    self.add_node(id, position([lon, lat]), pairs.filter_map(tag).collect());
                }
            }
            for way in each(3) {
                let way = way?;
                let members = summed(&way, 8)?;
                let located = summed(&way, 10)?.into_iter().zip(summed(&way, 9)?).map(|at| position(at.into()));
                self.positions.extend(members.iter().copied().zip(located));
                self.ways.push(Element { id: way.number(1)? as i64, tags: tags(&way)?, members });
            }
            for relation in each(4) {
                let relation = relation?;
                let ways = summed(&relation, 9)?.into_iter().zip(relation.packed(10)?).filter(|&(_, kind)| kind == 1);
                let members = ways.map(|(id, _)| id).collect();
                self.relations.push(Element { id: relation.number(1)? as i64, tags: tags(&relation)?, members });
            }
        }
        Some(())
    }

    fn add_node(&mut self, id: i64, position: [i32; 2], tags: Tags) {
        self.positions.push((id, position));
        self.nodes.extend((!tags.is_empty()).then(|| Element { id, tags, members: Vec::new() }));
    }
}

/// Takes a blob off the front, and tells whether it is the file's header.
fn next_blob<'a>(bytes: &mut &'a [u8]) -> Option<(bool, Message<'a>)> {
    let length = u32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?);
    let head = Message::read(bytes.split_off(..length as usize)?)?;
    let blob = Message::read(bytes.split_off(..head.number(3)?.try_into().ok()?)?)?;
    Some((head.nested(1).next()? == b"OSMHeader", blob))
}

fn unpacked(blob: &Message) -> Result<Vec<u8>, String> {
    let mut plain = blob.nested(1).next().unwrap_or_default().to_vec();
    match blob.nested(3).next() {
        Some(packed) => {
            flate2::bufread::ZlibDecoder::new(packed).take(MAX_SIZE).read_to_end(&mut plain).or(Err(CUT))?
        }
        None if plain.is_empty() => return Err("it is packed in another way than with zlib".into()),
        None => 0,
    };
    Ok(plain)
}

/// The numbers of a field that holds each one's difference from the last.
fn summed(message: &Message, field: u64) -> Option<Vec<i64>> {
    let add = |sum: &mut i64, step: u64| {
        *sum = sum.wrapping_add(zigzag(step));
        Some(*sum)
    };
    Some(message.packed(field)?.into_iter().scan(0, add).collect())
}
