// Text reaches the page only as text nodes, so a label can never become markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Leaves unchanged text alone, so that a screen reader does not repeat it. */
export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

export function writeList(list, lines) {
  while (list.children.length > lines.length) list.lastChild.remove();
  lines.forEach((line, row) => write(list.children[row] ?? list.appendChild(make("li")), line));
}

/** `choices` are [value, text] pairs. The current choice stays if it is still among them. */
export function offer(select, choices) {
  const chosen = select.value;
  select.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
  if (choices.some(([value]) => String(value) === chosen)) select.value = chosen;
}

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

let fading;

export function toast(text, { error = false } = {}) {
  $("toast").textContent = text.charAt(0).toUpperCase() + text.slice(1);
  $("toast").classList.toggle("error", error);
  clearTimeout(fading);
  const readingMs = Math.max(error ? 10000 : 4000, 120 * text.length);
  fading = setTimeout(() => $("toast").replaceChildren(), readingMs);
}
