// Running a show: mute, scene, counts, performers' numbers and the test cue.

import { $, offer, onSubmit, write } from "../dom.js";
import { shortcut } from "../keys.js";
import { command } from "../service.js";

export const performerChoices = (count) =>
  Array.from({ length: count }, (_, row) => [row + 1, row + 1]);

export function setUpControls({ scenes, scene, performers }) {
  $("scene").hidden = !scenes.length;
  offer($("scene"), [["", "All poses"], ...scenes.map((name) => [name, name])]);
  $("scene").value = scene ?? "";
  if ($("swap-first").length === performers) return;
  offer($("swap-first"), performerChoices(performers));
  offer($("swap-second"), performerChoices(performers));
  $("swap-second").value = 2;
}

export function showControls({ muted }) {
  $("mute").ariaPressed = muted;
  write($("mute"), muted ? "Muted" : "Mute");
}

$("mute").onclick = () => command("/mocap/mute", $("mute").ariaPressed === "true" ? 0 : 1);
$("scene").onchange = () => command("/mocap/scene", ...[$("scene").value].filter(Boolean));
$("reset").onclick = () => command("/mocap/reset");
$("test").onclick = () => command("/mocap/test");
onSubmit($("swap"), () => command("/mocap/swap", +$("swap-first").value, +$("swap-second").value));

shortcut("m", "Mute or unmute the cues", () => $("mute").click());
shortcut("f", "Fill the window with the stage", () => document.body.classList.toggle("large"), {
  view: "live",
});
