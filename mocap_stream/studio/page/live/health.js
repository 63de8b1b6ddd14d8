import { $, write } from "../dom.js";

/** `health` is null while the service does not answer. */
export function showHealth(health) {
  const alive = Boolean(health?.alive);
  const source = health?.source ? ` · ${health.source}` : "";
  const dead = health ? "no frames" : "no service";
  $("feed").classList.toggle("alive", alive);
  write($("feed"), alive ? `● ${Math.round(health.rate)} Hz${source}` : `○ ${dead}`);
  write($("markers"), alive ? health.markers : "–");
  write($("skipped"), health ? health.skipped : "–");
  write($("latency"), alive && health.latency_ms ? latency(health) : "–");
}

function latency({ latency_ms: median, latency_p99_ms: worst }) {
  return `${median.toFixed(2)} ms · p99 ${worst.toFixed(1)}`;
}
