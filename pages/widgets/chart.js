// Draws a Plotly figure in place. Streamlit's own chart reports no clicks in 3D and forgets the camera.
const GREY = "#9aa0aa";
const CLICK_PIXELS = 4;
const PROJECTOR_PIXELS = 1800; // As in style.css.

// What a visitor does to a map outlives its element, and is kept in the address so that a link restores it.
const shared = (window.spoofmap ??= { views: {} });

const numbersIn = (text, count) => {
  const numbers = (text ?? "").split("_").map(Number);
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
};

function cameraAt(numbers) {
  const point = (k) => ({ x: numbers[k], y: numbers[k + 1], z: numbers[k + 2] });
  return { eye: point(0), center: point(3), up: { x: 0, y: 0, z: 1 } };
}

function viewOf(name) {
  const query = new URLSearchParams(name === "map" ? location.search : "");
  return (shared.views[name] ??= {
    camera: numbersIn(query.get("camera"), 6),
    zoom: numbersIn(query.get("zoom"), 4),
    grey: new Set(query.getAll("grey")),
  });
}

function writeAddress({ camera, zoom, grey }) {
  const url = new URL(location.href);
  for (const [name, numbers] of Object.entries({ camera, zoom })) {
    if (numbers) url.searchParams.set(name, numbers.map((number) => +number.toPrecision(5)).join("_"));
    else url.searchParams.delete(name);
  }
  url.searchParams.delete("grey");
  grey.forEach((name) => url.searchParams.append("grey", name));
  if (url.searchParams.toString() !== new URL(location.href).searchParams.toString()) {
    history.replaceState(history.state, "", url);
  }
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const sceneOf = (plot) => plot._fullLayout?.scene?._scene;

// Straight from above, an eye no longer says which way round the map is. The screen's own right always does.
function liveCamera(plot) {
  const scene = sceneOf(plot);
  if (!scene) return null;
  const { eye, center } = scene.getCamera();
  const [rightX, , , , rightY] = scene.camera.matrix;
  const distance = Math.hypot(eye.x - center.x, eye.y - center.y, eye.z - center.z);
  const rise = Math.max(Math.min((eye.z - center.z) / distance, 0.999999), -0.999999);
  const reach = distance * Math.sqrt(1 - rise * rise);
  return [center.x + reach * rightY, center.y - reach * rightX, center.z + distance * rise, center.x, center.y, center.z];
}

// The server offers a camera for each shape of plot, since it cannot know this one's.
function framing(plot, cameras) {
  const shape = plot.clientWidth / (plot.clientHeight - 28);
  return (cameras.findLast(([least]) => least <= shape) ?? cameras[0])[1];
}

function compose(plot, { dark }) {
  const { figure, onDark, view: viewName, chosen } = plot.given;
  const swaps = dark ? Object.entries(onDark) : [];
  const swapped = (json) => JSON.parse(swaps.reduce((text, [light, other]) => text.replaceAll(light, other), json));
  const { data, layout } = swapped(figure);
  if (innerWidth >= PROJECTOR_PIXELS) layout.template.layout.font.size *= 1.2;
  const view = viewName && viewOf(viewName);
  if (!view) return { data, layout };
  for (const trace of data.filter(({ name }) => view.grey.has(name))) {
    Object.assign(trace.marker, { color: GREY, opacity: 0.25, size: trace.marker.size * 0.6 });
  }
  if (chosen) (layout.scene ?? layout).annotations = [swapped(JSON.stringify(chosen))];
  // A zoom is in the units of one set of points, and means nothing for the next.
  if (view.points && view.points !== layout.uirevision) view.zoom = null;
  view.points = layout.uirevision;
  delete layout.uirevision;
  if (layout.scene) layout.scene.camera = view.camera ? cameraAt(view.camera) : framing(plot, layout.meta.cameras);
  else if (view.zoom) [layout.xaxis.range, layout.yaxis.range] = [view.zoom.slice(0, 2), view.zoom.slice(2)];
  return { data, layout };
}

// Recordings often land close together. Each label takes the nearest free place, off the clips if it can.
async function spreadLabels(plot) {
  const scene = sceneOf(plot);
  const labels = plot.layout?.scene?.annotations ?? []; // A plot that has just left the page has no layout.
  if (!scene || labels.length < 2) return;
  scene.glplot.redraw();
  const { model, view, projection } = scene.glplot.cameraParams;
  const { width, height } = scene.container.getBoundingClientRect();
  const times = (m, v) => [0, 1, 2, 3].map((i) => v.reduce((sum, value, j) => sum + m[4 * j + i] * value, 0));
  const onScreen = (point) => {
    const place = [..."xyz"].map((axis, k) => point[axis] * scene.dataScale[k]);
    const [x, y, , w] = times(projection, times(view, times(model, [...place, 1])));
    return { x: ((1 + x / w) / 2) * width, y: ((1 - y / w) / 2) * height, half: 5 };
  };
  const points = labels.map(onScreen);
  const cloud = plot._fullData.filter((trace) => trace.customdata).flatMap(({ x, y, z }) =>
    Array.from({ length: Math.min(x.length, 40) }, (_, k) => onScreen({ x: x[k], y: y[k], z: z[k] })));
  const taken = [...points];
  const spread = labels.map((label, k) => {
    const half = 3.4 * label.text.length + 8;
    const clearOf = (others, { x, y }, gap) =>
      others.every((other) => Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > gap);
    for (const avoided of [cloud, []]) {
      for (let turn = 0; turn < 400; turn++) {
        const [reach, angle] = [40 + turn * 0.8, 2.4 * turn - 1];
        const [ax, ay] = [reach * Math.cos(angle), reach * Math.sin(angle)];
        const box = { x: points[k].x + ax, y: points[k].y + ay, half };
        const inside = box.x > half && box.x < width - half && box.y > 13 && box.y < height - 13;
        if (inside && clearOf(taken, box, 26) && clearOf(avoided, box, 16)) return taken.push(box) && { ...label, ax, ay };
      }
    }
    return label;
  });
  await Plotly.relayout(plot, { "scene.annotations": spread, "scene.camera": scene.getCamera() });
}

function tools(plot, { scene, dragmode }) {
  const { name, view } = plot.given;
  // On white whatever the theme, since that is where a picture is pasted.
  const save = () => {
    const { data, layout } = compose(plot, { dark: false });
    for (const [k, { ax, ay }] of (plot.layout.scene?.annotations ?? []).entries()) Object.assign(layout.scene.annotations[k], { ax, ay });
    const size = { width: plot.clientWidth, height: plot.clientHeight, scale: 3 };
    const image = { ...size, filename: `spoofmap-${name}`, format: view ? "png" : "svg" };
    Plotly.downloadImage({ data, layout: { ...layout, paper_bgcolor: "white" } }, image);
  };
  const reset = () => {
    Object.assign(viewOf(view), { camera: null, zoom: null });
    plot.drawnState = null;
    redraw(plot);
  };
  const saving = { name: "save", title: "Save as an image", icon: Plotly.Icons.camera, click: save };
  const resetting = view ? { name: "reset", title: "Reset the view", icon: Plotly.Icons.home, click: reset } : "resetScale2d";
  return [[saving, ...(!scene && dragmode === "lasso" ? ["lasso2d", "zoom2d", "pan2d"] : []), resetting]];
}

function needsResizing(plot) {
  const { width, height } = plot._fullLayout ?? {};
  return plot.clientWidth > 0 && (Math.abs(width - plot.clientWidth) > 1 || Math.abs(height - plot.clientHeight) > 1);
}

async function draw(plot) {
  await import(new URL("plotly.js", location.href));
  // Drawing holds up the page, so a clip that was just clicked gets to start first.
  const starting = () => plot.isConnected && document.querySelector("audio[autoplay]")?.currentTime === 0;
  for (let waits = 0; plot.given.patient && waits < 20 && (!waits || starting()); waits++) await pause(50);
  // First, since the camera is chosen for the element's shape.
  if (needsResizing(plot)) await Plotly.Plots.resize(plot);
  if (!plot.isConnected) return;
  const { figure, config, view, chosen } = plot.given;
  const dark = getComputedStyle(plot).color.match(/\d+/)[0] > 128;
  const state = [figure, dark, ...(view ? viewOf(view).grey : [])].join();
  const flag = JSON.stringify([chosen, plot.clientWidth, plot.clientHeight]);
  if (state === plot.drawnState && (!view || flag === plot.drawnFlag)) return;

  const { data, layout } = compose(plot, { dark });
  // A new camera waits for Plotly's last glide, which can end half a second from now, and is then shown a moment late.
  const glideEnd = sceneOf(plot)?.camera.view.lastT() ?? 0;
  if (state !== plot.drawnState) {
    // New buttons would make Plotly build the whole plot again, which doubles the time of every change.
    const modeBarButtons = ((plot.tools ??= {})[layout.scene ? "solid" : "flat"] ??= tools(plot, layout));
    await Plotly.react(plot, data, layout, { ...config, modeBarButtons });
    if (!plot.listening) listen(plot);
    plot.dataset.draws = +(plot.dataset.draws ?? 0) + 1;
  } else {
    const { annotations = [], camera } = layout.scene ?? layout;
    await Plotly.relayout(plot, camera ? { "scene.annotations": annotations, "scene.camera": camera } : { annotations });
  }
  if (sceneOf(plot)) await pause(Math.max(glideEnd - performance.now(), 0) + 2 * sceneOf(plot).camera.delay);
  await spreadLabels(plot);
  [plot.drawnState, plot.drawnFlag] = [state, flag];
}

// Streamlit's autoplay is lost when React discards a render, and it sends nothing for a point that is chosen already.
function play(row) {
  const wanted = `.st-key-player-${row} audio`;
  shared.listening?.abort();
  const { signal } = (shared.listening = new AbortController());
  const start = (player) => {
    if (!player?.matches?.(wanted)) return;
    shared.listening.abort();
    Object.assign(player, { currentTime: 0 }).play().catch(() => {});
  };
  addEventListener("loadstart", ({ target }) => start(target), { capture: true, signal });
  start(document.querySelector(wanted));
}

function redraw(plot) {
  const count = (change) => (plot.dataset.busy = +(plot.dataset.busy ?? 0) + change);
  count(1);
  plot.queue = plot.queue.then(() => draw(plot)).catch(reportError).then(() => count(-1));
}

function listen(plot) {
  plot.listening = true;
  if (!plot.given.view) return;
  const view = viewOf(plot.given.view);
  const keepCamera = () => {
    view.camera = liveCamera(plot) ?? view.camera;
    plot.queue = plot.queue.then(() => spreadLabels(plot)).catch(reportError);
  };
  // The camera glides on for a moment after the pointer has stopped.
  let timers = [];
  const keepRestingCamera = () => {
    timers.forEach(clearTimeout);
    timers = [0, 300].map((wait) => setTimeout(() => requestAnimationFrame(keepCamera), wait));
  };
  let hovered = null;
  let pressed = null;

  // Plotly's own click event misses many clicks in 3D; its hover does not.
  plot.on("plotly_hover", ({ points }) => (plot.dataset.hover = hovered = points[0].customdata ?? null));
  plot.on("plotly_unhover", () => (plot.dataset.hover = hovered = null));
  plot.addEventListener("pointerdown", (event) => (pressed = { x: event.clientX, y: event.clientY, row: hovered }), true);
  const release = (event) => {
    if (!pressed) return;
    const { x, y, row: before } = pressed;
    const row = before ?? hovered;
    pressed = null;
    if (Math.hypot(event.clientX - x, event.clientY - y) >= CLICK_PIXELS) keepRestingCamera();
    else if (row !== null && event.button === 0) {
      play(plot.given.view.startsWith("timeline") ? `${plot.given.view}-${row}` : row);
      plot.report("clicked", { row, time: Date.now() });
    }
  };
  document.addEventListener("pointerup", release, { capture: true, signal: plot.life.signal });
  plot.addEventListener("wheel", keepRestingCamera, { capture: true, passive: true });
  plot.on("plotly_relayout", (change) => {
    const { xaxis, yaxis } = plot._fullLayout;
    if ("xaxis.autorange" in change) view.zoom = null;
    else if (Object.keys(change).some((key) => /^[xy]axis\.range/.test(key))) view.zoom = [...xaxis.range, ...yaxis.range];
  });

  plot.on("plotly_selected", (selection) => {
    const rows = selection?.points?.map(({ customdata }) => customdata).filter((row) => row >= 0);
    if (rows?.length) plot.report("lasso", { rows });
  });
  plot.on("plotly_deselect", () => plot.report("lasso", { rows: [] }));
  plot.on("plotly_legendclick", ({ data, curveNumber }) => {
    const { name } = data[curveNumber];
    if (!view.grey.delete(name)) view.grey.add(name);
    redraw(plot);
    return false;
  });
  plot.on("plotly_legenddoubleclick", () => false);

  // Streamlit rewrites the address as it pleases, so the camera is put back regularly.
  if (plot.given.view === "map") {
    const timer = setInterval(() => writeAddress(view), 400);
    plot.life.signal.addEventListener("abort", () => clearInterval(timer));
  }
}

function create(parent) {
  const plot = parent.appendChild(document.createElement("div"));
  Object.assign(plot, { className: "sm-chart", queue: Promise.resolve(), life: new AbortController() });
  const resizes = new ResizeObserver(() => needsResizing(plot) && redraw(plot));
  resizes.observe(plot);
  plot.life.signal.addEventListener("abort", () => {
    resizes.disconnect();
    window.Plotly?.purge(plot);
    plot.remove();
  });
  return plot;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const plot = parentElement.querySelector(".sm-chart") ?? create(parentElement);
  plot.style.cssText = `width: 100%; height: ${data.height}; color: var(--st-text-color)`;
  Object.assign(plot, { given: data, report: setTriggerValue }).dataset.name = data.name;
  redraw(plot);
  return () => plot.life.abort();
}
