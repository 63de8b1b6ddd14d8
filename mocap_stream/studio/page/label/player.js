// Playing a recording, whose frames are fetched a few seconds at a time.

import { ask } from "../service.js";

const CHUNKS_KEPT = 30;

export class Player {
  time = 0;
  playing = false;
  #chunks = new Map();
  #request = 0;

  /** `onTime` is called at each move, `onFrame` once the frame there has come. */
  constructor(query, outline, { onTime, onFrame }) {
    Object.assign(this, { query, outline, onTime, onFrame });
  }

  async seek(time) {
    this.time = Math.min(Math.max(time, 0), this.outline.duration);
    this.onTime(this.time);
    const number = Math.floor(this.time / this.outline.chunk);
    const frames = await this.#chunk(number);
    if (number !== Math.floor(this.time / this.outline.chunk)) return;
    if (!frames) return this.pause();
    this.onFrame(frames.findLast((frame) => frame.time <= this.time + 1e-6) ?? frames[0]);
    if (this.playing) this.#chunk(number + 1);
  }

  play() {
    if (this.time >= this.outline.duration) this.time = 0;
    this.playing = true;
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      this.seek(this.time + (now - before) / 1000);
      before = now;
      if (this.time < this.outline.duration) this.#request = requestAnimationFrame(advance);
      else this.pause();
    };
    advance();
  }

  pause() {
    cancelAnimationFrame(this.#request);
    this.playing = false;
    this.onTime(this.time);
  }

  async #chunk(chunk) {
    if (!this.#chunks.has(chunk)) {
      if (this.#chunks.size >= CHUNKS_KEPT) this.#chunks.delete(this.#chunks.keys().next().value);
      this.#chunks.set(chunk, ask("frames", { query: { ...this.query, chunk } }));
    }
    const frames = await this.#chunks.get(chunk);
    if (!frames) this.#chunks.delete(chunk);
    return frames;
  }
}
