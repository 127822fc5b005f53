// Links the board's rows. Python is told where the pointer is, and answers with what to mark.

const LASSO_STEP = 4; // pixels

const linkedRows = () => [...shared.rows.values()].flatMap((row) => row.extensions.get("links") ?? []);

extensions.links = class {
  constructor(row) {
    this.row = row;
    [this.cell] = row.cells;
    this.tip = child(this.cell.element, "div", "pmf-tip");
    this.ended = new AbortController();
    const options = { capture: true, passive: false, signal: this.ended.signal };
    const on = (name, handler) => this.cell.element.addEventListener(name, handler, options);
    on("pointerdown", (event) => this.press(event));
    on("pointermove", (event) => this.lasso && this.extend(this.at(event)));
    on("pointerup", () => this.lasso && this.release(true));
    on("pointercancel", () => this.lasso && this.release(false));
    // Plotly would zoom or turn the picture.
    for (const name of ["mousedown", "touchstart", "touchmove"]) {
      on(name, (event) => this.lasso && (event.preventDefault(), event.stopPropagation()));
    }
  }

  drawn(data) {
    this.data = data;
    this.cell.element.classList.toggle("pmf-selecting", data.selecting);
    this.show(null);
  }

  at({ clientX, clientY }) {
    const { left, top } = this.cell.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  // Where the figure's probes are seen, from which Python knows where everything is.
  question(pointer) {
    const { view, probes } = this.data;
    return { view, pointer, seen: probes.map((probe) => toPixels(this.cell.plot, probe)) };
  }

  async point(side, pixel) {
    this.pointer = side === 0 ? pixel : null;
    const idle = () => this.pointer && !this.lasso && !this.row.editor.held && !this.row.gesturing;
    if (this.lasso) return;
    const answer = idle() ? await this.row.ask(this.question([pixel])) : {};
    if (!answer) return; // a newer question has taken its place
    const found = idle() && answer.name ? answer : null;
    for (const links of linkedRows()) links.show(found);
    if (found) this.say(found.name);
  }

  show(found) {
    const { plot, overlay } = this.cell, { view } = this.data;
    this.tip.textContent = "";
    if (!isDrawn(plot)) return;
    // The halo lets a ring show on a dark map and on a light one.
    const rings = (found?.marks[view] ?? []).map((place) => ring(toPixels(plot, place))).join("");
    overlay.innerHTML = rings && `<g class="pmf-halo">${rings}</g><g class="pmf-pointed">${rings}</g>`;
    if (view === "profiles") this.cover(found?.figure);
  }

  say(name) {
    const [x, y] = this.pointer, { clientWidth } = this.cell.element;
    this.tip.textContent = name;
    const left = Math.max(0, Math.min(x + 14, clientWidth - this.tip.offsetWidth));
    this.tip.style.translate = `${left}px ${y - this.tip.offsetHeight - 12}px`;
  }

  // One sample's own figure lies over the profiles for as long as it is pointed at.
  cover(figure) {
    this.sheet ??= child(this.cell.element, "div", "pmf-sample");
    this.sheet.hidden = !figure;
    if (!figure) return;
    const layout = this.cell.dressed(figure);
    layout.xaxis.range = [...this.cell.plot._fullLayout.xaxis.range];
    Plotly.react(this.sheet, figure.data, layout, (this.still ??= { staticPlot: true }));
  }

  press(event) {
    if (event.button || event.target.closest(".modebar, .legend") || !isDrawn(this.cell.plot)) return;
    // A finger does not hover, so its tap points.
    if (event.pointerType === "touch" && !this.data.selecting) return this.point(0, this.at(event));
    for (const links of linkedRows()) links.show(null);
    if (!this.data.selecting) return;
    this.lasso = [this.at(event)];
    this.cell.element.setPointerCapture(event.pointerId);
  }

  extend(pixel) {
    if (distance(pixel, this.lasso.at(-1)) < LASSO_STEP) return;
    this.lasso.push(pixel);
    this.cell.overlay.innerHTML = `<polygon class="pmf-lasso" points="${this.lasso.join(" ")}"/>`;
  }

  release(meant) {
    if (meant) this.row.send(this.question(this.lasso));
    this.lasso = null;
    this.cell.overlay.innerHTML = "";
  }

  destroy() {
    this.ended.abort();
    if (this.sheet) Plotly.purge(this.sheet);
    for (const element of [this.tip, this.sheet]) element?.remove();
  }
};
