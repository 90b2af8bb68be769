//! Features as a GeoPackage 1.2 of one layer, in WGS84.

use std::collections::{HashMap, HashSet};

use super::{
    Feature, GeometryKind, Layer, check_columns,
    choice::Sample,
    containers::{Cell, Containers, Linked},
    geojson,
    geometry::Geometry,
    geopackage::quoted,
    placing::Placing,
    wkb,
};
use crate::{
    formats::{FormatError, invalid},
    terrain::VectorOptions,
};

/// The most bytes of GeoJSON that a GeoPackage is made from, since both are in memory.
pub const MAX_GEOPACKAGE_TEXT: usize = 1_000_000_000;

/// Rows that are handed to SQLite at once.
const BATCH: usize = 1000;

/// What every GeoPackage has.
const SCHEMA: [&str; 7] = [
    "PRAGMA application_id = 0x47504B47",
    "PRAGMA user_version = 10200",
    "BEGIN",
    "CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, \
     organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT)",
    "CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, \
     identifier TEXT UNIQUE, description TEXT DEFAULT '', \
     last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')), \
     min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id))",
    "CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name), \
     column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL, \
     srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL, \
     PRIMARY KEY (table_name, column_name))",
    "INSERT INTO gpkg_spatial_ref_sys VALUES \
     ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL), \
     ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL), \
     ('WGS 84', 4326, 'EPSG', 4326, 'GEOGCS[\"WGS 84\",DATUM[\"WGS_1984\",SPHEROID[\"WGS 84\",6378137,298.257223563]],\
     PRIMEM[\"Greenwich\",0],UNIT[\"degree\",0.0174532925199433],AXIS[\"Latitude\",NORTH],AXIS[\"Longitude\",EAST],\
     AUTHORITY[\"EPSG\",\"4326\"]]', NULL)",
];

/// Before each geometry: the magic, the version, little-endian with no envelope, and the CRS 4326.
const GEOMETRY_HEADER: [u8; 8] = [b'G', b'P', 0, 1, 0xe6, 0x10, 0, 0];

/// A GeoPackage with the features of some GeoJSON, whatever their geometries, as a layer of this name. Each property
/// becomes a column of the narrowest type that holds all its values.
pub fn write_geopackage(layer: &str, geojson: &[u8]) -> Result<Vec<u8>, FormatError> {
    write_with(&Linked, layer, geojson)
}

pub fn write_with(containers: &dyn Containers, name: &str, geojson: &[u8]) -> Result<Vec<u8>, FormatError> {
    if let Some(lack) = containers.lack() {
        return Err(invalid(lack));
    } else if geojson.len() > MAX_GEOPACKAGE_TEXT {
        return Err(invalid("the rows are too many for one GeoPackage, which is made in memory; write CSV instead"));
    }
    let layer = geojson::layer(name, geojson)?;
    let mut placing = Placing::of(&layer, Sample::of(&layer)?.middle, &VectorOptions::default())?;
    let plan = Plan::of(&layer)?;
    // SQLite and the format keep these beginnings for their own tables.
    let is_reserved = ["gpkg", "sqlite_", "rtree_"].iter().any(|start| name.to_lowercase().starts_with(start));
    let name = if is_reserved || name.is_empty() { format!("layer_{name}") } else { name.into() };

    let failed = |cause: String| invalid(format!("the GeoPackage could not be made ({cause})"));
    let database = containers.database(Vec::new()).map_err(failed)?;
    let run = |sql: &str, cells: Vec<Cell>| database.execute(sql, &mut std::iter::once(cells)).map_err(failed);
    SCHEMA.iter().try_for_each(|sql| run(sql, Vec::new()))?;
    let (geometry_column, definitions) = plan.definitions();
    run(&format!("CREATE TABLE {} ({})", quoted(&name), definitions.join(", ")), Vec::new())?;

    let insert = format!("INSERT INTO {} VALUES ({})", quoted(&name), vec!["?"; definitions.len()].join(","));
    let (mut rows, mut outcome) = (Vec::new(), Ok(()));
    (layer.features)(&mut |Feature { geometry, cells }| {
        rows.push(plan.row(placing.place(geometry), cells));
        if rows.len() == BATCH {
            outcome = database.execute(&insert, &mut rows.drain(..));
        }
        outcome.is_ok()
    })?;
    outcome.and_then(|()| database.execute(&insert, &mut rows.into_iter())).map_err(failed)?;

    let edges =
        placing.extent.map_or([const { Cell::Null }; 4], |[min, max]| [min.x, min.y, max.x, max.y].map(Cell::Real));
    run(
        "INSERT INTO gpkg_contents (table_name, identifier, data_type, srs_id, min_x, min_y, max_x, max_y) \
         VALUES (?1, ?1, 'features', 4326, ?2, ?3, ?4, ?5)",
        std::iter::once(Cell::Text(name.clone())).chain(edges).collect(),
    )?;
    // Heights are prohibited (0), mandatory (1) or optional (2).
    let heights = if plan.with_z == 0 { 0 } else { 1 + i64::from(plan.with_z < plan.with_geometry) };
    let described = [name, geometry_column, plan.type_name()].map(Cell::Text);
    run(
        "INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, 4326, ?, 0)",
        described.into_iter().chain([Cell::Integer(heights)]).collect(),
    )?;
    run("COMMIT", Vec::new())?;
    database.into_bytes().map_err(failed)
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Boolean,
    Integer,
    Real,
    Text,
}

