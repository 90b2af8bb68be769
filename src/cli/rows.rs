//! A table of places that is read, and written again with more columns.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::Value;
use shadecast::formats::{
    ExportFormat, Exporter, FormatError, MAX_TEXT_SIZE, PointReader, PointTable, TableOptions, VectorFile,
};

use crate::{
    args::{self, Encoding},
    output::{self, Output, printable},
    scene::SceneArgs,
    tables, usage,
};

/// Rows between two reports of progress.
const BATCH: usize = 50_000;

/// The most bad rows that are listed.
const LISTED: usize = 20;

/// What a table may fail to say itself.
#[derive(clap::Args)]
pub struct TableArgs {
    /// The layer to read [default: the only one that fits]
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// The column of longitudes, by name or by number from 1 [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "lat_column", alias = "x-column")]
    lon_column: Option<String>,
    /// The column of latitudes [default: found by its name]
    #[arg(long, value_name = "NAME", requires = "lon_column", alias = "y-column")]
    lat_column: Option<String>,
    #[command(flatten)]
    encoding: Encoding,
}

impl TableArgs {
    /// Reads a file, and prints which rows are left out. `options` say what its rows may be.
    pub fn read(&self, path: &Path, options: TableOptions, scene: &SceneArgs) -> Result<PointTable> {
        let (mut reader, unreadable) = (self.open(path, options, scene)?, |error| args::unreadable(path, &error));
        let bar = output::progress("Reading", 1000);
        while let Some(share) = reader.advance(BATCH).map_err(unreadable)? {
            bar.set_position((share * 1000.0) as u64);
        }
        drop(bar);
        let table = reader.finish().map_err(unreadable)?;
        let bad_rows = table.bad_rows().0.iter().take(LISTED).map(|bad| format!("line {}: {}", bad.line, bad.reason));
        bad_rows.chain(table.warnings().to_vec()).for_each(|warning| eprintln!("warning: {}", printable(&warning)));
        Ok(table)
    }

    fn open<'a>(&'a self, path: &Path, mut options: TableOptions<'a>, scene: &SceneArgs) -> Result<PointReader> {
        let unreadable = |error| args::unreadable(path, &error);
        options.columns = self.lon_column.as_deref().zip(self.lat_column.as_deref()).map(<[&str; 2]>::from);
        options.encoding = self.encoding.name.as_deref();
        let mut choice = options.for_vectors();
        choice.layer = self.layer.clone();

        // GeoJSON keeps its text, which the export passes on, unless it is given a CRS.
        let name = path.to_string_lossy();
        let is_json = name.to_lowercase().rsplit('.').next().is_some_and(|ending| ending.contains("json"));
        if !VectorFile::is_named(&name) || (is_json && scene.raster.crs_of(path).is_none()) {
            let (crs, mut options) = (scene.raster.crs_of(path).filter(|_| !options.in_model), options);
            options.crs = crs.as_deref();
            let reader = PointReader::with_options(output::read(path, MAX_TEXT_SIZE)?, options);
            return reader.map_err(|error| match error {
                FormatError::Columns { columns, .. } if options.in_model => unreadable(FormatError::Invalid(format!(
                    "there are no columns x and y among: {:.300}; name them with --x-column and --y-column",
                    columns.join(", ")
                ))),
                error => unreadable(error),
            });
        }
        if options.in_model {
            return Err(usage("a file of features has a CRS of its own; give places in a model's coordinates as CSV"));
        }
        PointReader::of_vectors(tables::read_features(path, choice, scene)?, options.shapes).map_err(unreadable)
    }
}

/// The file that gets the rows.
pub struct RowsOutput {
    output: Output,
    path: PathBuf,
    format: ExportFormat,
}

impl RowsOutput {
    pub fn create(path: &Path) -> Result<Self> {
        let [csv, features] = [ExportFormat::Csv, ExportFormat::GeoJson];
        let format =
            output::format_of(path, &[("csv", csv), ("geojson", features), ("json", features), ("gpkg", features)])?;
        tables::check_writable(path)?;
        Ok(Self { output: Output::create(path)?, path: path.into(), format })
    }

    /// Writes the table with the `cells` that each row has in some more columns.
    pub fn fill(self, table: &PointTable, columns: &[&str], cells: impl Fn(usize) -> Vec<Value>) -> Result<()> {
        for name in table.columns().iter().filter(|name| columns.contains(&name.as_str())) {
            eprintln!("note: the table's own column {name} is replaced");
        }
        let write = |file: &mut dyn Write| {
            let bar = output::progress("Writing", table.len() as u64);
            let (mut exporter, head) = Exporter::adding(table, self.format, columns);
            file.write_all(head.as_bytes())?;
            for first in (0..table.len()).step_by(BATCH) {
                let rows = first..table.len().min(first + BATCH);
                bar.set_position(rows.end as u64);
                file.write_all(exporter.rows_from(table, first, rows.map(&cells)).as_bytes())?;
            }
            file.write_all(exporter.end().as_bytes())
        };
        tables::write_features(&self.output, &self.path, write)?;
        self.output.commit()
    }
}
