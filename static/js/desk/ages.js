// "3 min ago" in place of a post's time, which stays as the tooltip.

const UNITS = { day: 86_400, hour: 3_600, minute: 60 };
const DATED_AFTER = 7 * UNITS.day;
const format = new Intl.RelativeTimeFormat(document.documentElement.lang, { style: "short" });

export function showAges(within) {
  for (const time of within.querySelectorAll("time.age")) {
    time.title ||= time.textContent;
    const seconds = (Date.now() - Date.parse(time.dateTime)) / 1000;
    const unit = Object.keys(UNITS).find((name) => seconds >= UNITS[name]) ?? "minute";
    const count = Math.max(0, Math.floor(seconds / UNITS[unit]));
    const isRecent = -UNITS.minute < seconds && seconds < DATED_AFTER;
    time.textContent = isRecent ? format.format(-count, unit) : time.title;
  }
}

setInterval(() => showAges(document), 20_000);
