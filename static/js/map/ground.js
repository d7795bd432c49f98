// What lies under the pins: tiles, and under those the coast and the capitals, for when no tile comes.

import { OUTLINE } from "./outline.js";

const BARE_ZOOM = 8; // any closer, and neither coast nor capital might be in view

let hasNoTiles = false; // so that the next map on this page does not begin too close

// Leaflet takes a string for HTML, and labels come from posts.
export const node = (tag, properties) => Object.assign(document.createElement(tag), properties);

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// A name that would lie under a pin or an earlier name is left out until there is room for it.
function thinLabels(map) {
  const [taken, labels] = [".pin", ".landmark span"].map((what) => [...map.getContainer().querySelectorAll(what)]);
  const [takenBoxes, boxes] = [taken, labels].map((all) => all.map((each) => each.getBoundingClientRect()));
  boxes.forEach((box, index) => {
    const crowded = takenBoxes.some((other) => overlap(box, other));
    labels[index].classList.toggle("crowded", crowded);
    if (!crowded) takenBoxes.push(box);
  });
}

function addOutline(map, landmarks) {
  map.createPane("outline").style.zIndex = 140;
  map.createPane("landmarks").style.zIndex = 150;
  L.polygon(OUTLINE, { className: "land", pane: "outline", interactive: false }).addTo(map);
  for (const [name, point] of Object.entries(landmarks)) {
    const icon = L.divIcon({ className: "landmark", html: node("span", { textContent: name, lang: "ja" }) });
    L.marker(point, { icon, pane: "landmarks", interactive: false, keyboard: false }).addTo(map);
  }
  map.on("pinsdrawn", () => thinLabels(map));
}

function addTiles(map, { tiles: url, credit, creditUrl }) {
  const notice = map.getContainer().parentElement.querySelector(".no-tiles");
  const link = node("a", { href: creditUrl, textContent: credit, rel: "noreferrer" });
  const tiles = L.tileLayer(url, { attribution: link.outerHTML }).addTo(map);
  let reached = false;
  tiles.on("tileload", () => {
    [reached, hasNoTiles, notice.hidden] = [true, false, true];
  });
  tiles.once("load", () => {
    if (reached) return;
    [hasNoTiles, notice.hidden] = [true, false];
    map.setZoom(usefulZoom(map.getZoom()), { animate: false });
  });
}

export const usefulZoom = (zoom) => (hasNoTiles ? Math.min(zoom, BARE_ZOOM) : zoom);

export function addGround(map, settings) {
  addOutline(map, settings.landmarks);
  addTiles(map, settings);
}
