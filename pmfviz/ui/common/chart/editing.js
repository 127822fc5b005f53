// Drags and double clicks in a row's first figure, reported to Python, which does the geometry.

class Editor {
  constructor(row) {
    this.row = row;
    this.sent = 0;
  }

  pick(pointer) {
    const { editable } = this.row.content, { plot } = this.row.cells[0];
    let [found, least] = [null, REACH];
    for (const [what, [xs, ys]] of Object.entries(editable ?? {})) {
      for (let index = 0; index < xs.length; index++) {
        const away = distance(toPixels(plot, [xs[index], ys[index]]), pointer);
        if (away < least - 0.5) [found, least] = [{ what, index }, away];
      }
    }
    return found;
  }

  press(event, pointer) {
    if (!this.row.content.editable || event.button || !event.target.closest(".nsewdrag")) return;
    const { plot, element } = this.row.cells[0], target = this.pick(pointer), before = this.pressed;
    this.pressed = { time: event.timeStamp, pointer };
    const twice = before && event.timeStamp - before.time < 450 && distance(pointer, before.pointer) < 6;
    const gesture = `${Date.now()}`;
    event.preventDefault();
    if (twice) {
      this.pressed = null;
      const action = target?.what === "sample" ? "delete" : "add";
      this.send({ ...target, action, gesture, at: fromPixels(plot, pointer), done: true });
    } else if (target) {
      this.held = { ...target, action: "move", gesture };
      element.setPointerCapture(event.pointerId);
    }
  }

  drag(pointer, done = false) {
    const { plot, overlay } = this.row.cells[0];
    this.moved ||= distance(pointer, this.pressed.pointer) > 3;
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
    this.row.trigger("edit", { ...edit, number: this.sent });
  }

  release() {
    this.timer = clearTimeout(this.timer);
    if (this.next) this.send(this.next);
  }
}
