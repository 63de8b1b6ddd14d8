// A camera that orbits a point of the stage. Metres, Z up.

const HOME = { yaw: 0.6, pitch: 0.2, zoom: 1 };
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/** From the service's flat list of millimetres. */
export function toPoints(flat) {
  return Array.from({ length: flat.length / 3 }, (_, n) =>
    [0, 1, 2].map((axis) => flat[3 * n + axis] / 1000),
  );
}

export function bounds(points) {
  const along = (pick) => [0, 1, 2].map((axis) => pick(...points.map((point) => point[axis])));
  const [low, high] = [along(Math.min), along(Math.max)];
  return {
    middle: low.map((value, axis) => (value + high[axis]) / 2),
    size: low.map((value, axis) => high[axis] - value),
    top: high[2],
  };
}

export class Camera {
  target = [0, 0, 0.95];
  reach = 2.3;
  #hasSubject = false;

  constructor() {
    this.reset();
  }

  reset() {
    Object.assign(this, HOME);
  }

  turn(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -0.1, 1.5);
  }

  scale(factor) {
    this.zoom = clamp(this.zoom * factor, 0.2, 5);
  }

  /** Drifts towards the points. It jumps to the first, and to any that are out of sight. */
  follow(points) {
    if (!points.length) return;
    const { middle, size, top } = bounds(points);
    const reach = Math.max(2.3, top * 1.1, Math.hypot(size[0], size[1]) * 0.9);
    const goal = [middle[0], middle[1], Math.max(0.95, top * 0.42)];
    const away = Math.hypot(...goal.map((value, axis) => value - this.target[axis]));
    const ease = this.#hasSubject && away < this.reach ? 0.03 : 1;
    this.target = this.target.map((value, axis) => value + (goal[axis] - value) * ease);
    this.reach += (reach - this.reach) * ease;
    this.#hasSubject = true;
  }

  /** A function from a point to [x, y, relative size], or to null behind the camera. */
  projection(centreX, centreY, pixels) {
    const [sinYaw, cosYaw] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const [sinPitch, cosPitch] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    const distance = (this.reach * 3) / this.zoom;
    return (point) => {
      const [x, y, z] = point.map((value, axis) => value - this.target[axis]);
      const ahead = y * cosYaw - x * sinYaw;
      const depth = distance + ahead * cosPitch - z * sinPitch;
      if (depth < 0.2) return null;
      const scale = (pixels * 3) / depth;
      const [right, up] = [x * cosYaw + y * sinYaw, z * cosPitch + ahead * sinPitch];
      return [centreX + right * scale, centreY - up * scale, distance / depth];
    };
  }
}
