// The alerts at the foot of the page. They never take the focus, so triage by key goes on.

const MOST_STRIPS = 3;

export const dock = document.getElementById("alerts");
const strips = dock.querySelector(".alert-strips");
const rest = dock.querySelector(".alert-rest");
const troubles = dock.querySelector(".alert-troubles");
const pageTitle = document.title;

const copyOf = (name) => dock.querySelector(`[data-${name}]`).content.firstElementChild.cloneNode(true);

// A screen reader would read out again whatever is written again.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function showAlerts(alerts, { blocked }) {
  const shown = alerts.slice(0, MOST_STRIPS);
  for (const strip of [...strips.children]) {
    if (!shown.some(({ key }) => key === strip.dataset.key)) strip.remove();
  }
  shown.forEach(({ key, title, lines, url, urgent }, place) => {
    const strip = strips.querySelector(`[data-key="${key}"]`) ?? copyOf("strip");
    const [link, text] = strip.children;
    strip.dataset.key = key;
    strip.classList.toggle("urgent", urgent);
    link.href = url;
    write(link, title);
    write(text, lines.join("　"));
    if (strips.children[place] !== strip) strips.insertBefore(strip, strips.children[place]);
  });

  const more = rest.querySelector("[data-more]");
  more.hidden = alerts.length <= MOST_STRIPS;
  write(more.lastElementChild, `${alerts.length - shown.length}`);
  rest.querySelector("[data-blocked]").hidden = !blocked;
  rest.hidden = alerts.length < 2 && !(blocked && alerts.length);
  document.title = alerts.length ? `(${alerts.length}) ${pageTitle}` : pageTitle;
}

export function showTroubles(texts) {
  if (troubles.textContent === texts.join("")) return;
  troubles.replaceChildren(...texts.map(() => copyOf("trouble")));
  texts.forEach((text, place) => write(troubles.children[place].firstElementChild, text));
}
