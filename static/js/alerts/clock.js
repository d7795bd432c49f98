// A worker, because browsers slow a hidden tab's own timers to one a minute.

setInterval(() => postMessage(null), 3_000);
