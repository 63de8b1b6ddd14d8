// The spans as rows of fields, so that everything about them can be typed.

import { $, make } from "../dom.js";

const FIELDS = {
  label: { ariaLabel: "Label", maxLength: 100, required: true },
  start: { ariaLabel: "Start", type: "number", min: 0, step: "any", required: true },
  end: { ariaLabel: "End", type: "number", min: 0, step: "any", required: true },
  performer: { ariaLabel: "Performer", type: "number", min: 1, max: 16, placeholder: "1" },
};

export class Table {
  constructor(spans, onVisit) {
    Object.assign(this, { spans, onVisit });
    $("spans").replaceChildren();
  }

  /** Rows are reused, so that the keyboard's focus stays where it is. */
  show() {
    const rows = $("spans").rows;
    while (rows.length > this.spans.all.length) $("spans").deleteRow(-1);
    this.spans.all.forEach((span, number) => {
      const row = rows[number] ?? $("spans").appendChild(this.#row(number));
      row.style.setProperty("--colour", this.spans.colourOf(span.label));
      for (const input of row.querySelectorAll("input")) input.value = span[input.name] ?? "";
    });
  }

  #row(number) {
    const inputs = Object.entries(FIELDS).map(([name, properties]) => {
      const input = make("input", { name, ...properties });
      input.onfocus = () => this.onVisit(this.spans.all[number][name === "end" ? "end" : "start"]);
      input.onchange = () => {
        if (!input.reportValidity()) return this.show();
        const figure = input.value === "" ? null : input.valueAsNumber;
        this.spans.change(number, { [name]: name === "label" ? input.value : figure });
      };
      return input;
    });
    const remove = make("button", { ariaLabel: "Remove span" }, "×");
    remove.onclick = () => this.spans.remove(number);
    return make("tr", {}, ...[...inputs, remove].map((field) => make("td", {}, field)));
  }
}
