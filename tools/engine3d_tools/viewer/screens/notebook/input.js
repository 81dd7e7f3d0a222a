// The pointer and the keys, as events for the kernel. `send(name, ...arguments)` passes one on.

const PIXELS_A_NOTCH = [100, 3, 1]; // by WheelEvent.deltaMode: pixels, lines, pages
const PINCH_A_NOTCH = Math.log(1.15);

/** Return a place on the page as shares of an element's width and height. */
function placeIn(element, { clientX, clientY }) {
  const box = element.getBoundingClientRect();
  return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
}

/** Return the notches by which a wheel event zooms in. */
function notchesOf(event) {
  return -event.deltaY / PIXELS_A_NOTCH[event.deltaMode];
}

/** Pass on clicks and drags, with the tool that `toolFor(event)` names. Two fingers pan and pinch. */
function listenToPointer(element, toolFor, send) {
  const down = new Map();
  const middle = () => {
    const places = [...down.values()].map((event) => placeIn(element, event));
    return [0, 1].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
  };
  const spread = () => {
    const [one, other] = down.values();
    return Math.max(Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY), 1);
  };
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    send("press", ...middle(), down.size > 1 ? "pan" : toolFor(event));
  };
  element.onpointermove = (event) => {
    if (!down.has(event.pointerId)) return;
    const before = down.size > 1 && spread();
    down.set(event.pointerId, event);
    send("drag", ...middle());
    if (before) send("wheel", ...middle(), Math.log(spread() / before) / PINCH_A_NOTCH);
  };
  element.onpointerup = element.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (down.size) return send("press", ...middle(), "pan");
    if (event.type === "pointercancel") send("press", 0, 0, "pan"); // the page scrolls instead: that is no click
    send("release", event.timeStamp / 1000);
  };
}

/** Return the viewer's name for a key. */
function nameOf(event) {
  if (event.shiftKey && event.code.startsWith("Digit")) return event.code.at(-1);
  return event.key.toLowerCase().replace(/^arrow/, "");
}

/** Pass keys on while `root` has the focus. Escape gives it up; shortcuts such as Ctrl+S stay the page's. */
function listenToKeys(root, send, signal) {
  const names = new Map(); // a key comes up under the name that it went down with
  const press = (event) => {
    if (!root.matches(":focus")) return;
    const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (isShortcut || (event.shiftKey && event.key === "Enter")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.key === "Escape") {
      root.blur();
      root.parentElement.closest("[tabindex]")?.focus({ preventScroll: true }); // the cell
    } else if (!event.repeat) {
      names.set(event.code, nameOf(event));
      send("keydown", nameOf(event));
    }
  };
  window.addEventListener("keydown", press, { capture: true, signal }); // before the notebook's own shortcuts
  root.onkeyup = (event) => {
    if (names.has(event.code)) send("keyup", names.get(event.code));
    names.delete(event.code);
  };
  root.onblur = () => {
    if (names.size) send("blur");
    names.clear();
  };
}
