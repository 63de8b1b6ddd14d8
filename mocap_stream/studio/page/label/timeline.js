// The timeline: drag on the ruler to scrub, below it to select, and a span's edge to move it.

import { $, make } from "../dom.js";

const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60, 120, 300, 600, 1200, 3600];
const rounded = (time) => Math.round(time * 1000) / 1000;

export class Timeline {
  selection = null;
  #zoom = 1;

  constructor({ duration, period, curve }, player, spans, onSelected) {
    Object.assign(this, { duration, period, player, spans, onSelected });
    $("timeline").ariaValueMax = duration;
    $("curve").parentNode.setAttribute("viewBox", `0 -1 ${duration} 1`);
    $("curve").setAttribute("points", curve.map(([time, reach]) => `${time},${-reach}`).join(" "));
    $("track").onpointerdown = (event) => this.#drag(event);
    $("timeline").onkeydown = (event) => this.#step(event);
    this.select(null);
    this.zoom(1);
  }

  zoom(factor) {
    this.#zoom = Math.min(Math.max(this.#zoom * factor, 1), Math.max(1, this.duration / 2), 1024);
    $("track").style.width = `${100 * this.#zoom}%`;
    const tick = TICKS.find((seconds) => this.duration / this.#zoom / seconds <= 16) ?? 36000;
    const marks = Array.from({ length: Math.ceil(this.duration / tick) }, (_, n) => {
      const mark = make("span", {}, `${rounded(n * tick)} s`);
      mark.style.left = this.#percent(n * tick);
      return mark;
    });
    $("ruler").replaceChildren(...marks);
    this.showTime(this.player.time);
  }

  showTime(time) {
    const view = $("timeline");
    const x = (time / this.duration) * $("track").clientWidth;
    $("playhead").style.left = this.#percent(time);
    view.ariaValueNow = rounded(time);
    if (x < view.scrollLeft || x > view.scrollLeft + view.clientWidth) {
      view.scrollLeft = x - view.clientWidth / 2;
    }
  }

  showSpans() {
    const lanes = Math.max(1, ...this.spans.all.map((span) => span.performer ?? 1));
    const blocks = this.spans.all.map((span, row) => {
      const edges = ["start", "end"].map((edge) => make("i", { edge, row }));
      const block = make("div", { title: span.label }, span.label, ...edges);
      block.style.setProperty("--colour", this.spans.colourOf(span.label));
      block.style.top = `${(100 * ((span.performer ?? 1) - 1)) / lanes}%`;
      block.style.height = `${100 / lanes}%`;
      this.#place(block, span);
      return block;
    });
    $("lane").replaceChildren(...blocks);
  }

  /** Sets one edge of the selection at the playhead. */
  mark(edge) {
    const time = rounded(this.player.time);
    const { start = time, end = time } = { ...this.selection, [edge]: time };
    this.select(start <= end ? { start, end } : { start: time, end: time });
  }

  select(selection) {
    this.selection = selection;
    $("selection").hidden = !selection;
    if (selection) this.#place($("selection"), selection);
  }

  #drag(down) {
    const track = $("track");
    const { edge, row } = down.target;
    const from = this.#timeAt(down);
    let moved;
    this.player.pause();
    this.player.seek(from);
    track.setPointerCapture(down.pointerId);
    track.onpointermove = (event) => {
      if (!moved && Math.abs(event.clientX - down.clientX) < 3) return;
      const time = this.#timeAt(event);
      this.player.seek(time);
      if (down.target === $("ruler")) return;
      const anchor = edge ? this.spans.all[row][edge === "start" ? "end" : "start"] : from;
      moved = { start: Math.min(anchor, time), end: Math.max(anchor, time) };
      if (edge) this.#place(down.target.parentNode, moved);
      else this.select(moved);
    };
    track.onlostpointercapture = () => {
      track.onpointermove = null;
      if (moved && edge) this.spans.change(row, moved);
      else if (moved) this.onSelected();
    };
  }

  #step(event) {
    const { time } = this.player;
    const stride = event.shiftKey ? 0.25 : this.period;
    const goal = {
      ArrowLeft: time - stride,
      ArrowRight: time + stride,
      PageUp: time - 5,
      PageDown: time + 5,
      Home: 0,
      End: this.duration,
    }[event.key];
    if (goal === undefined) return;
    event.preventDefault();
    this.player.seek(goal);
  }

  #timeAt({ clientX }) {
    const { left, width } = $("track").getBoundingClientRect();
    return rounded(Math.min(Math.max((clientX - left) / width, 0), 1) * this.duration);
  }

  #place(element, { start, end }) {
    Object.assign(element.style, { left: this.#percent(start), width: this.#percent(end - start) });
  }

  #percent(time) {
    return `${(100 * time) / this.duration}%`;
  }
}
