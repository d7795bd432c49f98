// Incidents on a map. Under the tiles lie the prefectural capitals, for when no tile comes.

import { watch } from "../channel.js";

const STREET_ZOOM = 13;
const BARE_ZOOM = 8; // any closer, and no capital would be in view

const settings = JSON.parse(document.getElementById("map-settings").textContent);
const element = document.getElementById("map");
const map = L.map(element, { minZoom: 4, maxZoom: 18, zoomSnap: 0.5 });
const markers = new Map();
const labels = [];

// Leaflet takes a string for HTML, and headlines come from posts.
const node = (tag, properties) => Object.assign(document.createElement(tag), properties);

function addLandmarks() {
  map.createPane("landmarks").style.zIndex = 150;
  for (const [name, point] of Object.entries(settings.landmarks)) {
    const label = node("span", { textContent: name });
    const icon = L.divIcon({ className: "landmark", html: label });
    L.marker(point, { icon, pane: "landmarks", interactive: false, keyboard: false }).addTo(map);
    labels.push(label);
  }
  map.on("moveend", thinLabels);
  thinLabels();
  L.control.scale({ imperial: false }).addTo(map);
}

// A name that would lie under a pin or an earlier name is left out until there is room for it.
function thinLabels() {
  const taken = [...markers.values()].map((marker) => marker.getElement().getBoundingClientRect());
  const boxes = labels.map((label) => label.getBoundingClientRect());
  boxes.forEach((box, index) => {
    const crowded = taken.some((other) => overlap(box, other));
    labels[index].classList.toggle("crowded", crowded);
    if (!crowded) taken.push(box);
  });
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function addTiles() {
  const notice = document.getElementById("no-tiles");
  const credit = node("a", { href: settings.creditUrl, textContent: settings.credit, rel: "noreferrer" });
  const tiles = L.tileLayer(settings.tiles, { attribution: credit.outerHTML }).addTo(map);
  let reached = false;
  tiles.on("tileload", () => (notice.hidden = reached = true));
  tiles.once("load", () => {
    if (reached) return;
    notice.hidden = false;
    map.setZoom(Math.min(map.getZoom(), BARE_ZOOM), { animate: false });
  });
}

function markerFor({ point, headline, url, witnesses, urgent }) {
  const size = 22 + 3 * Math.min(6, Math.log2(1 + witnesses));
  const icon = L.divIcon({
    className: urgent ? "pin urgent" : "pin",
    html: node("span", { textContent: witnesses }),
    iconSize: [size, size],
  });
  const options = { icon, title: headline, riseOnHover: true, zIndexOffset: urgent ? 1000 : 0 };
  return L.marker(point, options).bindPopup(node("a", { href: url, textContent: headline }));
}

function show(pins) {
  const wanted = new Map(pins.map((pin) => [JSON.stringify(pin), pin]));
  for (const [key, marker] of markers) {
    if (wanted.has(key) || marker.isPopupOpen()) continue;
    marker.remove();
    markers.delete(key);
  }
  for (const [key, pin] of wanted) {
    if (!markers.has(key)) markers.set(key, markerFor(pin).addTo(map));
  }
  thinLabels();
}

function allowCorrecting(panel) {
  const { lat, lon } = panel.querySelector("form").elements;
  const proposed = L.circleMarker([0, 0], { className: "proposed" });
  map.on("click", ({ latlng }) => {
    if (!panel.open) return;
    lat.value = latlng.lat.toFixed(5);
    lon.value = latlng.wrap().lng.toFixed(5);
    proposed.setLatLng(latlng).addTo(map);
  });
}

if (settings.pins?.length) map.setView(settings.pins[0].point, STREET_ZOOM);
else map.fitBounds(settings.home, { maxZoom: 9, padding: [40, 40] });
addLandmarks();
addTiles();
if (settings.pins) {
  show(settings.pins);
  allowCorrecting(document.getElementById("correct-pin"));
} else {
  watch(element.dataset.pins, ({ pins }) => show(pins));
}
