// A watchtower's bell: two strokes for an incident, and six quick ones for a life at risk.

const CALM = { pitches: [784, 1047], gap: 0.22 };
const URGENT = { pitches: [1319, 988, 1319, 988, 1319, 988], gap: 0.16 };
const PARTIALS = [[1, 0.25], [2.76, 0.06]]; // a multiple of the pitch, and its volume
const RING_SECONDS = 0.9;
const WAKE_MS = 1_000;

let context;

/** Whether sound can play. Until the user has touched the page, a browser may never answer. */
export async function wake() {
  context ??= new AudioContext();
  await Promise.race([context.resume(), new Promise((resolve) => setTimeout(resolve, WAKE_MS))]);
  return context.state === "running";
}

export function ring(urgent) {
  const { pitches, gap } = urgent ? URGENT : CALM;
  pitches.forEach((pitch, stroke) => {
    const start = context.currentTime + stroke * gap;
    for (const [multiple, volume] of PARTIALS) {
      const tone = new OscillatorNode(context, { frequency: pitch * multiple });
      const fade = new GainNode(context, { gain: 0 });
      fade.gain.setValueAtTime(0, start).linearRampToValueAtTime(volume, start + 0.005);
      fade.gain.exponentialRampToValueAtTime(0.001, start + RING_SECONDS);
      tone.connect(fade).connect(context.destination);
      tone.start(start);
      tone.stop(start + RING_SECONDS);
    }
  });
}
