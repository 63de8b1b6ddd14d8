// The live view: hands each update to the parts that show it.

import { $, writeList } from "../dom.js";
import { colour } from "../draw/colours.js";
import { Stage } from "../draw/stage.js";
import { setUpControls, showControls } from "./controls.js";
import { setUpHeadline, showHeadline } from "./headline.js";
import { showHealth } from "./health.js";
import { setUpLesson, showLesson } from "./lesson.js";
import { showLog } from "./log.js";
import { setUpPoses, showPoses } from "./poses.js";

// One performer stands clear of the count; several may stand anywhere under their captions.
const stage = new Stage($("live-view"), () => {
  if (!document.body.classList.contains("has-several")) return 0.2;
  return Math.min(0.5, Math.max(0.2, $("headline").offsetHeight / $("stage").offsetHeight + 0.08));
});

export function onUpdate({ setup, state, log, isFirst }) {
  document.body.classList.remove("offline");
  if (setup) {
    document.body.classList.toggle("can-teach", setup.can_teach);
    document.body.classList.toggle("has-several", setup.performers > 1);
    for (const setUp of [setUpControls, setUpHeadline, setUpLesson, setUpPoses]) setUp(setup);
  }
  showHealth(state.health);
  showControls(state);
  showLesson(state, isFirst);
  showLog(log, state.health.destinations, isFirst);
  if ($("live").hidden) return;
  showHeadline(state);
  showPoses(state);
  showStage(state);
  writeList($("notices"), state.notices);
}

export function onSilence() {
  document.body.classList.add("offline");
  showHealth(null);
  $("lesson").hidden = true;
  writeList($("notices"), ["The service does not answer. This page reconnects when it is back."]);
}

function showStage({ performers, markers, mask, figure }) {
  const bodies = performers.map(({ markers, held }, row) => ({
    markers,
    colour: colour(row),
    glows: held > 0,
    name: performers.length > 1 ? String(row + 1) : "",
  }));
  if (figure) Object.assign(bodies[0], { markers: figure.joints, bones: figure.bones });
  stage.show({ bodies, strays: markers, mask });
}
