// Finding cards, and bringing one up to date without replacing it or moving the page.

export const addresses = document.getElementById("triage").dataset;
export const allCards = (within = document) => [...within.querySelectorAll(".card")];
export const feedOf = (card) => card.closest(".feed");
export const scrollerOf = (feed) => feed.closest(".scrolls") ?? document.scrollingElement;

export function isInView(card) {
  const { top, bottom, left, right } = card.getBoundingClientRect();
  const frame = card.closest(".scrolls")?.getBoundingClientRect() ?? { top: 0, bottom: Infinity };
  return bottom > frame.top && top < Math.min(frame.bottom, window.innerHeight) && right > 0 && left < window.innerWidth;
}

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** Makes a change, and scrolls so that the card that is aimed at or being read stays where it is. */
export function keepingScrollPosition(feed, change) {
  const scroller = scrollerOf(feed);
  const within = feed.closest(".scrolls") ?? document;
  const read = [...within.querySelectorAll(".card[aria-current]"), ...allCards(within)];
  const anchor = within.querySelector(".card:hover") ?? (scroller.scrollTop > 0 && read.find(isInView));
  const top = anchor && anchor.getBoundingClientRect().top;
  change();
  if (anchor?.isConnected) scroller.scrollTop += anchor.getBoundingClientRect().top - top;
}

export function activate(element) {
  htmx.process(element);
}

export function update(card, html) {
  const fresh = parse(html).firstElementChild;
  const [before, after] = [card, fresh].map(({ dataset }) => dataset.stamp.split("."));
  if (`${before}` === `${after}`) return;
  const parts = before[0] === after[0] ? "[data-part=verdicts]" : "[data-part]";
  const hadFocus = card.contains(document.activeElement);
  const swap = () => {
    const replacements = fresh.querySelectorAll(parts);
    card.querySelectorAll(parts).forEach((part, index) => part.replaceWith(replacements[index]));
    card.className = fresh.className;
    card.dataset.stamp = fresh.dataset.stamp;
    activate(card);
  };
  if (card.isConnected) keepingScrollPosition(feedOf(card), swap);
  else swap();
  if (hadFocus && !card.contains(document.activeElement)) card.focus({ preventScroll: true });
  card.dispatchEvent(new Event("card-changed", { bubbles: true }));
}
