// Keyboard shortcuts, and the list that shows them.

import { $, make } from "./dom.js";

const shortcuts = [];

/** `view` limits it to one view. Plain keys are left alone while the user types. */
export function shortcut(key, meaning, action, { view, control = false } = {}) {
  shortcuts.push({ key, action, view, control });
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  explain(control ? `Ctrl+${name}` : name, meaning);
}

export function explain(keys, meaning) {
  $("key-list").append(make("dt", {}, keys), make("dd", {}, meaning));
}

function belongsToTarget({ key, target, ctrlKey, metaKey }) {
  const isTyping = target.matches("select, input:not([type=range], [type=checkbox])");
  if (ctrlKey || metaKey) return isTyping && key === "z";
  if (key === " " && target.matches("button, summary, input")) return true;
  return isTyping && key !== "Escape";
}

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.repeat || $("keys").open || belongsToTarget(event)) return;
  const found = shortcuts.find(
    ({ key, view, control }) =>
      key.toLowerCase() === event.key?.toLowerCase() &&
      control === (event.ctrlKey || event.metaKey) &&
      !(view && $(view).hidden),
  );
  if (found) {
    event.preventDefault();
    found.action();
  }
});
