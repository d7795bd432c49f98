// Which story the keys act on. As with posts, only the editor chooses one once the page has begun.

import { visit } from "../desk/selection.js";
import { showNoStory, showStory } from "./pane.js";
import { allRows, isShown, list, rowOf } from "./rows.js";

const PLACE = `${visit}:story`;

let current = null;
let lastOfList = null; // the row whose leaving left nothing to move on to
let hasBegun = false;

export const chosenRow = () => (current && isShown(current) ? current : null);

export function choose(row, { keepsPlace = false, focuses = true } = {}) {
  if (row !== current || !row) {
    if (current?.matches("[data-left]:not([data-unsaved], [data-saving])")) current.remove();
    current?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    if (row) showStory(row.querySelector("a").href, { keepsPlace });
    else showNoStory();
  }
  [current, lastOfList, hasBegun] = [row, null, true];
  sessionStorage.setItem(PLACE, row?.dataset.incident ?? "");
  if (focuses) row?.querySelector("a").focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

export function moveBy(steps) {
  const rows = allRows();
  if (chosenRow()) choose(rows[rows.indexOf(current) + steps] ?? current);
  else if (rows.length) choose(lastOfList && steps < 0 ? rows.at(-1) : rows[0]);
}

/** Before the rows are hidden: chooses the first story below the chosen one that is not among them. */
export function movePast(leaving) {
  if (!leaving.includes(current)) return;
  const rows = allRows();
  const last = current;
  const next = rows.slice(rows.indexOf(current)).find((row) => !leaving.includes(row));
  if (!next && list.contains(document.activeElement)) document.activeElement.blur();
  choose(next ?? null);
  if (!next) lastOfList = last;
}

/** Back and a reload return to the story that was chosen, or to none if it has gone. */
export function beginChoosing() {
  if (hasBegun) return;
  const left = sessionStorage.getItem(PLACE);
  if (left !== null) choose(rowOf(left) ?? null, { keepsPlace: true, focuses: false });
  else if (allRows().length) choose(allRows()[0], { focuses: false });
}
