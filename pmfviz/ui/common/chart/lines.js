// Words that follow a gesture. They cover Streamlit's own, which are left as they are.

const TONES = new Map([[true, "green"], [false, "yellow"], [null, "blue"]]);

class Lines {
  constructor(row) {
    this.row = row;
    this.covers = new Map();
  }

  show(key, lines) {
    const holders = document.querySelectorAll(`.st-key-${key} [data-testid=stMarkdownContainer]`);
    lines.forEach((line, index) => {
      const holder = holders[index], said = JSON.stringify(line);
      if (!holder || holder.dataset.pmfLine === said) return;
      holder.dataset.pmfLine = said;
      if (!this.covers.has(holder)) this.covers.set(holder, child(holder, "p", "pmf-line"));
      const cover = this.covers.get(holder), part = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
      cover.replaceChildren(part("strong", line.strong), ` ${line.text}`, ...(line.small ? [part("small", line.small)] : []));
      this.tint(holder, TONES.get(line.good));
    });
  }

  tint(holder, tone) {
    const style = holder.closest("[data-testid=stAlertContainer]")?.style;
    if (!style) return;
    style.backgroundColor = tone ? this.row.theme(`${tone}-background-color`) : "";
    style.color = tone ? this.row.theme(`${tone}-text-color`) : "";
  }

  clear() {
    for (const [holder, cover] of this.covers) {
      cover.remove();
      delete holder.dataset.pmfLine;
      this.tint(holder, null);
    }
    this.covers.clear();
  }
}
