// Between a 2-D plot's coordinates and the screen.

const REACH = 13; // pixels within which the pointer picks something up

function toPixels({ _fullLayout: { xaxis, yaxis } }, [x, y]) {
  return [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)];
}

function fromPixels({ _fullLayout: { xaxis, yaxis } }, [x, y]) {
  return [xaxis.p2l(x - xaxis._offset), yaxis.p2l(y - yaxis._offset)];
}

const distance = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);

function distanceToSegment([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const t = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
  return distance([x, y], [ax + t * dx, ay + t * dy]);
}

const ring = ([x, y]) => `<circle cx="${x}" cy="${y}" r="9"/>`;
