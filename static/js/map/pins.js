// Pins that would overlap are drawn as one, which shows the kind of its most important member.

import { node } from "./ground.js";

const CLUSTER_PX = 36;
const MAX_LISTED = 6;
const SPRITE = new URL("../../img/icons.svg", import.meta.url);

/** `pins` come most important first, so each cluster forms around its gravest. */
function clustersOf(map, pins) {
  const clusters = [];
  for (const pin of pins) {
    const at = map.project(pin.point);
    const near = clusters.find((cluster) => cluster.at.distanceTo(at) < CLUSTER_PX);
    if (near) near.pins.push(pin);
    else clusters.push({ at, pins: [pin] });
  }
  return clusters.map((cluster) => cluster.pins);
}

function symbolOf({ category, icon }) {
  const symbol = node("span", { className: `kind ${category}` });
  symbol.innerHTML = '<svg class="icon" aria-hidden="true"><use/></svg>';
  symbol.querySelector("use").setAttribute("href", `${SPRITE}#${icon}`);
  return symbol;
}

function popupFor(pins) {
  const list = node("div", { className: "pin-list" });
  for (const pin of pins.slice(0, MAX_LISTED)) {
    list.appendChild(node("a", { href: pin.url })).append(symbolOf(pin), pin.headline);
  }
  if (pins.length > MAX_LISTED) list.append(`+${pins.length - MAX_LISTED}`);
  return list;
}

function markerFor(map, pins, order) {
  const [first] = pins;
  const html = symbolOf(first);
  const countOf = (some) => some.reduce((sum, pin) => sum + (pin.count ?? 1), 0);
  const [count, urgent] = [countOf(pins), countOf(pins.filter((pin) => pin.urgent))];
  // One plea among many posts must not read as many pleas.
  if (count > 1) html.append(node("b", { textContent: first.urgent && urgent < count ? `${urgent}/${count}` : count }));
  const icon = L.divIcon({ className: first.urgent ? "pin urgent" : "pin", html, iconSize: [26, 26] });
  const marker = L.marker(first.point, { icon, title: first.headline, riseOnHover: true, zIndexOffset: -order });
  const bounds = L.latLngBounds(pins.map(({ point }) => point));
  const isSpread = !bounds.getNorthEast().equals(bounds.getSouthWest());
  if (isSpread && pins.length > MAX_LISTED && map.getZoom() < map.getMaxZoom()) {
    return marker.on("click keypress", () => map.fitBounds(bounds, { padding: [30, 30] }));
  }
  return marker.bindPopup(() => popupFor(pins));
}

/** Returns a function that takes the pins to show. They wait while a popup is open. */
export function addPins(map) {
  const layer = L.layerGroup().addTo(map);
  let pins = [];
  let drawn = {};
  function draw() {
    const isRead = layer.getLayers().some((marker) => marker.isPopupOpen());
    if (drawn.zoom !== map.getZoom() || (drawn.pins !== pins && !isRead)) {
      drawn = { pins, zoom: map.getZoom() };
      layer.clearLayers();
      clustersOf(map, pins).forEach((cluster, order) => markerFor(map, cluster, order).addTo(layer));
    }
    map.fire("pinsdrawn");
  }
  map.on("moveend", draw).on("popupclose", () => setTimeout(() => map.getContainer().isConnected && draw()));
  return (latest) => {
    pins = latest;
    draw();
  };
}
