// Shows the engine's pictures, and gives it the keys.

/** A larger picture is stretched from this many pixels. */
const LARGEST_PICTURE = 1024;

const stage = {
  box: byId("stage"),
  canvas: byId("screen"),
  size: 512,
  isOnScreen: true,
  /** What the engine said with its latest picture. */
  frame: {},

  /** Lets time pass until `milliseconds`, and shows the result. */
  show(milliseconds = this.milliseconds ?? 0) {
    this.milliseconds = milliseconds;
    const date = new Date().toISOString().replace(/\.\d+/, "");
    const before = this.frame;
    const frame = (this.frame = engine.ask("frame", { milliseconds, size: this.size, date }));
    if (frame.picture) {
      if (this.canvas.width !== frame.size) this.canvas.width = this.canvas.height = frame.size;
      const picture = new ImageData(engine.view(Uint8ClampedArray, frame.picture), frame.size);
      this.canvas.getContext("2d", { alpha: false }).putImageData(picture, 0, 0);
      this.canvas.hidden = false;
      byId("poster")?.remove();
    }
    speakers.play(engine.view(Int16Array, frame.sound), frame.sample_rate);
    if (frame.picture || frame.changes !== before.changes) follow(frame, before);
  },

  key(code, isDown, { key: label = null, repeat = false } = {}) {
    return engine.ask("key", { code, label, is_down: isDown, is_repeat: repeat });
  },

  tap(code) {
    this.key(code, true);
    this.key(code, false);
  },

  bringIntoView() {
    this.box.scrollIntoView({ block: "nearest" });
  },

  focus() {
    this.box.focus({ preventScroll: true });
    this.bringIntoView();
  },

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else byId("player").requestFullscreen?.();
  },

  connect() {
    const onKey = (event) => {
      const isDown = event.type === "keydown";
      if (isDown && (event.ctrlKey || event.metaKey || event.altKey || event.key === "F11")) return;
      if (isDown && !event.repeat && event.key.toLowerCase() === "f") this.toggleFullScreen();
      attempt(() => this.key(event.code, isDown, event) && event.preventDefault());
    };
    this.box.addEventListener("keydown", onKey);
    this.box.addEventListener("keyup", onKey);
    this.box.addEventListener("blur", () => engine.ask("lose_focus"));

    for (const button of document.querySelectorAll("#pad button")) {
      button.addEventListener("pointerdown", (event) => {
        // The stage keeps the focus, or the game would pause.
        event.preventDefault();
        this.box.focus({ preventScroll: true });
        button.setPointerCapture(event.pointerId);
        attempt(() => this.key(button.dataset.key, true));
      });
      button.addEventListener("lostpointercapture", () => this.key(button.dataset.key, false));
      button.addEventListener("contextmenu", (event) => event.preventDefault());
    }

    new ResizeObserver(() => {
      this.size = Math.min(Math.round(this.box.clientWidth * devicePixelRatio), LARGEST_PICTURE);
    }).observe(this.box);
    new IntersectionObserver((entries) => (this.isOnScreen = entries.at(-1).isIntersecting)).observe(this.box);
    const everyFrame = (milliseconds) => {
      if (this.isOnScreen && engine.exports) attempt(() => this.show(milliseconds));
      requestAnimationFrame(everyFrame);
    };
    requestAnimationFrame(everyFrame);
  },
};
