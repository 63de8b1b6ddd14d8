// Drawing a body: its markers, or its silhouette.

const LONGEST_LINK = 0.45;
const MOST_LINKED = 150;

/** Unlabeled markers have no skeleton, but the shortest tree through them looks like one. */
export function links(points) {
  if (points.length > MOST_LINKED) return [];
  const waiting = points.map((_, to) => ({ from: to, to, length: Infinity }));
  const found = [];
  while (waiting.length) {
    const nearest = waiting.reduce((best, each) => (each.length < best.length ? each : best));
    waiting.splice(waiting.indexOf(nearest), 1);
    if (nearest.length < LONGEST_LINK) found.push([nearest.from, nearest.to]);
    const [x, y, z] = points[nearest.to];
    for (const each of waiting) {
      const [a, b, c] = points[each.to];
      const length = Math.hypot(a - x, b - y, c - z);
      if (length < each.length) Object.assign(each, { from: nearest.to, length });
    }
  }
  return found;
}

export function drawLines(context, pairs, { colour, width, alpha }) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
  context.lineCap = "round";
  context.beginPath();
  for (const [from, to] of pairs.filter((pair) => pair.every(Boolean))) {
    context.moveTo(from[0], from[1]);
    context.lineTo(to[0], to[1]);
  }
  context.stroke();
}

export function drawDots(context, spots, { colour, radius, alpha = 1 }) {
  Object.assign(context, { fillStyle: colour, globalAlpha: alpha });
  context.beginPath();
  for (const [x, y, size = 1] of spots.filter(Boolean)) {
    context.moveTo(x + radius * size, y);
    context.arc(x, y, radius * size, 0, 2 * Math.PI);
  }
  context.fill();
}

export function drawBody(context, spots, bones, { colour, radius }) {
  const pairs = bones.map(([from, to]) => [spots[from], spots[to]]);
  drawLines(context, pairs, { colour, width: radius * 0.8, alpha: 0.45 });
  drawDots(context, spots, { colour, radius });
}

/** Null for a mask that is no picture. */
export function decodeMask(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return createImageBitmap(new Blob([bytes])).catch(() => null);
}

export function drawMask(context, picture, [left, top, width, height], colour) {
  const scale = Math.min(width / picture.width, height / picture.height);
  const [w, h] = [picture.width * scale, picture.height * scale];
  const box = [left + (width - w) / 2, top + (height - h) / 2, w, h].map(Math.round);
  context.save();
  context.globalAlpha = 1;
  context.drawImage(picture, ...box);
  Object.assign(context, { globalCompositeOperation: "multiply", fillStyle: colour });
  context.fillRect(...box);
  context.restore();
}
