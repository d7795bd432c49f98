// Plays a video in place, and uncovers the placeholder of what cannot be loaded.

function giveUp(element) {
  element.hidden = true;
  if (element.matches("video")) element.parentElement.querySelector(".placeholder").hidden = false;
}

export function play(button) {
  const video = button.parentElement.querySelector("video");
  [button.hidden, video.hidden] = [true, false];
  video.focus({ preventScroll: true });
  video.play().catch(() => video.error && giveUp(video));
}

document.addEventListener("error", ({ target }) => target.closest(".shot") && giveUp(target), true);

// Those that failed before this script ran.
for (const image of document.querySelectorAll(".shot img")) {
  if (image.complete && !image.naturalWidth) giveUp(image);
}
