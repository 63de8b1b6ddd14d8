import { bounds, toPoints } from "./camera.js";
import { colour } from "./colours.js";
import { decodeMask, drawBody, drawMask, links } from "./figure.js";

export async function drawThumbnail(canvas, { markers, mask }) {
  const context = canvas.getContext("2d");
  const side = canvas.width;
  const picture = mask && (await decodeMask(mask));
  context.clearRect(0, 0, side, side);
  if (picture) return drawMask(context, picture, [0, 0, side, side], colour(0));
  if (!markers.length) return;
  const points = broadside(toPoints(markers));
  const { middle, size } = bounds(points);
  const scale = (side * 0.86) / Math.max(size[0], size[2], 1.5);
  const spots = points.map(([x, , z]) => [
    side / 2 + (x - middle[0]) * scale,
    side * 0.93 - (z - middle[2] + size[2] / 2) * scale,
  ]);
  drawBody(context, spots, links(points), { colour: "#f5f3ee", radius: side / 52 });
}

/** Turned so that the pose's widest side faces the viewer. */
function broadside(points) {
  const mean = (of) => points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const [midX, midY] = [mean(([x]) => x), mean(([, y]) => y)];
  const skew = mean(([x, y]) => (x - midX) * (y - midY));
  const angle = Math.atan2(2 * skew, mean(([x, y]) => (x - midX) ** 2 - (y - midY) ** 2)) / 2;
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
  return points.map(([x, y, z]) => [x * cos + y * sin, y * cos - x * sin, z]);
}
