// A card for each pose: its thumbnail, match and count, and what can be changed about it.

import { $, make, toast, write, writeList } from "../dom.js";
import { colour } from "../draw/colours.js";
import { drawThumbnail } from "../draw/thumbnail.js";
import { command } from "../service.js";
import { teach } from "./lesson.js";

const cards = new Map();

export function setUpPoses({ poses, portraits, performers, advice }) {
  // Cards are kept, so that an open editor and the keyboard's focus outlive a change.
  const keyOf = (pose) => `${pose.stored_index} ${performers}`;
  const keys = new Set(poses.map(keyOf));
  for (const [key, card] of cards) {
    if (!keys.has(key)) {
      card.element.remove();
      cards.delete(key);
    }
  }
  let previous = null;
  for (const pose of poses) {
    if (!cards.has(keyOf(pose))) {
      const { element } = cards.set(keyOf(pose), new Card(performers)).get(keyOf(pose));
      $("poses").insertBefore(element, previous ? previous.nextSibling : $("poses").firstChild);
    }
    const card = cards.get(keyOf(pose));
    card.describe(pose, portraits[pose.stored_index]);
    previous = card.element;
  }
  writeList($("advice"), advice);
  const labels = [...poses.map((pose) => pose.label), "none"];
  $("known-labels").replaceChildren(...labels.map((value) => make("option", { value })));
}

export function showPoses({ performers }) {
  for (const card of cards.values()) card.show(performers);
}

class Card {
  element = $("pose-card").content.firstElementChild.cloneNode(true);
  #drawn = "";
  #shown = "";

  constructor(performers) {
    this.gauges = Array.from({ length: performers }, (_, row) => gauge(row));
    this.#part(".gauges").append(...this.gauges);
    this.#listen();
  }

  describe(pose, portrait) {
    Object.assign(this, { pose, portrait });
    const examples = portrait?.examples ?? 0;
    const facts = [`/mocap/1/pose/${pose.slug}`, `index ${pose.index}`];
    facts.push(`${examples} ${examples === 1 ? "example" : "examples"}`);
    if (pose.sensitivity_is_pinned) facts.push("sensitivity set in the config");
    this.element.classList.toggle("resting", !pose.in_scene);
    write(this.#part(".name"), pose.label);
    write(this.#part(".tag"), pose.in_scene ? "edit" : "not in scene");
    write(this.#part(".facts"), facts.join(" · "));
    write(this.#part(".amount"), pose.sensitivity.toFixed(2));
    this.#part("canvas").ariaLabel = `Picture of ${pose.label}`;
    this.#field("sensitivity").disabled = pose.sensitivity_is_pinned;
    const values = { ...pose, sensitivity: Math.log2(pose.sensitivity) };
    for (const name of ["label", "sensitivity", "cooldown"]) {
      const field = this.#field(name);
      if (field !== document.activeElement) field.value = values[name];
    }
    const drawing = JSON.stringify(portrait);
    if (portrait && drawing !== this.#drawn) drawThumbnail(this.#part("canvas"), portrait);
    this.#drawn = drawing;
  }

  show(performers) {
    const { index } = this.pose;
    const figures = performers.map(({ matches, counts, held }) => [
      Math.round(100 * (matches[index] ?? Number(held === index))),
      counts[index] ?? 0,
      held === index,
    ]);
    if (String(figures) === this.#shown) return;
    this.#shown = String(figures);
    const isHeld = figures.some(([, , held]) => held);
    if (isHeld && !this.element.classList.contains("held")) reveal(this.element);
    this.element.classList.toggle("held", isHeld);
    figures.forEach(([percent, count], row) => {
      const [meter, counter] = this.gauges[row].children;
      meter.ariaValueNow = percent;
      meter.firstChild.style.transform = `scaleX(${percent / 100})`;
      write(counter, count);
    });
  }

  #listen() {
    const [label, sensitivity, cooldown] = ["label", "sensitivity", "cooldown"].map((name) =>
      this.#field(name),
    );
    const change = async (field, address, value) => {
      if (await command(address, this.pose.label, value)) return true;
      field.blur();
      this.describe(this.pose, this.portrait);
    };
    label.onchange = () => change(label, "/mocap/rename", label.value);
    sensitivity.oninput = () => write(this.#part(".amount"), (2 ** sensitivity.value).toFixed(2));
    sensitivity.onchange = () => change(sensitivity, "/mocap/sensitivity", 2 ** sensitivity.value);
    cooldown.onchange = async () => {
      const seconds = cooldown.valueAsNumber;
      if (cooldown.reportValidity() && (await change(cooldown, "/mocap/cooldown", seconds))) {
        toast(`To keep it, write cooldown = ${seconds} under [poses.${this.pose.slug}] in the config.`);
      }
    };
    this.#field("test").onclick = () => command("/mocap/test", this.pose.label);
    this.#field("more").onclick = () => teach(this.pose.label);
    this.#field("forget").onclick = async () => {
      if (!(await command("/mocap/forget", this.pose.label))) return;
      toast(`Forgot “${this.pose.label}”. Undo brings it back, until the service stops.`);
      $("undo").disabled = false;
      $("undo").focus();
    };
  }

  #part(selector) {
    return this.element.querySelector(selector);
  }

  #field(name) {
    return this.#part(`[name=${name}]`);
  }
}

/** Scrolls the list to a card, but never from under someone who is using it. */
function reveal(card) {
  const list = $("poses").parentNode;
  if (list.matches(":hover, :has(:focus-visible, [open])")) return;
  const [inner, outer] = [card, list].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    list.scrollBy(0, inner.top - outer.top - inner.height);
  }
}

function gauge(row) {
  const meter = make("span", { role: "meter", ariaLabel: `Match, performer ${row + 1}` }, make("i"));
  const element = make("span", { className: "gauge" }, meter, make("span", { className: "count" }));
  meter.firstChild.style.transform = "scaleX(0)";
  element.style.setProperty("--colour", colour(row));
  return element;
}
