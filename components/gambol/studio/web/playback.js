// The one clock that the scrubber and all figures share, and the choice of when to draw.
import { reactive } from "vue";
import { arrange } from "grid";

export const playback = reactive({ time: 0, duration: 0, playing: true, speed: 1 });

const REST_AT_END_S = 0.4;
// With no graphics card, drawing competes with the models for the processor.
const SOFTWARE = /swiftshader|llvmpipe|basic render/i;

let figures = [];
let directed = null;
let drawn = { view: "", at: 0 };
let lastTick = 0;
let rested = 0;

export function enter(figure) {
  // After a lost WebGL context, NiceGUI builds a new scene and removes nothing from the old one.
  const others = figures.filter((other) => other.mesh.parent === figure.mesh.parent);
  cast([...others, figure].sort((a, b) => a.number - b.number));
  Object.assign(playback, { time: 0, playing: true });
  lastTick = performance.now();
  rested = 0;
}

export function leave(figure) {
  cast(figures.filter((other) => other !== figure));
}

// NiceGUI draws on every frame. From here on, its renderer draws only what has changed.
export function direct(renderer) {
  if (renderer === directed) return;
  directed = renderer;
  const draw = renderer.render.bind(renderer);
  const gl = renderer.getContext();
  const info = gl.getExtension("WEBGL_debug_renderer_info");
  const isSoftware = SOFTWARE.test(gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  const pixelRatio = () => (isSoftware ? 1 : devicePixelRatio);
  // A canvas is cleared whenever its size is set, even to what it was.
  const setSize = renderer.setSize.bind(renderer);
  renderer.setSize = (...size) => (setSize(...size), redraw());
  renderer.render = (scene, camera) => {
    const now = performance.now();
    if (isSoftware && drawn.view && now - drawn.at < softwareFrameMs()) return;
    if (renderer.getPixelRatio() !== pixelRatio()) renderer.setPixelRatio(pixelRatio());
    tick(now);
    const view = [playback.time, ...camera.position, ...camera.quaternion].join();
    if (view === drawn.view) return;
    drawn = { view, at: now };
    figures.forEach((figure) => figure.pose(playback.time));
    arrange(figures, camera);
    draw(scene, camera);
  };
}

function softwareFrameMs() {
  return document.querySelector(".job") ? 500 : 50 * figures.length;
}

function redraw() {
  drawn.view = "";
}

function cast(members) {
  figures = members;
  playback.duration = Math.max(0, ...figures.map((figure) => figure.duration));
  playback.time = Math.min(playback.time, playback.duration);
  redraw();
}

function tick(now) {
  const step = Math.max(0, now - lastTick) / 1000;
  lastTick = now;
  if (!playback.playing) return;
  if (playback.time < playback.duration) {
    playback.time = Math.min(playback.time + step * playback.speed, playback.duration);
  } else if ((rested += step) > REST_AT_END_S) {
    playback.time = rested = 0;
  }
}
