// Paints a figure's traces on a canvas, over the axes that plotly drew. Plotly itself needs
// several frames' time for one figure. Lines, markers, text, meshes and heatmaps will do.

const DASHES = { dash: [9, 9], dot: [3, 3], dashdot: [9, 3, 3, 3], longdash: [15, 15] };
const CROSS = [
  [0, 0.57],
  [0.57, 1.13],
  [1.13, 0.57],
  [0.57, 0],
  [1.13, -0.57],
  [0.57, -1.13],
];
// Corners of plotly's markers, for a radius of 1.
const SYMBOLS = {
  square: [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ],
  diamond: [
    [0, -1.3],
    [1.3, 0],
    [0, 1.3],
    [-1.3, 0],
  ],
  x: [...CROSS, ...CROSS.map(([x, y]) => [-x, -y])],
};
const SMALLEST_DISC = 2; // radius in pixels; below it a square looks the same, and is quicker
const SHADES = 64;

// Annotations on a badge move with a gesture. The others stay with plotly.
const calloutsOf = (layout) => ((layout.scene ?? layout).annotations ?? []).filter(({ bgcolor }) => bgcolor);
const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);
const unmarked = (markup) =>
  markup.match(/[&<]/) ? new DOMParser().parseFromString(markup, "text/html").body.textContent : markup;

// A colour scale as SHADES x RGBA bytes, and a function from a value to its place there.
function shading(scale, rows, low, high) {
  const pen = new OffscreenCanvas(SHADES, 1).getContext("2d", { willReadFrequently: true });
  pen.fillStyle = pen.createLinearGradient(0, 0, SHADES, 0);
  for (const [place, colour] of scale) pen.fillStyle.addColorStop(place, colour);
  pen.fillRect(0, 0, SHADES, 1);
  const extreme = (better, start) =>
    rows.reduce((best, row) => row.reduce((a, b) => (b !== null && better(b, a) ? b : a), best), start);
  low ??= extreme((a, b) => a < b, Infinity);
  high ??= extreme((a, b) => a > b, -Infinity);
  const place = (value) =>
    4 * Math.max(0, Math.min(SHADES - 1, Math.floor((SHADES * (value - low)) / (high - low || 1))));
  return [pen.getImageData(0, 0, SHADES, 1).data, place];
}

class Painter {
  constructor(cell) {
    this.cell = cell;
    this.canvas = child(cell.element, "canvas", "pmf-paint");
    this.pen = this.canvas.getContext("2d");
  }

  paint({ data, layout }) {
    const { canvas, pen } = this;
    const { plot, element } = this.cell;
    const drawn = plot._fullLayout;
    const [width, height] = [drawn.width, drawn.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, drawn.width, drawn.height);
    const hidden = new Set(
      plot._fullData.filter(({ visible }) => visible === "legendonly").map(({ name }) => name),
    );
    data.forEach((trace, index) => hidden.has(trace.name) || this.trace(trace, plot._fullData[index]));
    calloutsOf(layout).forEach((callout) => this.callout(callout));
    this.title(layout.title ?? {});
    element.classList.toggle("pmf-painting", true);
    element.classList.toggle("pmf-callouts", calloutsOf(plot.layout).length > 0);
  }

  clear() {
    this.cell.element.classList.remove("pmf-painting");
  }

  // `resting` is plotly's own trace in that place, which has the defaults filled in.
  trace(trace, resting) {
    const {
        pen,
        cell: { plot },
      } = this,
      project = projector(plot, trace),
      { type, mode = "lines" } = trace;
    pen.save();
    if (!plot._fullLayout.scene) {
      const [across, up] = axesOf(plot, trace);
      pen.beginPath();
      pen.rect(across._offset, up._offset, across._length, up._length);
      pen.clip();
    }
    pen.globalAlpha = trace.opacity ?? 1;
    if (type === "heatmap") this.heatmap(trace, resting, project);
    else {
      const pixels = Array.from(trace.y ?? [], (y, i) =>
        project(trace.x?.[i] ?? (trace.x ? NaN : i), y ?? NaN, trace.z?.[i]),
      );
      // WebGL draws markers larger, and lines thinner, than SVG does.
      const [boldness, size] = type === "scatter3d" ? [0.5, 1.8] : [1, 1];
      if (type === "mesh3d") this.mesh(trace, pixels);
      else {
        if (mode.includes("lines")) this.line(trace, pixels, boldness, resting?.line?.color);
        if (mode.includes("markers")) this.markers(trace.marker ?? {}, resting?.marker, pixels, size);
        if (mode.includes("text")) this.labels(trace, pixels);
      }
    }
    pen.restore();
  }

  line({ line = {}, fill, fillcolor }, pixels, boldness, colour) {
    const { pen } = this;
    let down = false;
    pen.beginPath();
    for (const [x, y] of pixels) {
      const known = Number.isFinite(x + y);
      if (known) pen[down ? "lineTo" : "moveTo"](x, y);
      down = known;
    }
    if (fill === "toself") Object.assign(pen, { fillStyle: fillcolor }).fill();
    if (line.width === 0) return;
    pen.setLineDash(DASHES[line.dash] ?? []);
    Object.assign(pen, {
      strokeStyle: line.color ?? colour,
      lineWidth: boldness * (line.width ?? 2),
      lineJoin: "round",
    }).stroke();
  }

