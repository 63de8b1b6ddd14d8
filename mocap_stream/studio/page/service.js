// Talking to the service.

import { toast } from "./dom.js";

const SILENCE_MS = 3000;

/** The answer, or undefined once the reason has been shown. */
export async function ask(path, { method = "GET", body, query = {} } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "");
  try {
    const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    if (response.ok) return await response.json();
    toast(await response.text(), { error: true });
  } catch {
    toast("The service does not answer.", { error: true });
  }
}

export function command(address, ...values) {
  return ask("command", { method: "POST", body: { address, arguments: values } });
}

/** Asks for one update at a time, so that a slow page shows the present and not a backlog. */
export function follow({ onUpdate, onSilence }) {
  const socket = new WebSocket(`ws://${location.host}/api/live`);
  let silence;
  let isFirst = true;
  socket.onopen = () => socket.send("next");
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(onSilence, SILENCE_MS);
    socket.send("next");
    onUpdate({ ...JSON.parse(data), isFirst });
    isFirst = false;
  };
  socket.onclose = () => {
    clearTimeout(silence);
    onSilence();
    setTimeout(() => follow({ onUpdate, onSilence }), 1000);
  };
}