impl Type {
    fn of(cell: &Cell) -> Option<Self> {
        match cell {
            Cell::Null => None,
            Cell::Flag(_) => Some(Self::Boolean),
            Cell::Integer(_) => Some(Self::Integer),
            Cell::Real(_) => Some(Self::Real),
            _ => Some(Self::Text),
        }
    }

    /// The type that holds the values of both.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer, Self::Real) | (Self::Real, Self::Integer) => Self::Real,
            _ => Self::Text,
        }
    }
}

/// What a first pass over the features finds.
#[derive(Default)]
struct Plan {
    /// A column without a single value has no type.
    columns: Vec<(String, Option<Type>)>,
    indices: HashMap<String, usize>,
    /// Whether `fid` numbers all rows, so that it is their key, as in the GeoPackage that they came from.
    has_own_key: bool,
    kinds: Vec<GeometryKind>,
    has_multiples: bool,
    with_geometry: usize,
    with_z: usize,
}

impl Plan {
    const KEY: &str = "fid";

    fn of(layer: &Layer) -> Result<Self, FormatError> {
        let (mut plan, mut keys) = (Self { has_own_key: true, ..Self::default() }, HashSet::new());
        (layer.features)(&mut |Feature { geometry, cells }| {
            let key = cells.iter().find(|(name, _)| *name == Self::KEY);
            plan.has_own_key &= matches!(key, Some((_, Cell::Integer(key))) if keys.insert(*key));
            cells.iter().for_each(|(name, cell)| plan.add_cell(name, cell));
            geometry.iter().filter(|geometry| !geometry.is_empty()).for_each(|geometry| plan.add_geometry(geometry));
            check_columns(plan.columns.len()).is_ok()
        })?;
        check_columns(plan.columns.len())?;
        plan.has_own_key &= !keys.is_empty();
        Ok(plan)
    }

    fn add_cell(&mut self, name: &str, cell: &Cell) {
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            self.indices.insert(name.into(), self.columns.len());
            self.columns.push((name.into(), None));
            self.columns.len() - 1
        });
        let known = &mut self.columns[index].1;
        *known = known.iter().copied().chain(Type::of(cell)).reduce(Type::and);
    }

    fn add_geometry(&mut self, geometry: &Geometry) {
        for kind in geometry.kinds() {
            self.has_multiples |= geometry.is_multiple || geometry.count(kind) > 1;
            self.kinds.extend((!self.kinds.contains(&kind)).then_some(kind));
        }
        self.with_geometry += 1;
        self.with_z += usize::from(geometry.corners().all(|corner| corner.z.is_finite()));
    }

    fn type_name(&self) -> String {
        match self.kinds[..] {
            [kind] => format!("{}{}", if self.has_multiples { "MULTI" } else { "" }, kind.type_name().to_uppercase()),
            _ => "GEOMETRY".into(),
        }
    }

    /// The name of the geometries' column, and all columns in SQL: the key, the geometry, and then the others.
    fn definitions(&self) -> (String, Vec<String>) {
        // Names that differ only in their letter case are the same to SQLite.
        let mut taken = HashSet::new();
        let mut unique = |name: &str| {
            let name = name.replace('\0', "");
            let mut choices = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
            choices.find(|choice| !choice.is_empty() && taken.insert(choice.to_lowercase())).unwrap_or_default()
        };
        let others = self.columns.iter().filter(|(name, _)| !self.has_own_key || name != Self::KEY);
        let defined = |(name, kind): &(String, Option<Type>)| {
            let kind = ["BOOLEAN", "INTEGER", "REAL", "TEXT"][kind.unwrap_or(Type::Text) as usize];
            format!("{} {kind}", quoted(&unique(name)))
        };
        let others: Vec<_> = others.map(defined).collect();
        let (key, geometry) = (unique(Self::KEY), unique("geom"));
        let first = vec![
            format!("{} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL", quoted(&key)),
            format!("{} {}", quoted(&geometry), self.type_name()),
        ];
        (geometry, [first, others].concat())
    }

    /// In the order of [`Plan::definitions`].
    fn row(&self, geometry: Option<Geometry>, cells: Vec<(&str, Cell)>) -> Vec<Cell> {
        let mut row = vec![Cell::Null; self.columns.len()];
        for (name, cell) in cells.into_iter().filter(|(_, cell)| *cell != Cell::Null) {
            let index = self.indices[name];
            let is_text = self.columns[index].1 == Some(Type::Text);
            row[index] = if is_text { Cell::Text(super::text::plain(&cell).into()) } else { cell };
        }
        let key = if self.has_own_key { row.remove(self.indices[Self::KEY]) } else { Cell::Null };
        let blob = geometry.filter(|geometry| !geometry.is_empty()).map_or(Cell::Null, |mut geometry| {
            geometry.is_multiple |= self.has_multiples && self.kinds.len() == 1;
            let mut blob = GEOMETRY_HEADER.to_vec();
            wkb::write(&geometry, &mut blob);
            Cell::Bytes(blob)
        });
        [key, blob].into_iter().chain(row).collect()
    }
}
