// Drags and double clicks in a row's first figure, reported to Python, which does the geometry.

const SNAP = 5; // pixels within which Python may move a point onto something
const SLIP = 4; // pixels that a click may slip by and be no drag
const DOUBLE_CLICK = 450; // milliseconds

class Editor {
  constructor(row) {
    this.row = row;
    this.asker = new Asker(row, "drag");
  }

  get handles() {
    return Object.entries(this.row.content.live?.handles ?? {});
  }

  locate(what, index, project = projector(this.row.cells[0].plot)) {
    const point = this.row.content.live.handles[what].map((axis) => axis[index]);
    return { what, index, point, pixel: project(...point) };
  }

  pick(pointer, touch) {
    const { plot } = this.row.cells[0],
      project = projector(plot);
    // In 3-D most of the picture must stay free for turning it.
    let [found, least] = [null, REACH * (touch ? 1.6 : 1) * (plot._fullLayout.scene ? 0.6 : 1)];
    for (const [what, [{ length }]] of this.handles) {
      for (let index = 0; index < length; index++) {
        const handle = this.locate(what, index, project),
          away = distance(handle.pixel, pointer);
        if (away < least - 0.5) [found, least] = [handle, away];
      }
    }
    return found;
  }

  // Whether the press is ours. If not, plotly pans or turns the picture.
  press(event, pointer) {
    if (!this.handles.length || event.button || this.held || event.target.closest(".modebar, .legend"))
      return false;
    const touch = event.pointerType === "touch",
      target = this.pick(pointer, touch),
      before = this.pressed;
    this.pressed = { time: event.timeStamp, pointer, touch };
    const twice =
      before &&
      event.timeStamp - before.time < DOUBLE_CLICK &&
      distance(pointer, before.pointer) < (touch ? REACH * 2 : SLIP * 1.5);
    if (twice && this.row.content.live.doubleClick && this.addOrDelete(target, pointer)) {
      this.pressed = null;
      return true;
    }
    // Handles are known by their numbers, which an edit on its way may change.
    const renumbering = this.row.outbox.queue.some(({ gesture }) => gesture && gesture.action !== "move");
    if (target && !renumbering) this.held = { ...target, id: event.pointerId, start: pointer };
    return Boolean(target);
  }

  addOrDelete(target, pointer) {
    const [[what]] = this.handles,
      hit = target?.what === what;
    // A pixel of a 3-D scene is a whole line of points.
    if (!hit && this.row.cells[0].plot._fullLayout.scene) return false;
    const gesture = hit ? this.gesture("delete", target, pointer) : this.gesture("add", { what }, pointer);
    this.row.outbox.post({ gesture });
    return true;
  }

  gesture(action, { what, index, point }, [x, y]) {
    const { plot } = this.row.cells[0];
    const [at, ...beside] = [
      [x, y],
      [x + SNAP, y],
      [x, y + SNAP],
    ].map((pixel) => fromPixels(plot, pixel, point));
    // Where the scales differ, the finer one counts.
    const reach = Math.min(...beside.map((other) => Math.hypot(...at.map((value, i) => value - other[i]))));
    return { action, what, index, at, reach };
  }

  drag(pointer) {
    const { held, row } = this;
    if (!held.last && distance(pointer, held.start) <= SLIP) return;
    // The handle keeps its distance from the pointer, and does not jump under it.
    const pixel = pointer.map((value, i) => value + held.pixel[i] - held.start[i]);
    [held.last, this.pressed] = [this.gesture("move", held, pixel), null];
    const { overlay } = row.cells[0];
    if (!held.ring?.isConnected) overlay.innerHTML = ring([0, 0]);
    held.ring = overlay.firstChild;
    held.ring.setAttribute("transform", `translate(${pixel})`);
    this.preview();
  }

  // Until the last edit has been seen, Python would start from the scene before it.
  preview() {
    if (this.held?.last && !this.row.outbox.busy)
      this.asker.ask(this.held.last).then((frame) => this.row.flash(frame));
  }

  drop(cancelled) {
    const { last } = this.held;
    this.held = null;
    this.row.cells[0].overlay.innerHTML = "";
    if (last && !cancelled) {
      // It can be taken up again from there at once.
      this.row.content.live?.handles[last.what]?.forEach((axis, i) => {
        axis[last.index] = last.at[i];
      });
      this.row.outbox.post({ gesture: last });
    }
    this.row.settle();
  }

  listen(element, at) {
    const drawn = (handler) => (event) => isDrawn(this.row.cells[0].plot) && handler(event);
    const own = (handler) => (event) => event.pointerId === this.held?.id && handler(event);
    const on = (name, handler) => element.addEventListener(name, handler, { capture: true, passive: false });
    on(
      "pointerdown",
      drawn((event) => {
        this.taken = this.press(event, at(event));
        if (event.pointerId === this.held?.id) element.setPointerCapture(event.pointerId);
      }),
    );
    // Plotly would pan or turn at any of these, and the page would scroll.
    const swallow = (event) => {
      event.preventDefault();
      event.stopPropagation();
    };
    for (const name of ["mousedown", "touchstart"])
      on(name, (event) => (this.held || this.taken) && swallow(event));
    for (const name of ["mousemove", "mouseout", "mouseleave", "touchmove"])
      on(name, (event) => this.held && swallow(event));
    on(
      "pointermove",
      own((event) => this.drag(at(event))),
    );
    on(
      "pointermove",
      drawn((event) => this.held || element.classList.toggle("pmf-grab", Boolean(this.pick(at(event))))),
    );
    on(
      "pointerup",
      own(() => this.drop(false)),
    );
    on(
      "pointercancel",
      own(() => this.drop(true)),
    );
  }
}
