// Talking to Python: at once over the gesture socket, or through a rerun of the page.

const ARRAYS = { f4: Float32Array, f8: Float64Array, i4: Int32Array };
const PATIENCE = 10_000; // milliseconds after which a rerun counts as lost

function unpack(_, value) {
  if (!value?.bdata) return value;
  const text = atob(value.bdata),
    bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const flat = new ARRAYS[value.dtype](bytes.buffer);
  if (!value.shape) return flat;
  const [rows, width] = value.shape.split(",").map(Number);
  return Array.from({ length: rows }, (_, row) => flat.subarray(row * width, (row + 1) * width));
}

// The window's one socket. Replies come in the order of the messages.
function connect(address) {
  if (shared.line?.socket.readyState <= WebSocket.OPEN) return shared.line;
  const socket = new WebSocket(location.origin.replace("http", "ws") + address),
    waiting = [];
  const opened = new Promise((resolve) => {
    socket.onopen = resolve;
  });
  socket.onmessage = ({ data }) => waiting.shift()(JSON.parse(data, unpack));
  socket.onclose = () => waiting.splice(0).forEach((resolve) => resolve(null));
  const ask = (message) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      opened.then(() => socket.send(JSON.stringify(message)));
    });
  return (shared.line = { socket, ask });
}

// One question is under way at a time. A newer one replaces any that waits, which then gets null.
class Asker {
  constructor(row, kind) {
    Object.assign(this, { row, kind });
  }

  ask(content) {
    this.next?.resolve(null);
    return new Promise((resolve) => {
      this.next = { content, resolve };
      if (!this.busy) this.work();
    });
  }

  async work() {
    this.busy = true;
    while (this.next) {
      const { content, resolve } = this.next,
        { key, live } = this.row.content;
      this.next = null;
      resolve(
        live && (await connect(live.address).ask({ token: live.token, key, kind: this.kind, content })),
      );
    }
    this.busy = false;
  }
}

// Streamlit merges triggers that come close together, so each waits until the last has been seen.
class Outbox {
  constructor(row) {
    this.row = row;
    this.queue = [];
  }

  get busy() {
    return this.queue.length > 0;
  }

  post(letter) {
    if (this.queue.push(letter) === 1) this.send();
  }

  send() {
    this.number = Math.max(Date.now(), (this.number ?? 0) + 1);
    this.timer = setTimeout(() => {
      this.seen(this.number);
      this.row.settle();
    }, PATIENCE);
    this.row.trigger("sent", { ...this.queue[0], number: this.number });
  }

  seen(number) {
    if (!this.busy || number !== this.number) return;
    clearTimeout(this.timer);
    this.queue.shift();
    if (this.busy) this.send();
  }
}
