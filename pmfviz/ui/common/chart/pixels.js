// Between a plot's coordinates and the pixels of its cell.

const REACH = 13; // pixels within which the pointer picks something up

// From a 3-D scene's coordinates to pixels and depth, before the division by w.
function sceneMatrix({
  _fullLayout: {
    scene,
    _size: { l, t, w, h },
  },
}) {
  const {
      glplot: { cameraParams },
      dataScale,
    } = scene._scene,
    { x, y } = scene.domain;
  const [halfWidth, halfHeight] = [(w * (x[1] - x[0])) / 2, (h * (y[1] - y[0])) / 2];
  let matrix = new DOMMatrix()
    .translate(l + w * x[0] + halfWidth, t + h * (1 - y[0]) - halfHeight)
    .scale(halfWidth, -halfHeight);
  for (const part of ["projection", "view", "model"])
    matrix = matrix.multiply(new DOMMatrix([...cameraParams[part]]));
  return matrix.scale(...dataScale);
}

function through(matrix) {
  const m = matrix.toFloat64Array();
  return (x, y, z) => {
    const row = (i) => m[i] * x + m[i + 4] * y + m[i + 8] * z + m[i + 12],
      w = row(3);
    return [row(0) / w, row(1) / w, row(2) / w];
  };
}

const axesOf = ({ _fullLayout }, { xaxis = "x", yaxis = "y" } = {}) =>
  [xaxis, yaxis].map((name) => _fullLayout[`${name[0]}axis${name.slice(1)}`]);

// A function from coordinates to pixels, for the axes that `trace` stands on.
function projector(plot, trace) {
  if (plot._fullLayout.scene) return through(sceneMatrix(plot));
  const [across, up] = axesOf(plot, trace).map(
    (axis) => (value) => axis._offset + (axis.type === "category" ? axis.d2p(value) : axis.c2p(value)),
  );
  return (x, y = 0) => [across(x), up(y)];
}

const toPixels = (plot, point, trace) => projector(plot, trace)(...point).slice(0, 2);

// In 3-D, the point under the pixel that is as far from the screen as `beside` is.
function fromPixels(plot, [x, y], beside) {
  if (!plot._fullLayout.scene) return axesOf(plot).map((axis, i) => axis.p2c([x, y][i] - axis._offset));
  // Three planes meet in it. Inverting the whole matrix would lose the depth to rounding.
  const m = sceneMatrix(plot).toFloat64Array(),
    row = (i) => [0, 4, 8, 12].map((column) => m[i + column]);
  const [a, b] = [x, y].map((pixel, i) => row(i).map((value, j) => value - pixel * row(3)[j]));
  const dot = (u, v) => u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
  const cross = (u, v) =>
    [0, 1, 2].map((i) => u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3]);
  const [first, second] = [cross(b, row(2)), cross(row(2), a)];
  const [offA, offB] = [a, b].map((plane) => dot(plane, beside) + plane[3]);
  return beside.map((value, i) => value - (offA * first[i] + offB * second[i]) / dot(a, first));
}

const isDrawn = ({ _fullLayout: drawn }) => Boolean(drawn?.scene ? drawn.scene._scene?.glplot : drawn?.xaxis);

const distance = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);

function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const t = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
  return distance([x, y], [ax + t * dx, ay + t * dy]);
}

const ring = ([x, y]) => `<circle cx="${x}" cy="${y}" r="9"/>`;
