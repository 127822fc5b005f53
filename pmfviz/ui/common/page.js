// What Streamlit leaves to the browser: the history, and a clicker's keys.

function setUp() {
  // The address follows every change, but only another page is somewhere to go back to.
  const push = history.pushState.bind(history),
    isHere = (address) => new URL(address, location).pathname === location.pathname;
  let clickedAt = location.href;
  addEventListener(
    "click",
    () => {
      clickedAt = location.href;
    },
    { capture: true },
  );
  history.pushState = (state, unused, address) => {
    if (isHere(address)) return history.replaceState(state, unused, address);
    // Streamlit has already written the next page's query on the page that is being left.
    if (isHere(clickedAt)) history.replaceState(state, unused, clickedAt);
    push(state, unused, address);
  };

  // A slider or list that was touched last would take these keys for itself.
  addEventListener(
    "keydown",
    (event) => {
      if (!["PageUp", "PageDown"].includes(event.key) || event.ctrlKey || event.altKey || event.metaKey)
        return;
      const button = document.querySelector(`.st-key-${event.key} button`);
      if (!button && !event.target.matches("input[type=range]")) return;
      event.stopImmediatePropagation();
      event.preventDefault();
      document.activeElement.blur();
      button?.click();
    },
    { capture: true },
  );
}

export default function () {
  if (!window.pmfvizIsSetUp) setUp();
  window.pmfvizIsSetUp = true;
}
