// Draws a row of plotly figures, and keeps their cameras when the figures change.
// It moves points and draws; all geometry comes from Python.

const shared = (window.pmfviz ??= { cameras: new Map(), rows: new WeakMap() });
const ARRAYS = { f4: Float32Array, f8: Float64Array, i4: Int32Array };
const REACH = 13; // pixels within which the pointer picks something up

function loadPlotly(path) {
  return (shared.plotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: path });
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => { shared.plotly = undefined; reject(error); };
    document.head.append(script);
  }));
}

function unpack(_, value) {
  if (!value?.bdata || value.shape) return value;
  const text = atob(value.bdata), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new ARRAYS[value.dtype](bytes.buffer);
}

function child(parent, tag, className) {
  const element = tag === "svg"
    ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.setAttribute("class", className);
  return parent.appendChild(element);
}

function toPixels({ _fullLayout: { xaxis, yaxis } }, [x, y]) {
  return [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)];
}

function fromPixels({ _fullLayout: { xaxis, yaxis } }, [x, y]) {
  return [xaxis.p2l(x - xaxis._offset), yaxis.p2l(y - yaxis._offset)];
}

function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const t = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
  return Math.hypot(x - ax - t * dx, y - ay - t * dy);
}

const ring = ([x, y]) => `<circle cx="${x}" cy="${y}" r="9"/>`;
const columns = (points) => Object.fromEntries([..."xyz"].map((a, i) => [a, points.map((p) => p[i])]));

class Row {
  constructor(parent) {
    this.element = child(parent, "div", "pmf-row");
    this.cells = [];
    this.sent = 0;
    this.observer = new ResizeObserver(() => this.resize());
    this.observer.observe(this.element);
  }

  // Only the newest content is drawn, however fast it arrives.
  async show(content) {
    this.waiting = content;
    if (this.drawing) return;
    this.drawing = true;
    try {
      await loadPlotly(content.library);
      while (this.waiting && this.element.isConnected) {
        [this.content, this.waiting] = [this.waiting, null];
        if (this.content.seen === this.sent) this.release();
        await this.draw();
      }
    } finally {
      this.drawing = false;
    }
  }

  async draw() {
    const { figures, height, config, large, editable } = this.content;
    while (this.cells.length > figures.length) this.remove(this.cells.pop());
    while (this.cells.length < figures.length) this.cells.push(this.addCell(this.cells.length));
    const style = getComputedStyle(this.element);
    const theme = (name) => style.getPropertyValue(`--st-${name}`).trim();
    this.ink = theme("text-color");
    for (const { element } of this.cells) element.style.height = `${height}px`;
    await Promise.all(figures.map(async (figure, side) => {
      const cell = this.cells[side], { plot } = cell, { layout } = figure;
      // During a drag, the second figure skips every other step so that the first keeps up.
      if (side && this.held && this.element.dataset.drawn % 2) return;
      cell.element.classList.toggle("pmf-editable", Boolean(editable) && side === 0);
      [layout.width, layout.height] = [plot.clientWidth, height];
      layout.font = { color: this.ink, family: theme("font"), size: large ? 17 : 13 };
      if (large) layout.margin.b *= 1.2;
      layout.paper_bgcolor = theme("background-color");
      layout.modebar = { orientation: "v", bgcolor: "rgba(0,0,0,0)", color: "#8a8f98", activecolor: this.ink };
      if (layout.scene) {
        layout.scene.camera = this.camera(side) ?? layout.scene.camera;
        if (this.content.pairs.length) figure.data.push(...this.dualityTraces(side));
      } else if (editable && side === 0) {
        layout.dragmode = layout.hovermode = false;
        // The axes must hold still under the pointer.
        if (this.held) for (const a of ["xaxis", "yaxis"]) layout[a].range = [...plot._fullLayout[a].range];
      }
      await Plotly.react(plot, { ...figure, config: { ...config, ...this.modeBar(side) } });
      if (!this.held) cell.overlay.innerHTML = "";
      this.listen(cell, side);
    }));
    this.lit = null;
    this.element.dataset.drawn = Number(this.element.dataset.drawn ?? 0) + 1;
  }

