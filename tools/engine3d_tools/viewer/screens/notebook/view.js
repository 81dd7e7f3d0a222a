// One view of the widget: it asks the kernel for a frame only when the last has come. It follows input.js and
// panels.js in one module.

const GREATEST_DENSITY = 2;
const KEEP_AFTER = 1000; // milliseconds without input, after which the saved still takes on the view
const FOLLOW_FOR = 500; // milliseconds for which a view leaves the asking to another
const LOST_AFTER = 5000; // milliseconds without a reply, after which input asks again

class View {
  constructor(model, signal) {
    this.model = model;
    this.still = `.${model.get("still")}`;
    this.events = [["expose"]];
    this.ticket = this.patience = null; // the ticket is that of the request which awaits its reply
    this.visible = this.hasNews = this.keep = false;

    const send = this.input.bind(this);
    this.panels = new Panels(send);
    this.canvas = make("canvas", "picture");
    this.stage = make("div", "stage", this.canvas, ...this.panels.overlays);
    this.hiding = make("style", "hiding");
    this.root = Object.assign(document.createElement("div"), { className: "engine3d", tabIndex: 0 });
    this.root.append(this.hiding, this.stage, this.panels.timeline, this.panels.bar, this.panels.error);
    const [width, height] = model.get("size");
    if (width) {
      this.root.style.maxWidth = `${width}px`;
      Object.assign(this.stage.style, { aspectRatio: `${width} / ${height}`, maxHeight: "none" });
    }
    this.listen(send, signal);
  }

  listen(send, signal) {
    const { root, canvas } = this;
    listenToKeys(root, send, signal);
    listenToPointer(canvas, (event) => (event.button || event.shiftKey ? "pan" : "orbit"), send);
    canvas.onwheel = (event) => {
      if (!root.matches(":focus")) return; // until it is clicked, the wheel scrolls the page
      event.preventDefault();
      send("wheel", ...placeIn(canvas, event), notchesOf(event));
    };
    root.onpointerdown = (event) => {
      if (event.target === this.panels.error) return; // its text can be selected
      event.preventDefault(); // or the notebook would select cells, and take the focus
      root.focus({ preventScroll: true });
    };
    root.oncontextmenu = (event) => {
      event.preventDefault();
      event.stopPropagation();
    };

    const resizes = new ResizeObserver(() => this.stage.clientWidth && this.wake());
    const sightings = new IntersectionObserver((entries) => {
      this.visible = entries.at(-1).isIntersecting;
      if (this.visible && this.patience !== null) this.askIn(0);
    });
    resizes.observe(this.stage);
    sightings.observe(root);
    this.model.on("msg:custom", (reply, [image]) => signal.aborted || this.receive(reply, image));
    this.model.on("comm_live_update", () => {
      this.ticket = null; // a kernel that restarts will never reply
      this.wake();
    });
    signal.onabort = () => {
      resizes.disconnect();
      sightings.disconnect();
      this.model = null;
    };
  }

  /** Gather an event for the next request. A run of moves is as good as its last, and wheels add up. */
  input(...event) {
    const last = this.events.at(-1);
    if (last?.[0] === event[0] && event[0] === "wheel") event[3] += this.events.pop()[3];
    if (last?.[0] === event[0] && event[0] === "drag") this.events.pop();
    this.events.push(event);
    if (["press", "keydown"].includes(event[0])) this.panels.error.textContent = "";
    if (performance.now() - this.askedAt > LOST_AFTER) this.ticket = null;
    clearTimeout(this.keeper);
    this.keeper = setTimeout(() => {
      this.keep = true;
      this.wake();
    }, KEEP_AFTER);
    this.wake();
  }

  wake() {
    this.hasNews = true;
    this.askIn(0);
  }

  /** Ask after a wait, and then with the browser's next frame: so never from a tab in the background. */
  askIn(milliseconds) {
    clearTimeout(this.timer);
    const soon = () => (this.frame ??= requestAnimationFrame(() => this.ask()));
    if (milliseconds > 1000 / 60) this.timer = setTimeout(soon, milliseconds);
    else soon();
  }

  ask() {
    this.frame = null;
    const { clientWidth: width, clientHeight: height } = this.stage;
    if (!this.model || this.ticket !== null || !width || !(this.hasNews || this.visible)) return;
    const density = Math.min(devicePixelRatio, GREATEST_DENSITY);
    const size = [width, height].map((side) => Math.round(side * density));
    const events = this.hasNews ? [["resize", ...size], ...this.events.splice(0)] : [];
    [this.ticket, this.askedAt] = [Math.random(), performance.now()];
    try {
      this.model.send({ ticket: this.ticket, events, room: Math.floor(height / ROW_HEIGHT) - 2, keep: this.keep });
    } catch {
      return this.root.replaceChildren(); // the kernel is gone, so the still comes back
    }
    this.hasNews = this.keep = false;
    this.root.classList.add("engine3d-waiting");
  }

  /** Take a reply. Every view of the widget gets it, whichever asked. The kernel draws on while it is decoded. */
  receive(reply, image) {
    const bitmap = image && createImageBitmap(new Blob([image]));
    this.showing = Promise.all([bitmap, this.showing]).then(([decoded]) => this.show(reply, decoded));
    const isMine = reply.ticket === this.ticket;
    if (isMine) {
      this.ticket = null;
      this.root.classList.remove("engine3d-waiting");
    }
    this.patience = reply.patience;
    if (this.hasNews) this.askIn(0);
    else if (reply.patience === null) clearTimeout(this.timer);
    else this.askIn(1000 * reply.patience + (isMine ? 0 : FOLLOW_FOR));
  }

  show(reply, bitmap) {
    if (bitmap) {
      const { canvas } = this;
      const { width, height } = bitmap;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      canvas.getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
    }
    this.panels.show(reply);
    this.hiding.textContent ||= `${this.still}, .jp-OutputArea-child:has(${this.still}) { display: none }`;
    this.root.classList.add("engine3d-live");
  }
}

export default {
  render({ model, el }) {
    const life = new AbortController();
    el.append(new View(model, life.signal).root);
    return () => life.abort();
  },
};
