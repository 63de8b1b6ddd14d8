// The 3D view: a floor, the bodies on it, and the controls that turn it.

import { Camera, toPoints } from "./camera.js";
import { GREY, colour } from "./colours.js";
import { decodeMask, drawBody, drawDots, drawLines, drawMask, links } from "./figure.js";

const TILE = 0.5;
const RINGS = 7;

export class Stage {
  #camera = new Camera();
  #scene = { bodies: [], strays: [], mask: null };
  #picture = null;
  #isDue = false;

  /** `headroom()` is the share of the height that is kept free for a caption. */
  constructor(canvas, headroom) {
    Object.assign(this, { canvas, headroom });
    new ResizeObserver(() => this.#redraw()).observe(canvas);
    this.#listen();
  }

  /** Each body has `markers` and `colour`, and may have `bones`, `name` and `glows`. */
  show({ bodies, strays = [], mask = null }) {
    bodies = bodies.map((body) => ({ ...body, points: toPoints(body.markers) }));
    this.#scene = { bodies, strays: toPoints(strays), mask };
    const subject = bodies.flatMap((body) => body.points);
    this.#camera.follow(subject.length ? subject : this.#scene.strays);
    if (mask) {
      decodeMask(mask).then((picture) => {
        this.#picture?.close();
        this.#picture = picture;
        this.#redraw();
      });
    }
    this.#redraw();
  }

  #listen() {
    const camera = this.#camera;
    const keys = {
      ArrowLeft: () => camera.turn(0.13, 0),
      ArrowRight: () => camera.turn(-0.13, 0),
      ArrowUp: () => camera.turn(0, -0.1),
      ArrowDown: () => camera.turn(0, 0.1),
      "+": () => camera.scale(1.15),
      "=": () => camera.scale(1.15),
      "-": () => camera.scale(1 / 1.15),
      0: () => camera.reset(),
    };
    const on = (type, action) =>
      this.canvas.addEventListener(type, (event) => {
        action(event);
        this.#redraw();
      });
    on("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    on("pointerdown", (event) => this.canvas.setPointerCapture(event.pointerId));
    on("pointermove", (event) => {
      if (event.buttons) camera.turn(-event.movementX / 150, event.movementY / 200);
    });
    on("wheel", (event) => {
      event.preventDefault();
      camera.scale(Math.exp(-event.deltaY / 800));
    });
  }

  #redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.canvas.clientWidth) this.#draw();
    });
  }

  #draw() {
    const { canvas } = this;
    const { bodies, strays, mask } = this.#scene;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.clearRect(0, 0, width, height);

    const top = height * this.headroom();
    const room = (height - top) * 0.94;
    const hasFigure = !mask || bodies.some((body) => body.points.length);
    const left = mask ? width * (hasFigure ? 0.45 : 1) : 0;
    if (hasFigure) {
      const pixels = Math.min(room, (width - left) * 0.85);
      const project = this.#camera.projection((left + width) / 2, top + room / 2, pixels);
      const radius = Math.max(2, (pixels / this.#camera.reach) * 0.021 * this.#camera.zoom);
      this.#drawFloor(context, project);
      drawDots(context, strays.map(project), { colour: GREY, radius: radius * 0.7 });
      for (const body of bodies) drawPerformer(context, project, body, radius);
    }
    if (mask && this.#picture) {
      drawMask(context, this.#picture, [width * 0.03, top, left - width * 0.06, room], colour(0));
    }
  }

  /** Tiles that fade with their distance from the bodies. */
  #drawFloor(context, project) {
    const [x, y] = this.#camera.target;
    const tile = TILE * 2 ** Math.max(0, Math.round(Math.log2(this.#camera.reach / 2.5)));
    const rings = Array.from({ length: RINGS }, () => []);
    for (let column = -RINGS; column <= RINGS; column++) {
      for (let row = -RINGS; row <= RINGS; row++) {
        const [a, b] = [(Math.round(x / tile) + column) * tile, (Math.round(y / tile) + row) * tile];
        for (const [c, d] of [[a + tile, b], [a, b + tile]]) {
          const ring = Math.floor(Math.hypot((a + c) / 2 - x, (b + d) / 2 - y) / tile);
          rings[ring]?.push([project([a, b, 0]), project([c, d, 0])]);
        }
      }
    }
    rings.forEach((pairs, ring) => {
      const alpha = 0.45 * (1 - ring / RINGS) ** 2;
      drawLines(context, pairs, { colour: GREY, width: devicePixelRatio, alpha });
    });
  }
}

function drawPerformer(context, project, { points, colour, bones, name, glows }, radius) {
  const spots = points.map(project);
  const shadow = points.map(([x, y]) => project([x, y, 0]));
  drawDots(context, shadow, { colour, radius, alpha: 0.12 });
  if (glows) drawDots(context, spots, { colour, radius: radius * 2.8, alpha: 0.18 });
  drawBody(context, spots, bones ?? links(points), { colour, radius });
  const highest = name && spots.filter(Boolean).sort((one, other) => one[1] - other[1])[0];
  if (highest) {
    const size = 24 * devicePixelRatio;
    Object.assign(context, { font: `700 ${size}px system-ui, sans-serif`, textAlign: "center" });
    context.fillText(name, highest[0], highest[1] - size * 0.7);
  }
}