  modeBar(side) {
    const save = (format, x) => ({
      name: `Save as ${format.toUpperCase()}`,
      icon: { svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20"><text x="${x}" y="15" font-size="14" font-weight="bold" fill="#8a8f98">${format.toUpperCase()}</text></svg>` },
      click: (plot) => Plotly.downloadImage(plot, {
        format, width: 900, height: 700, scale: format === "png" ? 2 : 1,
        filename: plot.layout.title.text.toLowerCase().replace(/\W+/g, "-"),
      }),
    });
    // A new object here would make plotly rebuild the whole plot.
    return (this.cells[side].modeBar ??= {
      responsive: false,
      modeBarButtonsToAdd: [save("png", 0), save("svg", 1)],
      modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d", "resetCameraLastSave3d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
    });
  }

  addCell(side) {
    const element = child(this.element, "div", "pmf-cell");
    const cell = { element, plot: child(element, "div", "pmf-plot"), overlay: child(element, "svg", "pmf-overlay") };
    const at = (event) => {
      const box = element.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    const flat = (handler) => (event) => cell.plot._fullLayout?.xaxis && handler(event);
    element.onpointermove = flat((event) => this.held ? this.drag(at(event)) : this.point(side, at(event)));
    element.onpointerleave = flat(() => this.held || this.light(null));
    if (side === 0) {
      element.onpointerdown = flat((event) => this.press(event, at(event)));
      element.onpointerup = element.onpointercancel = flat((event) => this.drop(at(event)));
    }
    return cell;
  }

  remove(cell) {
    window.Plotly?.purge(cell.plot);
    cell.element.remove();
  }

  resize() {
    for (const { plot } of this.cells) {
      const stale = plot._fullLayout && Math.abs(plot._fullLayout.width - plot.clientWidth) > 1;
      if (stale && plot.clientWidth) Plotly.relayout(plot, { width: plot.clientWidth });
    }
  }

  destroy() {
    this.observer.disconnect();
    this.cells.splice(0).forEach((cell) => this.remove(cell));
    this.element.remove();
  }

  // Cameras

  cameraKey(side) {
    return this.content.linked ? this.content.key : `${this.content.key}/${side}`;
  }

  camera(side) {
    return structuredClone(shared.cameras.get(this.cameraKey(side)));
  }

  listen({ plot }, side) {
    const follow = (change) => {
      if (!change["scene.camera"] || this.following) return;
      shared.cameras.set(this.cameraKey(side), structuredClone(change["scene.camera"]));
      if (!this.content.linked) return;
      this.following = true;
      const others = this.cells.filter((cell) => cell.plot !== plot && cell.plot.layout?.scene);
      Promise.all(others.map((cell) => Plotly.relayout(cell.plot, { "scene.camera": this.camera(side) })))
        .finally(() => { this.following = false; });
    };
    const hover = ({ points: [point] }) => {
      if (!plot.layout.scene) return;
      // Another marker may cover the handle, so go by position.
      const { range } = plot.layout.scene.xaxis, near = 1e-3 * (range[1] - range[0]);
      const index = this.handles(side).findIndex(
        ([x, y, z]) => Math.hypot(x - point.x, y - point.y, z - point.z) < near);
      this.light(index < 0 ? null : index);
    };
    const handlers = { plotly_relayout: follow, plotly_relayouting: follow, plotly_hover: hover };
    for (const [name, handler] of Object.entries(handlers)) {
      plot.removeAllListeners(name);
      plot.on(name, handler);
    }
  }

  // Duality: a facet in one figure is a vertex in the other.

  handles(side) {
    return this.content.pairs.map((pair) => pair.side === side ? pair.middle : pair.vertex);
  }

  dualityTraces(side) {
    const common = { type: "scatter3d", showlegend: false }, handles = this.handles(side);
    return [
      { ...common, ...columns(handles), mode: "markers", hoverinfo: "none",
        marker: { size: 3.5, color: "#8a8f98", opacity: 0.6 } },
      { ...common, ...columns([]), mode: "lines+markers", meta: "lit", hoverinfo: "skip",
        line: { width: 9, color: this.ink }, marker: { color: this.ink } },
    ];
  }

  point(side, pointer) {
    const { plot, element } = this.cells[side];
    let [nearest, least] = [null, REACH];
    this.content.pairs.forEach((pair, index) => {
      const corners = (pair.side === side ? pair.facet : [pair.vertex]).map((p) => toPixels(plot, p));
      // A vertex wins over the facets that meet in it.
      const distance = distanceToSegment(pointer, corners[0], corners.at(-1)) - (corners.length === 1) * 6;
      if (distance < least) [nearest, least] = [index, distance];
    });
    this.light(nearest);
    element.classList.toggle("pmf-grab", side === 0 && Boolean(this.pick(pointer)));
  }

  light(index) {
    if (index === this.lit || this.drawing) return;
    this.lit = index;
    const pair = this.content.pairs[index];
    this.cells.forEach(({ plot, overlay }, side) => {
      const shape = !pair ? [] : pair.side === side ? [...pair.facet, pair.facet[0]] : [pair.vertex];
      if (plot.layout.scene) {
        const { x, y, z } = columns(shape), last = plot.data.length - 1;
        const update = { x: [x], y: [y], z: [z], "marker.size": shape.length === 1 ? 9 : 1 };
        // Plotly is still in its hover loop.
        setTimeout(() => plot.data?.[last]?.meta === "lit" && Plotly.update(
          plot, update, this.camera(side) ? { "scene.camera": this.camera(side) } : {}, [last]));
      } else {
        const pixels = shape.map((p) => toPixels(plot, p));
        overlay.innerHTML = pixels.length === 1 ? ring(pixels[0]) : pair ? `<polyline points="${pixels.join(" ")}"/>` : "";
      }
    });
  }

  // Editing

  pick(pointer) {
    const { editable } = this.content, { plot } = this.cells[0];
    let [found, least] = [null, REACH];
    for (const [what, [xs, ys]] of Object.entries(editable ?? {})) {
      for (let index = 0; index < xs.length; index++) {
        const [x, y] = toPixels(plot, [xs[index], ys[index]]);
        const distance = Math.hypot(x - pointer[0], y - pointer[1]);
        if (distance < least - 0.5) [found, least] = [{ what, index }, distance];
      }
    }
    return found;
  }

  press(event, pointer) {
    if (!this.content.editable || event.button || !event.target.closest(".nsewdrag")) return;
    const target = this.pick(pointer), before = this.pressed;
    this.pressed = { time: event.timeStamp, pointer };
    const twice = before && event.timeStamp - before.time < 450
      && distanceToSegment(pointer, before.pointer, before.pointer) < 6;
    const gesture = `${Date.now()}`;
    event.preventDefault();
    if (twice) {
      this.pressed = null;
      const action = target?.what === "sample" ? "delete" : "add";
      this.send({ ...target, action, gesture, at: fromPixels(this.cells[0].plot, pointer), done: true });
    } else if (target) {
      this.held = { ...target, action: "move", gesture };
      this.cells[0].element.setPointerCapture(event.pointerId);
    }
  }

  drag(pointer, done = false) {
    const { plot, overlay } = this.cells[0];
    this.moved ||= distanceToSegment(pointer, this.pressed.pointer, this.pressed.pointer) > 3;
    if (!this.moved) return;
    overlay.innerHTML = ring(pointer);
    this.send({ ...this.held, at: fromPixels(plot, pointer), done });
  }

  drop(pointer) {
    if (this.held) this.drag(pointer, true);
    this.held = this.moved = null;
  }

  // One edit is under way at a time; a newer one replaces any that waits.
  send(edit) {
    this.next = edit;
    if (this.timer) return;
    this.next = null;
    this.sent = Date.now();
    this.timer = setTimeout(() => this.release(), 1500);
    this.trigger("edit", { ...edit, number: this.sent });
  }

  release() {
    this.timer = clearTimeout(this.timer);
    if (this.next) this.send(this.next);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!shared.rows.has(parentElement)) shared.rows.set(parentElement, new Row(parentElement));
  const row = shared.rows.get(parentElement);
  const text = new TextDecoder().decode(data);
  const look = getComputedStyle(row.element).getPropertyValue("--st-text-color");
  row.trigger = setTriggerValue;
  if (row.text !== text || row.look !== look) {
    [row.text, row.look] = [text, look];
    row.show(JSON.parse(text, unpack));
  }
  return () => {
    shared.rows.delete(parentElement);
    row.destroy();
  };
}
