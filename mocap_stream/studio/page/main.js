import { $ } from "./dom.js";
import { explain, shortcut } from "./keys.js";
import { onSilence, onUpdate } from "./live/view.js";
import { listRecordings } from "./label/view.js";
import { follow } from "./service.js";

function show(view) {
  for (const each of ["live", "label"]) {
    $(each).hidden = each !== view;
    $(`show-${each}`).ariaPressed = each === view;
  }
  document.body.classList.remove("large");
  if (view === "label") listRecordings();
}

$("show-live").onclick = () => show("live");
$("show-label").onclick = () => show("label");
$("show-keys").onclick = () => $("keys").showModal();
shortcut("l", "Show the live view", () => show("live"));
shortcut("r", "Show the recordings", () => show("label"));
shortcut("?", "Show this list", () => $("keys").showModal());
explain("Arrows, +, −, 0", "On a 3D view: turn, zoom, reset");

// The token is now in a cookie, and the page may be on a projector.
history.replaceState(null, "", location.pathname);
follow({ onUpdate, onSilence });
