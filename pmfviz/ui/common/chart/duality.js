// A facet in one figure is a vertex in the other. Pointing at either lights up both.

const columns = (points) => Object.fromEntries([..."xyz"].map((a, i) => [a, points.map((p) => p[i])]));

class Duality {
  constructor(row) {
    this.row = row;
    this.lit = null;
  }

  handles(side) {
    return this.row.content.pairs.map((pair) => pair.side === side ? pair.middle : pair.vertex);
  }

  // In 3-D, only markers can be pointed at, and the light is a trace of its own.
  traces(side, ink) {
    const common = { type: "scatter3d", showlegend: false };
    return [
      { ...common, ...columns(this.handles(side)), mode: "markers", hoverinfo: "none",
        marker: { size: 3.5, color: "#8a8f98", opacity: 0.6 } },
      { ...common, ...columns([]), mode: "lines+markers", meta: "lit", hoverinfo: "skip",
        line: { width: 9, color: ink }, marker: { color: ink } },
    ];
  }

  pointIn3d(side, point) {
    const { scene } = this.row.cells[side].plot.layout;
    if (!scene) return;
    // Another marker may cover the handle, so go by position.
    const near = 1e-3 * (scene.xaxis.range[1] - scene.xaxis.range[0]);
    const index = this.handles(side).findIndex(
      ([x, y, z]) => Math.hypot(x - point.x, y - point.y, z - point.z) < near);
    this.light(index < 0 ? null : index);
  }

  pointIn2d(side, pointer) {
    const { plot } = this.row.cells[side];
    let [nearest, least] = [null, REACH];
    this.row.content.pairs.forEach((pair, index) => {
      const corners = (pair.side === side ? pair.facet : [pair.vertex]).map((p) => toPixels(plot, p));
      // A vertex wins over the facets that meet in it.
      const away = distanceToSegment(pointer, corners[0], corners.at(-1)) - (corners.length === 1) * 6;
      if (away < least) [nearest, least] = [index, away];
    });
    this.light(nearest);
  }

  light(index) {
    const { row } = this;
    if (index === this.lit || row.drawing) return;
    this.lit = index;
    const pair = row.content.pairs[index];
    row.cells.forEach(({ plot, overlay }, side) => {
      const shape = !pair ? [] : pair.side === side ? [...pair.facet, pair.facet[0]] : [pair.vertex];
      if (plot.layout.scene) {
        const { x, y, z } = columns(shape), last = plot.data.length - 1;
        const update = { x: [x], y: [y], z: [z], "marker.size": shape.length === 1 ? 9 : 1 };
        // Plotly is still in its hover loop.
        setTimeout(() => {
          const camera = row.cameras.of(side);
          if (plot.data?.[last]?.meta !== "lit") return;
          Plotly.update(plot, update, camera ? { "scene.camera": camera } : {}, [last]);
        });
      } else {
        const pixels = shape.map((p) => toPixels(plot, p));
        overlay.innerHTML = pixels.length === 1 ? ring(pixels[0]) : pair ? `<polyline points="${pixels.join(" ")}"/>` : "";
      }
    });
  }
}
