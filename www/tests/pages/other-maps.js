import L from 'leaflet';
import * as maplibre from 'maplibre-gl';
import { ShadeLayer } from 'shadecast/leaflet';
import ShadeMap from 'shadecast/shademap';

Object.assign(window, { L, maplibre, ShadeLayer, ShadeMap });
