// One line at the foot of the page, which opens into all the alerts. It never takes the focus, so
// triage by key goes on.

export const dock = document.getElementById("alerts");
const strips = dock.querySelector(".alert-strips");
const bar = dock.querySelector(".alert-bar");
const more = dock.querySelector("[data-more]");
const troubles = dock.querySelector(".alert-troubles");
const pageTitle = document.title;

const copyOf = (name) => dock.querySelector(`template[data-${name}]`).content.firstElementChild.cloneNode(true);

// A screen reader would read out again whatever is written again.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function showAlerts(alerts, { blocked }) {
  for (const strip of [...strips.children]) {
    if (!alerts.some(({ key }) => key === strip.dataset.key)) strip.remove();
  }
  alerts.forEach(({ key, title, lines, url, urgent, acknowledge }, place) => {
    const strip = strips.querySelector(`[data-key="${key}"]`) ?? copyOf("strip");
    const [link, text, acknowledgeButton, dismissButton] = strip.children;
    strip.dataset.key = key;
    strip.classList.toggle("urgent", urgent);
    link.href = url;
    write(link, title);
    write(text, lines.join("　"));
    acknowledgeButton.hidden = !acknowledge;
    dismissButton.hidden = Boolean(acknowledge);
    if (strips.children[place] !== strip) strips.insertBefore(strip, strips.children[place]);
  });

  bar.hidden = !alerts.length;
  more.hidden = alerts.length < 2;
  if (more.hidden) more.ariaExpanded = "false";
  write(more.lastElementChild, `${alerts.length}`);
  bar.querySelector("[data-blocked]").hidden = !blocked;
  bar.querySelector("[data-dismiss-all]").hidden = more.hidden || alerts.every((each) => each.acknowledge);
  document.title = alerts.length ? `(${alerts.length}) ${pageTitle}` : pageTitle;
}

more.addEventListener("click", () => (more.ariaExpanded = `${more.ariaExpanded !== "true"}`));

export function showTroubles(texts) {
  if (troubles.textContent === texts.join("")) return;
  troubles.replaceChildren(...texts.map(() => copyOf("trouble")));
  texts.forEach((text, place) => write(troubles.children[place].firstElementChild, text));
}
