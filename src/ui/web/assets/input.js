// Gives the engine the keys and the thumbs, and pauses a game whenever they could be lost.

/** A thumb this many pixels from a button holds it, so that it can hold two neighbours. */
const THUMB_REACH = 8;

const input = {
  /** Whether the user's latest act was with a mouse or a finger. */
  isPointing: false,
  /** By pointer, the buttons that it holds. */
  thumbs: new Map(),

  key(code, isDown, { key: label = null, repeat = false } = {}) {
    return engine.ask("key", { code, label, is_down: isDown, is_repeat: repeat });
  },

  tap(code) {
    this.key(code, true);
    this.key(code, false);
    stage.show();
  },

  /** Pauses any game in flight, and lets go of every key and button. */
  pause() {
    if (!engine.exports || !stage.frame.flight) return;
    this.thumbs.clear();
    this.holdButtons();
    engine.ask("lose_focus");
    stage.show();
  },

  holdButtons() {
    const held = [...this.thumbs.values()].flat();
    for (const button of document.querySelectorAll("[data-key]")) {
      const isDown = held.includes(button);
      if (isDown !== button.classList.contains("down")) this.key(button.dataset.key, button.classList.toggle("down"));
    }
  },

  moveThumb({ type, pointerId, clientX: x, clientY: y }) {
    const isUnder = (button) => {
      const { left, right, top, bottom } = button.getBoundingClientRect();
      // A jump can cost the ship, so a thumb that slides over it does not make one.
      const isMeant = button.id !== "jump" || type === "pointerdown";
      return isMeant && !button.hidden && Math.max(left - x, x - right, top - y, y - bottom) <= THUMB_REACH;
    };
    if (type === "lostpointercapture") this.thumbs.delete(pointerId);
    else this.thumbs.set(pointerId, [...document.querySelectorAll("[data-key]")].filter(isUnder));
    this.holdButtons();
  },

  connectKeys() {
    stage.box.addEventListener("keydown", (event) => {
      // A Mac reports no release of other keys while Cmd is down.
      if (event.metaKey) this.pause();
      if (event.ctrlKey || event.metaKey || event.altKey || event.key === "F11") return;
      if (!event.repeat && event.key.toLowerCase() === "f") stage.toggleFullScreen();
      attempt(() => this.key(event.code, true, event) && event.preventDefault());
    });
    addEventListener("keyup", (event) => engine.exports && attempt(() => this.key(event.code, false, event)));
    // A long press on a pad is a held button, and no request for a menu.
    addEventListener("contextmenu", (event) => (event.target.closest(".pad") ? event.preventDefault() : this.pause()));
    document.addEventListener("visibilitychange", () => this.pause());
    addEventListener("pagehide", () => this.pause());
  },

  /** A control that is clicked gives the focus back to the picture. One that is tabbed to keeps it. */
  connectFocus() {
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (this.isPointing = type !== "keydown"), true);
    const giveBack = () => this.isPointing && stage.box.focus({ preventScroll: true });
    const needsFocus = (target) => (target.closest("label")?.control ?? target).closest("select, #seed");
    addEventListener("click", ({ target }) => {
      if (target.closest("#player, button, label, summary, tr") && !needsFocus(target)) giveBack();
    }, true);
    addEventListener("change", ({ target }) => target.id !== "seed" && giveBack());
    // A click on the player's own buttons would otherwise pause the game first.
    byId("player").addEventListener("mousedown", (event) => event.target.closest("button, #common") && event.preventDefault());
    stage.box.addEventListener("blur", ({ relatedTarget }) => (this.isPointing && relatedTarget?.id === "sound") || this.pause());
  },

  connectPads() {
    for (const pad of document.querySelectorAll(".pad")) {
      const move = (event) => this.thumbs.has(event.pointerId) && attempt(() => this.moveThumb(event));
      pad.addEventListener("pointerdown", (event) => {
        event.preventDefault();
        stage.box.focus({ preventScroll: true });
        pad.setPointerCapture(event.pointerId);
        attempt(() => this.moveThumb(event));
      });
      pad.addEventListener("pointermove", move);
      pad.addEventListener("lostpointercapture", (event) => event.target === pad && move(event));
    }
  },

  connect() {
    this.connectKeys();
    this.connectFocus();
    this.connectPads();
  },
};
