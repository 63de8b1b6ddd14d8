// Each performer's held pose, in type that reads across a room.

import { $, make, write } from "../dom.js";
import { colour } from "../draw/colours.js";

let labels = new Map();

export function setUpHeadline({ poses, performers }) {
  labels = new Map(poses.map((pose) => [pose.index, pose.label]));
  if (performers > 1) fit(...labels.values()); // one size for all, which does not jump
  if ($("headline").children.length === performers) return;
  const columns = Math.min(performers, 4);
  $("headline").style.setProperty("--columns", columns);
  $("headline").style.setProperty("--rows", Math.ceil(performers / columns) ** 1.5);
  $("headline").replaceChildren(
    ...Array.from({ length: performers }, (_, row) => {
      const parts = ["pose", "under"].map((className) => make("p", { className }));
      const caption = make("div", {}, ...parts);
      caption.style.setProperty("--colour", colour(row));
      return caption;
    }),
  );
}

function fit(...names) {
  const letters = Math.max(6, ...names.map((name) => [...name].length));
  $("headline").style.setProperty("--letters", letters);
}

export function showHeadline({ performers, muted }) {
  performers.forEach(({ present, held, seen, counts }, row) => {
    const caption = $("headline").children[row];
    // While muted nothing is held, but the dancer still wants to see what is recognised.
    const name = labels.get(muted ? seen : held) ?? (present ? "none" : "nobody");
    const who = performers.length > 1 ? `Performer ${row + 1}` : "";
    caption.classList.toggle("held", held > 0);
    if (performers.length === 1) fit(name);
    write(caption.firstChild, name);
    write(caption.lastChild, [who, held && `×${counts[held] ?? 0}`].filter(Boolean).join(" · "));
  });
}
