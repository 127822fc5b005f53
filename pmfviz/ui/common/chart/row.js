// Draws a row of plotly figures. The scripts of this folder are joined into one module.

const shared = (window.pmfviz ??= { cameras: new Map(), rows: new WeakMap() });
const ARRAYS = { f4: Float32Array, f8: Float64Array, i4: Int32Array };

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

class Row {
  constructor(parent) {
    this.element = child(parent, "div", "pmf-row");
    this.cells = [];
    [this.cameras, this.duality, this.editor] = [new Cameras(this), new Duality(this), new Editor(this)];
    this.observer = new ResizeObserver(() => this.resize());
    // What stands above the row, and the window, decide its height.
    this.page = parent.closest('[data-testid="stMain"]');
    for (const watched of [this.element, this.page, parent.closest('[data-testid="stMainBlockContainer"]')]) {
      if (watched) this.observer.observe(watched);
    }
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
        if (this.content.seen === this.editor.sent) this.editor.release();
        await this.draw();
      }
    } finally {
      this.drawing = false;
    }
  }

  async draw() {
    const { figures, config, large, editable } = this.content;
    while (this.cells.length > figures.length) this.remove(this.cells.pop());
    while (this.cells.length < figures.length) this.cells.push(this.addCell(this.cells.length));
    const style = getComputedStyle(this.element);
    const theme = (name) => style.getPropertyValue(`--st-${name}`).trim();
    const ink = theme("text-color");
    const height = this.fitHeight();
    await Promise.all(figures.map(async (figure, side) => {
      const cell = this.cells[side], { plot } = cell, { layout } = figure;
      // During a drag, the second figure skips every other step so that the first keeps up.
      if (side && this.editor.held && this.element.dataset.drawn % 2) return;
      cell.element.classList.toggle("pmf-editable", Boolean(editable) && side === 0);
      [layout.width, layout.height] = [plot.clientWidth, height];
      layout.font = { color: ink, family: theme("font"), size: large ? 17 : 13 };
      if (large) layout.margin.b *= 1.2;
      // In a narrow figure the legend takes two lines, which fixed margins must allow for.
      layout.legend.font = { size: Math.max(12, Math.min(layout.font.size, layout.width / 36)) };
      if (layout.width < 440 && layout.margin.autoexpand === false) layout.margin.b += 12;
      layout.paper_bgcolor = theme("background-color");
      layout.modebar = { orientation: "v", bgcolor: "rgba(0,0,0,0)", color: "#8a8f98", activecolor: ink };
      if (layout.scene) {
        layout.scene.camera = this.cameras.of(side) ?? layout.scene.camera;
        if (this.content.pairs.length) figure.data.push(...this.duality.traces(side, ink));
      } else if (editable && side === 0) {
        layout.dragmode = layout.hovermode = false;
        // The axes must hold still under the pointer.
        if (this.editor.held) for (const a of ["xaxis", "yaxis"]) layout[a].range = [...plot._fullLayout[a].range];
      }
      await Plotly.react(plot, { ...figure, config: { ...config, ...this.modeBar(side) } });
      if (!this.editor.held) cell.overlay.innerHTML = "";
      this.listen(cell, side);
    }));
    this.duality.lit = null;
    this.resize();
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
    const { editor, duality } = this;
    element.onpointermove = flat((event) => {
      if (editor.held) return editor.drag(at(event));
      duality.pointIn2d(side, at(event));
      element.classList.toggle("pmf-grab", side === 0 && Boolean(editor.pick(at(event))));
    });
    element.onpointerleave = flat(() => editor.held || duality.light(null));
    if (side === 0) {
      element.onpointerdown = flat((event) => editor.press(event, at(event)));
      element.onpointerup = element.onpointercancel = flat((event) => editor.drop(at(event)));
    }
    return cell;
  }

  listen({ plot }, side) {
    const follow = (change) => this.cameras.follow(side, change);
    const hover = ({ points: [point] }) => this.duality.pointIn3d(side, point);
    const handlers = { plotly_relayout: follow, plotly_relayouting: follow, plotly_hover: hover };
    for (const [name, handler] of Object.entries(handlers)) {
      plot.removeAllListeners(name);
      plot.on(name, handler);
    }
  }

  remove(cell) {
    window.Plotly?.purge(cell.plot);
    cell.element.remove();
  }

  fitHeight() {
    const { height, roomBelow } = this.content;
    // A progress bar will soon be gone, and is not worth a redraw.
    const busy = this.editor.held || this.page?.querySelector('[data-testid="stProgress"]');
    if (roomBelow === null || !this.page) this.height = height;
    else if (!busy || !this.height) {
      const top = this.element.getBoundingClientRect().top + this.page.scrollTop;
      const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
      const widest = 1.25 * this.cells[0].element.clientWidth;
      this.height = Math.round(Math.max(height, Math.min(innerHeight - top - roomBelow * rem, widest)));
    }
    for (const { element } of this.cells) element.style.height = `${this.height}px`;
    return this.height;
  }

  resize() {
    // In the next frame, since an observer must not resize what it observes.
    requestAnimationFrame(() => {
      if (!this.cells.length) return;
      const height = this.fitHeight();
      for (const { plot } of this.cells) {
        const drawn = plot._fullLayout, width = plot.clientWidth;
        const stale = drawn && Math.abs(drawn.width - width) + Math.abs(drawn.height - height) > 1;
        if (stale && width) Plotly.relayout(plot, { width, height });
      }
    });
  }

  destroy() {
    this.observer.disconnect();
    this.cells.splice(0).forEach((cell) => this.remove(cell));
    this.element.remove();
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
