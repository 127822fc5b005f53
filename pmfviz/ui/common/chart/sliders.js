// Streamlit's sliders report only when they are let go. This follows them while they move.

class Sliders {
  constructor(row) {
    this.row = row;
    this.asker = new Asker(row, "slide");
    this.observer = new MutationObserver(() => this.preview());
  }

  get known() {
    return this.row.content.live?.sliders ?? {};
  }

  get inputs() {
    return Object.keys(this.known).map((key) => document.querySelector(`.st-key-${key} input[type=range]`));
  }

  // Whether one stands elsewhere than where the figures were drawn for.
  get moving() {
    const known = Object.values(this.known);
    return this.inputs.some((input, i) => input && Math.abs(input.valueAsNumber - known[i]) > input.step / 2);
  }

  watch() {
    this.observer.disconnect();
    // Streamlit loads a slider's code on first use, so the input may come after the figure.
    const options = { subtree: true, attributeFilter: ["aria-valuetext"] };
    for (const key of Object.keys(this.known)) {
      const holder = document.querySelector(`.st-key-${key}`);
      if (holder) this.observer.observe(holder, options);
    }
  }

  preview() {
    if (!this.moving) return this.row.settle();
    const known = Object.values(this.known);
    this.asker
      .ask(this.inputs.map((input, i) => input?.valueAsNumber ?? known[i]))
      .then((frame) => this.row.flash(frame));
  }
}
