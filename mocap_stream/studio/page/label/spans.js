// A recording's spans while they are being edited, with the way back.

import { GREY, colour } from "../draw/colours.js";

export class Spans {
  #history = [];
  #colours = new Map([["none", GREY]]);

  /** `rows` are the label file's: [start, end, label, performer]. */
  constructor(rows, onChange) {
    this.all = rows.map(([start, end, label, performer]) => ({ start, end, label, performer }));
    this.saved = this.all;
    this.onChange = onChange;
  }

  get rows() {
    return this.all.map(({ start, end, label, performer }) => [start, end, label, performer]);
  }

  get isSaved() {
    return this.all === this.saved;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  colourOf(label) {
    const key = label.toLowerCase();
    if (!this.#colours.has(key)) this.#colours.set(key, colour(this.#colours.size - 1));
    return this.#colours.get(key);
  }

  at(time) {
    return this.all.filter(({ start, end }) => start <= time && time < end);
  }

  add(span) {
    this.#become([...this.all, span].sort((one, other) => one.start - other.start));
  }

  change(row, fields) {
    this.#become(this.all.with(row, { ...this.all[row], ...fields }));
  }

  remove(row) {
    this.#become(this.all.toSpliced(row, 1));
  }

  undo() {
    this.all = this.#history.pop() ?? this.all;
    this.onChange();
  }

  #become(spans) {
    this.#history.push(this.all);
    this.all = spans;
    this.onChange();
  }
}
