import L from 'leaflet';
import * as maplibre from 'maplibre-gl';
import { MarkerLayer, ShadeLayer } from 'shadecast/leaflet';
import ShadeMap from 'shadecast/shademap';

Object.assign(window, { L, maplibre, MarkerLayer, ShadeLayer, ShadeMap });
