// What this browser has done with each alert, shared by its tabs.

const MOST_KEYS = 600;

function keys(name) {
  const read = () => JSON.parse(localStorage.getItem(name) ?? "[]");
  return {
    lacking: (alerts) => alerts.filter(({ key }) => !read().includes(key)),
    add(alerts) {
      const all = [...read(), ...alerts.map(({ key }) => key)];
      localStorage.setItem(name, JSON.stringify(all.slice(-MOST_KEYS)));
    },
  };
}

export const dismissed = keys("alerts.dismissed");
export const sounded = keys("alerts.sounded");
export const notified = keys("alerts.notified");

export const wantsSound = () => localStorage.getItem("alerts.silent") !== "true";
export const setSound = (wanted) => localStorage.setItem("alerts.silent", !wanted);
