// The 3-D cameras of a row. They outlive its figures, and turn together if the row is linked.

class Cameras {
  constructor(row) {
    this.row = row;
  }

  key(side) {
    const { linked, key } = this.row.content;
    return linked ? key : `${key}/${side}`;
  }

  of(side) {
    return structuredClone(shared.cameras.get(this.key(side)));
  }

  follow(side, change) {
    if (!change["scene.camera"] || this.following) return;
    shared.cameras.set(this.key(side), structuredClone(change["scene.camera"]));
    if (!this.row.content.linked) return;
    this.following = true;
    const others = this.row.cells.filter(({ plot }, index) => index !== side && plot.layout?.scene);
    Promise.all(others.map(({ plot }) => Plotly.relayout(plot, { "scene.camera": this.of(side) })))
      .finally(() => { this.following = false; });
  }
}
