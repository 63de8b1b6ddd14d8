// The recordings view: open one, mark its spans, save its label file.

import { $, offer, onSubmit, toast, write } from "../dom.js";
import { colour } from "../draw/colours.js";
import { Stage } from "../draw/stage.js";
import { explain, shortcut } from "../keys.js";
import { ask } from "../service.js";
import { Player } from "./player.js";
import { Spans } from "./spans.js";
import { Table } from "./table.js";
import { Timeline } from "./timeline.js";

const stage = new Stage($("take-view"), () => 0.04);
let take = null;

export async function listRecordings() {
  const listing = await ask("recordings");
  if (!listing) return;
  write($("folder"), `in ${listing.folder}`);
  const choices = listing.names.map((name) => [name, name]);
  offer($("recording"), choices.length ? choices : [["", "None here: choose a --studio-folder"]]);
}

async function open() {
  if (take && !take.spans.isSaved && !confirm("Drop the spans that are not saved?")) return;
  const query = { name: $("recording").value, up: $("up").value, units: $("units").value };
  write($("span-here"), "Opening…");
  const outline = await ask("recording", { query });
  write($("span-here"), "");
  if (!outline) return;
  take?.player.pause();
  const spans = new Spans(outline.spans, showSpans);
  const player = new Player(query, outline, { onTime: showTime, onFrame: showFrame });
  const timeline = new Timeline(outline, player, spans, () => $("mark-label").select());
  const table = new Table(spans, (time) => player.seek(time));
  take = { ...query, file: outline.file, version: outline.version, spans, player, timeline, table };
  $("marking").disabled = false;
  showSpans();
  player.seek(0);
  $("timeline").focus();
}

function showFrame({ markers, mask }) {
  stage.show({ bodies: [{ markers, colour: colour(0) }], mask });
}

function showTime(time) {
  take.timeline.showTime(time);
  write($("time"), `${time.toFixed(2)} s`);
  write($("play"), take.player.playing ? "Pause" : "Play");
  write($("span-here"), take.spans.at(time).map((span) => span.label).join(", "));
}

function showSpans() {
  take.timeline.showSpans();
  take.table.show();
  showTime(take.player.time);
  $("save").disabled = take.spans.isSaved;
  $("undo-span").disabled = !take.spans.canUndo;
  write($("saved"), take.spans.isSaved ? take.file : "not saved");
}

function addSpan() {
  const { selection } = take.timeline;
  if (!selection || selection.end <= selection.start) {
    return toast("Mark a start and an end first, or drag across the timeline.", { error: true });
  }
  take.spans.add({ ...selection, label: $("mark-label").value.trim(), performer: null });
  take.timeline.select(null);
  $("timeline").focus();
}

async function save() {
  if (!take) return;
  $("timeline").focus(); // commits a field that is being typed in
  const saving = take;
  const { name, version, spans } = saving;
  const all = spans.all;
  if (spans.isSaved) return;
  const answer = await ask("labels", { method: "PUT", body: { name, version, spans: spans.rows } });
  if (!answer) return;
  saving.version = answer.version;
  spans.saved = all;
  showSpans();
  toast(`Saved the labels as ${saving.file}`);
}

onSubmit($("open"), open);
onSubmit($("mark"), addSpan);
$("play").onclick = () => (take.player.playing ? take.player.pause() : take.player.play());
$("mark-in").onclick = () => take.timeline.mark("start");
$("mark-out").onclick = () => {
  take.timeline.mark("end");
  $("mark-label").select();
};
$("zoom-in").onclick = () => take.timeline.zoom(2);
$("zoom-out").onclick = () => take.timeline.zoom(0.5);
$("undo-span").onclick = () => take.spans.undo();
$("save").onclick = save;
addEventListener("beforeunload", (event) => {
  if (take && !take.spans.isSaved) event.preventDefault();
});

const view = "label";
const press = (id) => () => $(id).click();
shortcut(" ", "Play or pause the recording", press("play"), { view });
explain("←, →", "On the timeline: a frame; with Shift, a quarter second");
shortcut("i", "Mark a span's start", press("mark-in"), { view });
shortcut("o", "Mark its end; type a label, and Enter adds it", press("mark-out"), { view });
shortcut("z", "Undo the last change to the spans", press("undo-span"), { view, control: true });
shortcut("s", "Save the label file", save, { view, control: true });
