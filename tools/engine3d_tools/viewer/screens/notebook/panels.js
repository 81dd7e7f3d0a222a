// What lies over and under the picture. The kernel's words are only ever set as text.

const ROW_HEIGHT = 22; // as in view.css
const BUTTONS = [
  ["f", "Frame all"],
  ["e", "Edges"],
  ["k", "Section"],
  ["shift+t", "Trace"],
  ["t", "Objects"],
  ["h", "Help"],
];

/** Return a new element of one of our classes. Strings among its children become text. */
function make(tag, name, ...children) {
  const element = document.createElement(tag);
  element.className = `engine3d-${name}`;
  element.append(...children);
  return element;
}

class Panels {
  constructor(send) {
    this.send = send;
    this.help = make("div", "columns");
    this.list = make("div", "list");
    this.message = make("div", "message");
    this.error = make("pre", "error");
    this.status = make("span", "status");
    this.timeline = make("div", "timeline", make("div", "played"));
    this.play = this.button("space", "");
    this.buttons = BUTTONS.map(([key, label]) => this.button(key, label));
    this.overlays = [this.list, make("div", "help", this.help), this.message];
    const busy = make("span", "busy", "waiting for the kernel");
    this.bar = make("div", "bar", this.play, this.status, busy, make("span", "buttons", ...this.buttons));
    this.shown = {};

    listenToPointer(this.timeline, () => "scrub", send);
    let rows = 0;
    this.list.onwheel = (event) => {
      if (!this.list.closest(".engine3d:focus")) return;
      event.preventDefault();
      rows -= 3 * notchesOf(event);
      if (Math.trunc(rows)) send("scroll", Math.trunc(rows));
      rows %= 1;
    };
  }

  button(key, label) {
    const button = Object.assign(make("button", "button", label), { title: key, tabIndex: -1 });
    button.onclick = () => ["keydown", "keyup"].forEach((name) => this.send(name, key));
    return button;
  }

  /** Show a reply of the kernel's. An error stays through later replies, so that it can be read. */
  show(reply) {
    if (reply.error) {
      this.error.textContent = reply.error;
      return;
    }
    this.status.textContent = reply.status.join("  ·  ");
    this.message.textContent = reply.message;
    this.timeline.hidden = reply.progress === null;
    this.timeline.firstChild.style.width = `${100 * reply.progress}%`;
    for (const button of [this.play, ...this.buttons]) button.hidden = !reply.keys.includes(button.title);
    this.play.hidden ||= reply.playing === null;
    this.fill("play", [reply.playing], (playing) => (playing ? "Pause" : "Play"));
    this.fill("help", reply.help, ([keys, summary]) => make("div", "entry", make("b", "keys", keys), summary));
    this.fill("list", reply.rows, (row, index) => this.row(row, index));
  }

  /** Rebuild a part only when it changes, or a click on it would be lost between two frames. */
  fill(part, items, build) {
    const text = JSON.stringify(items);
    if (text !== this.shown[part]) this[part].replaceChildren(...items.map(build));
    this.shown[part] = text;
  }

  row({ depth, label, unfolded, shown, selected }, index) {
    const fold = make("span", "fold", unfolded === null ? "" : unfolded ? "▾" : "▸");
    const box = Object.assign(make("input", "box"), { type: "checkbox", tabIndex: -1 });
    Object.assign(box, { checked: shown === true, indeterminate: shown === null });
    const row = Object.assign(make("div", "row", fold, box, make("span", "label", label)), { title: label });
    row.style.paddingLeft = `${depth}em`;
    row.classList.toggle("engine3d-selected", selected);
    row.onclick = (event) => {
      event.preventDefault();
      this.send("row", index, event.target === box ? "box" : event.target === fold ? "fold" : "label", true);
    };
    row.oncontextmenu = () => this.send("row", index, "label", false);
    return row;
  }
}
