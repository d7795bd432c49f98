// What this browser has done with each alert, shared by its tabs.

const MOST_KEYS = 600;
const LOCK_MS = 30_000;

/** Whether this tab is the first to ask for the name. Plain http has no locks. */
const isFirst = (name) =>
  !navigator.locks ||
  new Promise((resolve) => {
    navigator.locks.request(name, { ifAvailable: true }, (lock) => {
      resolve(Boolean(lock));
      return lock && new Promise((release) => setTimeout(release, LOCK_MS));
    });
  });

function keys(name) {
  const read = () => JSON.parse(localStorage.getItem(name) ?? "[]");
  return {
    lacking: (alerts) => alerts.filter(({ key }) => !read().includes(key)),
    add(alerts) {
      if (!alerts.length) return;
      const all = [...read(), ...alerts.map(({ key }) => key)];
      localStorage.setItem(name, JSON.stringify(all.slice(-MOST_KEYS)));
    },
    /** Adds those that no tab has, and gives them. */
    async claim(alerts) {
      const fresh = this.lacking(alerts);
      this.add(fresh);
      // Tabs hear of an alert at the same moment, before storage shows one's write to another.
      const isOurs = await Promise.all(fresh.map(({ key }) => isFirst(`${name} ${key}`)));
      return fresh.filter((_, place) => isOurs[place]);
    },
  };
}

export const dismissed = keys("alerts.dismissed");
export const sounded = keys("alerts.sounded");
export const notified = keys("alerts.notified");

export const wantsSound = () => localStorage.getItem("alerts.silent") !== "true";
export const setSound = (wanted) => localStorage.setItem("alerts.silent", !wanted);
