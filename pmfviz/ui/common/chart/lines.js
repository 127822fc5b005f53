// Words that follow a gesture. They cover Streamlit's own, which are left as they are.

const TONES = new Map([
  [true, "green"],
  [false, "yellow"],
  [null, "blue"],
]);

class Lines {
  constructor(row) {
    this.row = row;
    this.covers = new Map();
    this.seen = new Set();
  }

  show(key, lines) {
    const container = document.querySelector(`.st-key-${key}`);
    if (!container) return;
    this.hold(container);
    const holders = container.querySelectorAll("[data-testid=stMarkdownContainer]");
    lines.forEach((line, index) => {
      const holder = holders[index];
      if (!holder) return;
      if (!this.covers.has(holder)) this.cover(holder);
      // Only text changes: a new element would make the browser match the page's styles anew.
      const { texts } = this.covers.get(holder);
      [line.strong, ` ${line.text}`, line.small].forEach((words, i) => {
        if (texts[i].data !== words) texts[i].data = words;
      });
      this.tint(holder, TONES.get(line.good));
    });
  }

  cover(holder) {
    const cover = child(holder, "p", "pmf-line");
    const texts = ["strong", "span", "small"].map((tag) => child(cover, tag, "").appendChild(new Text()));
    holder.dataset.pmfLine = "";
    this.covers.set(holder, { cover, texts });
  }

  // Words above the figure must not push it about under the pointer when they take another line.
  hold(container) {
    if (this.seen.has(container)) return;
    this.seen.add(container);
    const [words, figure] = [container, this.row.element].map((element) => element.getBoundingClientRect());
    if (words.bottom > figure.top || words.right < figure.left) return;
    Object.assign(container.style, { minHeight: `${words.height}px`, maxHeight: `${words.height}px` });
  }

  tint(holder, tone) {
    const style = holder.closest("[data-testid=stAlertContainer]")?.style;
    if (!style) return;
    style.backgroundColor = tone ? this.row.theme(`${tone}-background-color`) : "";
    style.color = tone ? this.row.theme(`${tone}-text-color`) : "";
  }

  clear() {
    for (const [holder, { cover }] of this.covers) {
      cover.remove();
      delete holder.dataset.pmfLine;
      this.tint(holder, null);
    }
    for (const { style } of this.seen) style.minHeight = style.maxHeight = "";
    this.covers.clear();
    this.seen.clear();
  }
}
