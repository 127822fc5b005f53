// A row of plotly figures. The scripts of the chart/ folders are joined into one module.

const shared = (window.pmfviz ??= { cameras: new Map(), rows: new Map(), mounted: new WeakMap() });
// Classes by name. One is made for each row whose `extras` have that name, and may have the
// methods drawn(data), point(side, pixel or null) and destroy().
const extensions = {};
const TALLEST = 1.2; // a figure's height over its width
const LEAST_HEIGHT = 200; // pixels; on a projector a figure shrinks this far to stay in view

function loadPlotly(path) {
  return (shared.plotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: path });
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => {
      shared.plotly = undefined;
      reject(error);
    };
    document.head.append(script);
  }));
}

class Row {
  constructor(parent) {
    this.element = child(parent, "div", "pmf-row");
    Object.assign(this, { cells: [], extensions: new Map(), flashed: new Set() });
    Object.assign(this, { cameras: new Cameras(this), duality: new Duality(this), editor: new Editor(this) });
    Object.assign(this, { sliders: new Sliders(this), lines: new Lines(this) });
    Object.assign(this, { outbox: new Outbox(this), asker: new Asker(this, "ask") });
    this.observer = new ResizeObserver(() => this.resize());
    // What stands above the row, and the window, decide its height.
    this.page = parent.closest('[data-testid="stMain"]');
    for (const watched of [this.element, this.page, parent.closest('[data-testid="stMainBlockContainer"]')]) {
      if (watched) this.observer.observe(watched);
    }
  }

  theme(name) {
    return getComputedStyle(this.element).getPropertyValue(`--st-${name}`).trim();
  }

  // For extensions: a quick question to `Live.answer`, and a message that reruns the page.
  ask(question) {
    return this.asker.ask(question);
  }

  send(message) {
    this.outbox.post({ message });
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
        await this.draw();
        this.outbox.seen(this.content.seen);
      }
    } finally {
      this.drawing = false;
    }
    if (!this.element.isConnected) return;
    this.editor.preview();
    this.sliders.preview();
  }

  async draw() {
    const { figures, key, extras, live } = this.content;
    shared.rows.set(key, this);
    if (live) connect(live.address);
    while (this.cells.length > figures.length) this.cells.pop().remove();
    while (this.cells.length < figures.length) this.cells.push(new Cell(this, this.cells.length));
    this.fitHeight();
    this.rem = rem();
    await Promise.all(figures.map((figure, side) => this.cells[side].draw(figure)));
    if (!this.cells.length) return;
    if (!this.editor.held) for (const { overlay } of this.cells) overlay.innerHTML = "";
    this.duality.lit = null;
    this.sliders.watch();
    for (const name of Object.keys(extras)) {
      if (!this.extensions.has(name)) this.extensions.set(name, new extensions[name](this));
    }
    for (const [name, extension] of this.extensions) {
      if (name in extras) extension.drawn?.(extras[name]);
      else this.extensions.delete(name) && extension.destroy?.();
    }
    this.resize();
    this.count("drawn");
  }

  count(name) {
    this.element.dataset[name] = Number(this.element.dataset[name] ?? 0) + 1;
  }

  point(side, pixel) {
    const { plot } = this.cells[side];
    if (this.gesturing || !isDrawn(plot)) return;
    if (!plot._fullLayout.scene) pixel ? this.duality.pointIn2d(side, pixel) : this.duality.light(null);
    for (const extension of this.extensions.values()) extension.point?.(side, pixel);
  }

  // From the first move of a gesture until the page has caught up with its end.
  get gesturing() {
    return (
      Boolean(this.editor.held?.last) ||
      this.outbox.queue.some(({ gesture }) => gesture) ||
      this.sliders.moving
    );
  }

  // Show a frame of a gesture, or a newer one if it comes before the screen is next refreshed.
  flash(frame) {
    if (!frame) return;
    const waiting = this.frame;
    this.frame = frame;
    if (waiting) return;
    requestAnimationFrame(() => {
      const { figures, lines } = this.frame;
      this.frame = null;
      if (!this.gesturing || !this.element.isConnected) return;
      for (const [key, some] of Object.entries(figures)) {
        const row = shared.rows.get(key);
        if (row) this.flashed.add(row);
        some.forEach((figure, side) => {
          const cell = figure && row?.cells[side];
          if (cell && (row !== this || side)) cell.overlay.innerHTML &&= "";
          cell?.flash(figure);
        });
      }
      for (const [key, some] of Object.entries(lines)) this.lines.show(key, some);
      this.count("frames");
    });
  }

  // Hand the picture and the words back to plotly and Streamlit.
  settle() {
    if (this.drawing || this.gesturing) return;
    this.uncover();
    this.resize();
  }

  uncover() {
    for (const row of this.flashed) row.cells.forEach(({ painter }) => painter.clear());
    this.flashed.clear();
    this.lines.clear();
  }

  fitHeight() {
    const { height, roomBelow, share, presenting } = this.content;
    // A progress bar will soon be gone, and is not worth a redraw.
    const busy = this.flashed.size || this.page?.querySelector('[data-testid="stProgress"]');
    if (roomBelow === null || !this.page)
      this.height = Math.max(height, Math.min((height * rem()) / 16, 0.7 * innerHeight));
    else if (!busy || !this.height) {
      const top = this.element.getBoundingClientRect().top + this.page.scrollTop;
      const room = Math.min(
        share * (innerHeight - top - roomBelow * rem()),
        TALLEST * this.cells[0].element.clientWidth,
      );
      this.height = Math.max(room, presenting && room > LEAST_HEIGHT ? 0 : height);
    }
    this.element.style.setProperty("--pmf-height", `${Math.floor(this.height)}px`);
  }

  resize() {
    // In the next frame, since an observer must not resize what it observes.
    requestAnimationFrame(() => {
      if (!this.cells.length || this.drawing) return;
      this.fitHeight();
      const stale = ({ plot: { _fullLayout: drawn, clientWidth, clientHeight } }) =>
        drawn &&
        clientWidth > 10 &&
        clientHeight > 10 &&
        Math.abs(drawn.width - clientWidth) + Math.abs(drawn.height - clientHeight) > 1;
      if (this.rem !== rem() || this.cells.some(stale)) this.show(this.content);
    });
  }

  destroy() {
    for (const { observer } of [this, this.sliders]) observer.disconnect();
    for (const extension of this.extensions.values()) extension.destroy?.();
    clearTimeout(this.outbox.timer);
    this.uncover();
    if (shared.rows.get(this.content?.key) === this) shared.rows.delete(this.content.key);
    this.cells.splice(0).forEach((cell) => cell.remove());
    this.element.remove();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!shared.mounted.has(parentElement)) shared.mounted.set(parentElement, new Row(parentElement));
  const row = shared.mounted.get(parentElement);
  const [text, look] = [new TextDecoder().decode(data), row.theme("text-color")];
  row.trigger = setTriggerValue;
  if (row.text !== text || row.look !== look) {
    [row.text, row.look] = [text, look];
    row.show(JSON.parse(text, unpack));
  }
  return () => {
    shared.mounted.delete(parentElement);
    row.destroy();
  };
}
