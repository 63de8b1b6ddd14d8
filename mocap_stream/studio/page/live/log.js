// The OSC that was sent, newest first.

import { $, make, write } from "../dom.js";

const KEPT = 200;

export function showLog(lines, destinations, isFirst) {
  write($("destinations"), `to ${destinations.map(({ to }) => to).join(", ") || "nobody"}`);
  if (isFirst) $("log").replaceChildren();
  for (const line of lines) $("log").prepend(entry(line, destinations.length > 1));
  while ($("log").children.length > KEPT) $("log").lastChild.remove();
}

function entry({ time, address, arguments: values, destination }, namesDestination) {
  return make(
    "li",
    { className: address === "/mocap/error" ? "error" : "" },
    make("time", {}, new Date(time * 1000).toTimeString().slice(0, 8)),
    ` ${address} `,
    make("b", {}, values.join(" ")),
    namesDestination ? make("small", {}, ` → ${destination}`) : "",
  );
}
