// One figure of a row: its size, its look, its buttons.

const GREY = "#8a8f98";

function child(parent, tag, className) {
  const element =
    tag === "svg" ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.setAttribute("class", className);
  return parent.appendChild(element);
}

const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

// Beside a picture of equal scales if there is room, since height is what a screen is short of.
function placeLegend(layout, data, size) {
  const { margin, width, height } = layout,
    fixed = margin.autoexpand === false,
    line = 1.5 * size;
  const entries = data
    .filter(({ showlegend }) => showlegend !== false)
    .map(({ name = "" }) => 48 + 0.5 * size * name.length);
  const widest = Math.max(0, ...entries);
  if (widest < 11 * size && width - widest > 0.92 * height + (fixed ? margin.l / 2 : 0)) {
    const spare = (width - widest - height) / 2;
    Object.assign(layout.legend, {
      orientation: "v",
      xref: "container",
      x: 1 - Math.max(0, spare) / width,
      xanchor: "right",
      yref: "paper",
      y: 0.5,
      yanchor: "middle",
    });
    if (fixed) Object.assign(margin, { r: widest, b: margin.b - line });
  } else if (fixed) {
    const room = width - margin.l - margin.r,
      inOneLine = entries.reduce((sum, entry) => sum + entry, 0) <= room;
    if (!inOneLine)
      margin.b += 1.3 * line * (Math.ceil(entries.length / Math.max(1, Math.floor(room / widest))) - 1);
  }
}

// Points and lines grow with the type, for the back of a lecture hall.
function enlarged(trace, scale) {
  const times = (part, name) =>
    typeof trace[part]?.[name] === "number"
      ? { [part]: { ...trace[part], [name]: trace[part][name] * scale } }
      : {};
  return { ...trace, ...times("marker", "size"), ...times("line", "width") };
}

class Cell {
  constructor(row, side) {
    Object.assign(this, { row, side, element: child(row.element, "div", "pmf-cell"), zooms: 0 });
    this.plot = child(this.element, "div", "pmf-plot");
    this.painter = new Painter(this);
    this.overlay = child(this.element, "svg", "pmf-overlay");
    this.listeners = {
      plotly_relayout: (change) => row.cameras.follow(side, change),
      plotly_relayouting: (change) => row.cameras.follow(side, change),
      plotly_hover: ({ points: [point] }) => row.duality.pointIn3d(side, point),
    };
    const at = (event) => {
      const box = this.element.getBoundingClientRect();
      return [event.clientX - box.left, event.clientY - box.top];
    };
    this.element.onpointermove = (event) => row.point(side, at(event));
    this.element.onpointerleave = () => row.point(side, null);
    if (side === 0) row.editor.listen(this.element, at);
  }

  async draw(figure) {
    const { plot, row, side } = this,
      layout = this.dressed(figure);
    const editable = side === 0 && !layout.scene && Boolean(row.content.live?.doubleClick);
    const data = figure.data.map((trace) => enlarged(trace, this.scale));
    if (layout.scene) {
      // Plotly draws a new label or symbol at half size in a trace that it has met before.
      data.forEach((trace, index) => {
        trace.uid = `t${index}${trace.marker?.symbol}${trace.mode?.includes("text") && trace.text}`.replace(
          /\W/g,
          "",
        );
      });
      layout.scene.camera = row.cameras.of(side) ?? layout.scene.camera;
      if (row.content.pairs.length) data.push(...row.duality.traces(side, layout.font.color));
    } else if (side === 0 && row.editor.handles.length) {
      // A zoom lasts until the figure asks for other ranges.
      Object.assign(layout, {
        uirevision: `zoom ${this.zooms}`,
        dragmode: layout.dragmode ?? (editable && "pan"),
      });
      if (editable) layout.hovermode = false;
    }
    await Plotly.react(plot, { ...figure, data, layout, config: this.config(editable) });
    for (const [name, listener] of Object.entries(this.listeners)) {
      plot.removeListener?.(name, listener);
      plot.on?.(name, listener);
    }
  }

  // The layout in the page's colours, with type that grows as the page's does.
  dressed({ layout: given, data }) {
    const { row, plot } = this,
      layout = structuredClone(given),
      scale = (this.scale = rem() / 16),
      size = 13 * scale;
    [layout.width, layout.height] = [plot.clientWidth, plot.clientHeight];
    layout.font = { color: row.theme("text-color"), family: row.theme("font"), size };
    layout.paper_bgcolor = row.theme("background-color");
    layout.modebar = {
      orientation: "v",
      bgcolor: "rgba(0,0,0,0)",
      color: GREY,
      activecolor: layout.font.color,
    };
    const margin = (layout.margin ??= {});
    if (margin.t) margin.t *= scale;
    if (margin.autoexpand === false) Object.assign(margin, { l: margin.l * scale, b: margin.b * scale });
    layout.legend = { ...layout.legend, font: { size } };
    const equalScales = layout.scene || layout.yaxis?.scaleanchor;
    if (equalScales && layout.showlegend !== false) placeLegend(layout, data, size);
    return layout;
  }

  // A new object here would make plotly rebuild the whole plot.
  config(zoomable) {
    if (this.settings?.scrollZoom === (zoomable || "gl3d")) return this.settings;
    const icon = (words) => ({
      svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20"><text y="15" font-size="14" font-weight="bold" fill="${GREY}">${words}</text></svg>`,
    });
    const save = (format) => ({
      name: `Save as ${format}`,
      icon: icon(format),
      click: () => this.save(format.toLowerCase()),
    });
    const whole = {
      name: "Show the whole",
      icon: Plotly.Icons.home,
      click: () => {
        this.zooms++;
        this.row.show(this.row.content);
      },
    };
    const unwanted = zoomable ? ["zoom2d", "pan2d", "resetScale2d"] : ["zoomIn2d", "zoomOut2d"];
    return (this.settings = {
      ...this.row.content.config,
      responsive: false,
      scrollZoom: zoomable || "gl3d",
      doubleClick: zoomable ? false : "reset+autosize",
      showTips: false,
      modeBarButtonsToAdd: [...(zoomable ? [whole] : []), save("PNG"), save("SVG")],
      modeBarButtonsToRemove: [
        "toImage",
        "select2d",
        "lasso2d",
        "resetCameraLastSave3d",
        "autoScale2d",
        ...unwanted,
      ],
    });
  }

  save(format) {
    const {
      data,
      layout,
      _fullLayout: { scene },
    } = this.plot;
    // The layout's camera is the one that the figure came with.
    const turned = scene ? { scene: { ...layout.scene, camera: scene._scene.getCamera() } } : {};
    const filename = unmarked(layout.title?.text || "figure")
      .toLowerCase()
      .replace(/\W+/g, "-");
    Plotly.downloadImage(
      { data, layout: { ...layout, ...turned } },
      { format, filename, width: 900, height: 700, scale: format === "png" ? 2 : 1 },
    );
  }

  // One frame of a gesture.
  flash({ data, layout }) {
    if (isDrawn(this.plot))
      this.painter.paint({ layout, data: data.map((trace) => enlarged(trace, this.scale)) });
  }

  remove() {
    window.Plotly?.purge(this.plot);
    this.element.remove();
  }
}
