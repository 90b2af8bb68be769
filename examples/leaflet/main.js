import L from 'leaflet';
import 'leaflet/dist/leaflet.css';
import { ShadeLayer } from 'shadecast/leaflet';

const map = L.map('map').setView([47.27, 11.39], 11);
L.tileLayer('https://tile.openstreetmap.org/{z}/{x}/{y}.png', {
  attribution: '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors',
}).addTo(map);
new ShadeLayer({ date: new Date('2026-09-23T06:00Z') }).addTo(map);
