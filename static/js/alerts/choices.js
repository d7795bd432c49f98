// How this browser announces alerts.

import { setSound, wantsSound } from "./memory.js";
import { ring, wake } from "./sound.js";

const soundBox = document.getElementById("alert-sound");
soundBox.checked = wantsSound();
soundBox.addEventListener("change", () => setSound(soundBox.checked));

document.getElementById("alert-hear").addEventListener("click", async () => {
  if (await wake()) ring(false);
});

function showPermission() {
  const permission = (isSecureContext && window.Notification?.permission) || "unavailable";
  for (const element of document.querySelectorAll("[data-permission]")) {
    element.hidden = element.dataset.permission !== permission;
  }
}

document.querySelector("button[data-permission]").addEventListener("click", async () => {
  await Notification.requestPermission();
  showPermission();
});
showPermission();
