// The sounds. Each has its own rhythm, so that they can be told apart without looking.

import { redraw } from "../dom.js";

// Notes are [start in seconds, length in seconds, hertz].
const TUNES = {
  S3: { volume: 0.5, notes: [0, 1, 2, 3, 4, 5].map((n) => [n * 0.22, 0.2, n % 2 ? 740 : 988]) },
  lost: { volume: 0.5, notes: [622, 494, 392].map((hertz, n) => [n * 0.45, 0.42, hertz]) },
  S2: { volume: 0.35, notes: [0, 0.35].map((start) => [start, 0.25, 784]) },
  S1: { volume: 0.2, notes: [[0, 0.5, 659]] },
};

const audio = new AudioContext();
audio.onstatechange = redraw;
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume(), true);

/** Browsers keep a page silent until someone has used it. */
export const isMuted = () => audio.state !== "running";

export function play(tune) {
  const { volume, notes } = TUNES[tune];
  for (const [offset, length, frequency] of notes) {
    const start = audio.currentTime + 0.05 + offset;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const level = new GainNode(audio, { gain: 0 });
    level.gain.setTargetAtTime(volume, start, 0.005);
    level.gain.setTargetAtTime(0, start + length - 0.05, 0.012);
    tone.connect(level).connect(audio.destination);
    tone.start(start);
    tone.stop(start + length);
  }
}
