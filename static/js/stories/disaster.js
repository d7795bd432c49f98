// A cell's link loads the page anew, so its row is brought back into view.

const overview = document.querySelector(".overview");
const row = overview.querySelector("tr.chosen, tr:has([aria-current])");
const below = row && row.getBoundingClientRect().bottom - overview.getBoundingClientRect().bottom;
if (below > 0) overview.scrollTop = below + overview.clientHeight / 2;