  // The faces that turn towards the viewer, and those that turn away, each as one sheet.
  mesh({ i, j, k, color }, pixels) {
    const { pen } = this;
    pen.beginPath();
    i.forEach((_, face) => {
      const [a, b, c] = [i, j, k].map((corner) => pixels[corner[face]]);
      const clockwise = (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
      pen.moveTo(a[0], a[1]);
      for (const [x, y] of clockwise ? [b, c] : [c, b]) pen.lineTo(x, y);
    });
    Object.assign(pen, { fillStyle: color, globalAlpha: 1 - (1 - pen.globalAlpha) ** 2 }).fill();
  }

  // The points' numbers, by colour.
  byColour(marker, resting, count) {
    const { color = resting?.color } = marker,
      numbers = Array.from({ length: count }, (_, i) => i);
    if (!isList(color)) return [[color, numbers]];
    if (typeof color[0] === "string") return Map.groupBy(numbers, (i) => color[i]);
    const scale = isList(marker.colorscale) ? marker.colorscale : resting.colorscale;
    const [shades, place] = shading(scale, [color], marker.cmin, marker.cmax);
    return [...Map.groupBy(numbers, (i) => place(color[i]))].map(([at, some]) => [
      `rgb(${shades.slice(at, at + 3)})`,
      some,
    ]);
  }

  markers(marker, resting, pixels, size) {
    const { pen } = this,
      of = (value, i) => (isList(value) ? value[i] : value);
    const open = String(marker.symbol).endsWith("-open");
    pen.globalAlpha *= marker.opacity ?? 1;
    for (const [colour, numbers] of this.byColour(marker, resting, pixels.length)) {
      Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: marker.line?.width || 1 });
      for (const i of numbers) {
        const [x, y] = pixels[i],
          radius = (size * of(marker.size ?? 6, i)) / 2;
        const corners = SYMBOLS[of(marker.symbol ?? "", i).replace("-open", "")];
        if (radius < SMALLEST_DISC) {
          pen.fillRect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius);
          continue;
        }
        pen.beginPath();
        if (corners)
          [...corners, corners[0]].forEach(([dx, dy]) => pen.lineTo(x + radius * dx, y + radius * dy));
        else pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen[open ? "stroke" : "fill"]();
      }
    }
  }

  heatmap({ z, zmin, zmax, x0 = 0, y0 = 0, dx = 1, dy = 1 }, resting, project) {
    const [shades, place] = shading(resting.colorscale, z, zmin, zmax),
      image = new ImageData(z[0].length, z.length);
    const [bytes, colours] = [image.data, shades].map(({ buffer }) => new Uint32Array(buffer));
    z.forEach((row, down) =>
      row.forEach((value, across) => {
        if (Number.isFinite(value)) bytes[down * row.length + across] = colours[place(value) / 4];
      }),
    );
    const sheet = new OffscreenCanvas(image.width, image.height);
    sheet.getContext("2d").putImageData(image, 0, 0);
    const [first, last] = [
      [0, 0],
      [image.width, image.height],
    ].map(([i, j]) => project(x0 + (i - 0.5) * dx, y0 + (j - 0.5) * dy));
    this.pen.transform(last[0] - first[0], 0, 0, last[1] - first[1], ...first);
    Object.assign(this.pen, { imageSmoothingEnabled: false }).drawImage(sheet, 0, 0, 1, 1);
  }

  labels({ text, textposition = "top", textfont: { color, weight } = {} }, pixels) {
    const { font } = this.cell.plot._fullLayout,
      drop = (textposition.startsWith("bottom") ? 1.25 : -1.25) * font.size;
    pixels.forEach(([x, y], i) =>
      this.write(unmarked(text[i]), x, y + drop, isList(color) ? color[i] : color, { ...font, weight }),
    );
  }

  write(text, x, y, colour, font = this.cell.plot._fullLayout.font) {
    const look = {
      font: `${font.weight ?? "normal"} ${font.size}px ${font.family}`,
      textAlign: "center",
      textBaseline: "middle",
    };
    Object.assign(this.pen, look, { fillStyle: colour ?? font.color }).fillText(text, x, y);
  }

  callout({ x, y, z, ax, ay, text, bgcolor }) {
    const {
        pen,
        cell: { plot },
      } = this,
      tip = toPixels(plot, [x, y, z]),
      badge = [tip[0] + ax, tip[1] + ay];
    const { size } = plot._fullLayout.font,
      width = size * (0.8 + 0.45 * text.length);
    this.line({ line: { color: bgcolor } }, [tip, badge], 1);
    Object.assign(pen, { fillStyle: bgcolor }).fillRect(
      badge[0] - width / 2,
      badge[1] - 0.75 * size,
      width,
      1.5 * size,
    );
    this.write(text, ...badge, "white");
  }

  title({ text = "", subtitle }) {
    const {
        width,
        height,
        title: { font },
      } = this.cell.plot._fullLayout,
      top = 0.015 * height;
    this.write(unmarked(text), width / 2, top + 0.45 * font.size, null, font);
    this.write(unmarked(subtitle?.text ?? ""), width / 2, top + 1.55 * font.size, null, {
      ...font,
      size: 0.7 * font.size,
    });
  }
}
