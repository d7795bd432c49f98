// Makes a map of each `.map`, also of one that comes later. It watches the address in `data-pins`.

import { watch } from "../channel.js";
import { addGround, usefulZoom } from "./ground.js";
import { addPins } from "./pins.js";

const STREET_ZOOM = 13;
const REGION_ZOOM = 9;

const settings = JSON.parse(document.getElementById("map-settings").textContent);
const maps = new Map(); // element: the function that takes its map down

function allowCorrecting(map) {
  const proposed = L.circleMarker([0, 0], { className: "proposed" });
  map.on("click", ({ latlng }) => {
    const form = document.querySelector("#correct-pin[open] form");
    if (!form) return;
    form.elements.lat.value = latlng.lat.toFixed(5);
    form.elements.lon.value = latlng.wrap().lng.toFixed(5);
    proposed.setLatLng(latlng).addTo(map);
  });
}

function mount(element) {
  const isMain = "main" in element.dataset; // a small map must not catch the wheel of its page
  const map = L.map(element, { minZoom: 3.5, maxZoom: 18, zoomSnap: 0.5, scrollWheelZoom: isMain });
  map.attributionControl.setPrefix(false);
  const frame = (points) => {
    const maxZoom = usefulZoom(points.length === 1 && !isMain ? STREET_ZOOM : REGION_ZOOM);
    map.fitBounds(points, { maxZoom, padding: [20, 20], animate: false });
  };
  let framed = element.dataset.frame;
  frame(JSON.parse(framed));
  addGround(map, settings);
  allowCorrecting(map);
  const show = addPins(map);
  show([]);
  const stop = watch(element.dataset.pins, ({ pins, frame: points }) => {
    if (points && JSON.stringify(points) !== JSON.stringify(JSON.parse(framed))) frame(points);
    if (points) framed = JSON.stringify(points);
    show(pins);
  });
  const resizing = new ResizeObserver(() => map.invalidateSize());
  resizing.observe(element);
  return () => {
    stop();
    resizing.disconnect();
    map.remove();
  };
}

function mountAll() {
  for (const [element, takeDown] of maps) if (!element.isConnected && maps.delete(element)) takeDown();
  for (const element of document.querySelectorAll(".map")) if (!maps.has(element)) maps.set(element, mount(element));
}

document.addEventListener("htmx:afterSwap", mountAll);
mountAll();
