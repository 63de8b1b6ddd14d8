// Teaching: the form, and the countdown that a dancer follows from the floor.

import { $, offer, onSubmit, toast, write } from "../dom.js";
import { shortcut } from "../keys.js";
import { command } from "../service.js";
import { performerChoices } from "./controls.js";

const WORDS = {
  countdown: ["Get ready:", "Take your place, and stand at rest."],
  demonstrating: ["Show", "Go into the pose, hold it, and come back."],
  learning: ["Learning", ""],
};

let audio;
let lastBeat = "";
let lastOutcome = 0;
let lastLabel = "";

export function setUpLesson({ can_teach: canTeach, performers, undoes }) {
  $("teach-fields").hidden = !canTeach;
  $("locked").hidden = canTeach;
  offer($("teach-performer"), performerChoices(performers));
  Object.assign($("undo"), { hidden: !canTeach, disabled: !undoes });
  $("undo").title = undoes ? `Undo ${undoes}` : "";
}

export function showLesson({ lesson, outcome }, isFirst) {
  const number = outcome?.number ?? 0;
  if (number !== lastOutcome && !isFirst) announce(outcome.label, outcome.error);
  lastOutcome = number;

  $("lesson").hidden = !lesson;
  const count = lesson ? countOf(lesson) : "";
  sound(lesson?.phase, count);
  if (!lesson) return;
  const [verb, hint] = WORDS[lesson.phase];
  const isRest = lesson.label.toLowerCase() === "none" && lesson.phase === "demonstrating";
  lastLabel = lesson.label;
  $("lesson").dataset.phase = lesson.phase;
  write($("lesson-prompt"), `${verb} ${lesson.label}`);
  write($("lesson-count"), count);
  write($("lesson-hint"), isRest ? "Move in ways that should cue nothing." : hint);
  $("lesson-stop").hidden = lesson.phase !== "demonstrating";
  $("lesson-cancel").hidden = lesson.phase === "learning";
}

export async function teach(label) {
  if ($("teach-beeps").checked) audio ??= new AudioContext();
  const plan = ["performer", "countdown", "seconds"].map((name) => +$(`teach-${name}`).value);
  if (await command("/studio/teach", label, ...plan)) $("live-view").focus();
}

function countOf({ phase, seconds, elapsed }) {
  if (phase === "learning") return "…";
  return seconds === null ? Math.floor(elapsed) : Math.max(1, Math.ceil(seconds - elapsed));
}

function announce(label, error) {
  toast(error ?? `Learned “${label}”.`, { error: Boolean(error) });
  if (!error && $("teach-label").value.trim() === label) $("teach-label").value = "";
}

/** A tick each second of the countdown, a high note to begin, a low one to end. */
function sound(phase, count) {
  const beat = phase === "countdown" ? `tick ${count}` : phase;
  if (beat === lastBeat) return;
  if (phase === "countdown") beep(660, 0.08);
  else if (phase === "demonstrating") beep(990, 0.5);
  else if (lastBeat === "demonstrating") beep(440, 0.5);
  lastBeat = beat;
}

function beep(frequency, seconds) {
  if (!audio || !$("teach-beeps").checked) return;
  const tone = new OscillatorNode(audio, { frequency });
  const volume = new GainNode(audio);
  volume.gain.setValueAtTime(0.25, audio.currentTime);
  volume.gain.exponentialRampToValueAtTime(0.01, audio.currentTime + seconds);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + seconds);
}

async function stop() {
  if ($("lesson").hidden || $("lesson-stop").hidden) return;
  const label = lastLabel;
  if (await command("/mocap/teach/stop")) announce(label, null);
}

function escape() {
  if (!$("lesson").hidden && !$("lesson-cancel").hidden) command("/studio/cancel");
  else if (document.activeElement.matches("input, select")) document.activeElement.blur();
  else document.body.classList.remove("large");
}

function focusName() {
  document.body.classList.remove("large");
  $("teach-label").focus();
}

onSubmit($("teach"), () => teach($("teach-label").value));
$("lesson-stop").onclick = stop;
$("lesson-cancel").onclick = escape;
$("undo").onclick = async () => {
  const undone = $("undo").title.replace("Undo", "Undid");
  if (await command("/mocap/undo")) toast(`${undone}.`);
};

shortcut("t", "Name a pose; Enter then teaches it", focusName, { view: "live" });
shortcut(" ", "Stop the demonstration and learn it", stop, { view: "live" });
shortcut("Escape", "Cancel the lesson, or leave a field", escape);
shortcut("z", "Undo the last change to the model", () => $("undo").click(), {
  view: "live",
  control: true,
});
