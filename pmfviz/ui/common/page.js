// What Streamlit leaves to the browser: the history, and a clicker's keys.

const PATIENCE = 10_000; // milliseconds after which a press counts as lost

// The address follows every change, but only another page is somewhere to go back to.
function keepHistory() {
  const push = history.pushState.bind(history);
  const isHere = (address) => new URL(address, location).pathname === location.pathname;
  let clickedAt = location.href;
  addEventListener("click", () => (clickedAt = location.href), { capture: true });
  history.pushState = (state, unused, address) => {
    if (isHere(address)) return history.replaceState(state, unused, address);
    // Streamlit has already written the next page's query on the page that is being left.
    if (isHere(clickedAt)) history.replaceState(state, unused, clickedAt);
    push(state, unused, address);
  };
}

const buttonFor = (key) => document.querySelector(`.st-key-${key} button`);
const step = () => document.querySelector(".st-key-step input")?.value;

// Streamlit merges clicks that come close together, so each waits until the step has changed.
async function turnPage(key) {
  const [button, before, start] = [buttonFor(key), step(), Date.now()];
  if (!button || button.disabled) return;
  button.click();
  while (step() === before && Date.now() - start < PATIENCE) await new Promise(requestAnimationFrame);
}

// A slider or list that was touched last would take these keys for itself.
function followClicker() {
  let turning = Promise.resolve();
  const pressed = (event) => {
    const { key, target, ctrlKey, altKey, metaKey, repeat } = event;
    if (!["PageUp", "PageDown"].includes(key) || ctrlKey || altKey || metaKey) return;
    if (!buttonFor(key) && !target.matches("input[type=range]")) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    document.activeElement.blur();
    if (!repeat) turning = turning.then(() => turnPage(key));
  };
  addEventListener("keydown", pressed, { capture: true });
}

export default function () {
  if (window.pmfvizIsSetUp) return;
  window.pmfvizIsSetUp = true;
  keepHistory();
  followClicker();
}
