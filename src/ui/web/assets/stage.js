// Shows the engine's pictures.

/** A larger picture is stretched from this many pixels. */
const LARGEST_PICTURE = 1024;
/** A game pauses when less than this share of its picture is on screen. */
const LEAST_IN_SIGHT = 0.5;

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

  bringIntoView() {
    for (const part of [byId("player"), this.box]) part.scrollIntoView({ block: "nearest" });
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
    new ResizeObserver(() => {
      this.size = Math.min(Math.round(this.box.clientWidth * devicePixelRatio), LARGEST_PICTURE);
    }).observe(this.box);
    const followScrolling = (entries) => {
      const { isIntersecting, intersectionRatio } = entries.at(-1);
      this.isOnScreen = isIntersecting;
      if (intersectionRatio < LEAST_IN_SIGHT) input.pause();
    };
    new IntersectionObserver(followScrolling, { threshold: [0, LEAST_IN_SIGHT] }).observe(this.box);
    const everyFrame = (milliseconds) => {
      if (this.isOnScreen && engine.exports) attempt(() => this.show(milliseconds));
      requestAnimationFrame(everyFrame);
    };
    requestAnimationFrame(everyFrame);
  },
};
