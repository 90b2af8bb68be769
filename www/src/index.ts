/** Elevation, the sun, and answers in numbers. Nothing here needs a map, a GPU or a DOM. */

export type { ErrorCode, Fault, ShadecastError } from './core/errors.js';
export type { LngLat } from './core/lng-lat.js';
export { moonPhase, moonPosition, moonSpans, skyColors, type Body, type MoonPosition } from './core/moon.js';
export {
  seasons,
  sunPosition,
  sunSpans,
  sunTimes,
  type Seasons,
  type Span,
  type SunPosition,
  type SunTimes,
} from './core/sun.js';
export {
  Terrain,
  type ElevationSource,
  type RasterDem,
  type TerrainInfo,
  type TerrainOptions,
  type TileSetDescription,
} from './terrain/terrain.js';
export { openElevation, type ElevationOptions } from './terrain/elevation.js';
export { loadTile } from './terrain/load-tile.js';
export { init } from './core/wasm.js';
export { initAnswers } from './core/answers.js';
export {
  alignmentDates,
  alignmentLine,
  findSummit,
  sensitivity,
  type Alignment,
  type Alignments,
  type AlignOptions,
  type AlignTarget,
} from './headless/align.js';
export { STANDS, type Assumption } from './headless/assumptions.js';
export { initFiles, type FileData } from './core/files.js';
export { fileInfo, type FileInfo, type FileInfoOptions } from './headless/file-info.js';
export { sunHours, type HoursOptions, type HoursPeriod, type SunHours } from './headless/hours.js';
export { sightings, surveyPanorama, type Eye, type Panorama, type Sighting } from './headless/panorama.js';
export {
  type Energy,
  type GuessedBuilding,
  type PanelOptions,
  type Place,
  type StandsOn,
  type Taker,
} from './headless/place.js';
export {
  placeEnergy,
  placeGuesses,
  placeWarnings,
  reportPlace,
  surveyPlace,
  type ReportOptions,
} from './headless/survey.js';
export {
  ColumnsError,
  readPoints,
  type BadRow,
  type PointTable,
  type ReadPointsOptions,
  type TableFormat,
} from './headless/points.js';
export { vectorLayers, type VectorChoice, type VectorData, type VectorLayer } from './headless/vectors.js';
export {
  readFeatures,
  readResult,
  rowsAsCsv,
  writeResult,
  type ResultFormat,
  type ResultLegend,
  type ResultRow,
  type ResultTable,
} from './headless/results.js';
export {
  sunRaster,
  toGeoTiff,
  toQgisStyle,
  type RasterArea,
  type RasterBand,
  type RasterGrid,
  type RasterLike,
  type RasterMeasure,
  type RasterOptions,
  type RasterRequest,
  type RasterTime,
  type SunRaster,
} from './headless/raster.js';
export {
  readRoute,
  type Pace,
  type PaceOptions,
  type Route,
  type RouteChart,
  type RouteOptions,
  type RouteShade,
} from './headless/route.js';
export {
  explainedStates,
  groundElevations,
  sunStates,
  zoomForPositions,
  type ExplainedStates,
  type Positions,
  type StatesOptions,
} from './headless/states.js';
export { ask, type Answer, type AskOptions, type Query } from './scene/ask.js';
export { buildScene, openScene, type BuildOptions, type Scene } from './scene/scene.js';
export type { DataSource, LayerReport, Warning } from '../wasm/shadecast_answers.js';
export type { SceneLayer, SceneSpec } from './scene/spec.js';
export { study, type StudyOptions } from './headless/study.js';
export {
  mapBuildings,
  overlay,
  withBuildings,
  withHeights,
  type BuildingsOptions,
  type BuildingTiles,
  type BuiltUp,
  type GeoJson,
  type HeightsOptions,
  type StyledMap,
} from './headless/surface.js';
export { thingsIn, withExisting, withProposal, withTrees, type Thing, type TreesOptions } from './headless/town.js';
export {
  hourlyEnergyCsv,
  readWeather,
  weatherEnergy,
  type Weather,
  type WeatherEnergy,
  type WeatherPanel,
} from './headless/weather.js';
export type { SightOptions } from './headless/sight.js';
export type { Cancellable, WorkOptions } from './core/work.js';
