// Keeps the view in the address, such as `#game=episode-000003.replay&tick=1200&seat=1&overlay=1`.

/** The controls that an address holds: its word for each, the engine's, and the usual value. */
const LINKED = [["seat", "seat", 0], ["overlay", "shows_overlay", false], ["circles", "shows_circles", false], ["speed", "speed", 8]];
/** Browsers refuse more frequent changes to an address. */
const ADDRESS_MILLISECONDS = 400;

const address = {
  isHeldBack: true,
  /** The one that was last opened or written. Any other is the user's, and is about to be opened. */
  hash: null,

  /** The view as a link. It can lead only to a game that is in the page's file. */
  ofView(hasTick) {
    const { watch } = stage.frame;
    const link = new URLSearchParams(report.view());
    const isInFile = library.current && library.isInFile(library.current);
    if (isInFile && data.games.length > 1) link.set("game", library.current.name);
    if (isInFile && watch) {
      if (hasTick) link.set("tick", watch.tick);
      for (const [word, key, usual] of LINKED) if (watch.controls[key] !== usual) link.set(word, Number(watch.controls[key]));
    }
    return link.size ? `#${link}` : "";
  },

  update() {
    if (this.isHeldBack || isInNotebook || location.hash !== this.hash) return;
    const { watch } = stage.frame;
    const hash = this.ofView(watch?.controls.is_paused || watch?.is_at_end);
    if (hash === location.hash) return;
    history.replaceState(null, "", location.href.split("#")[0] + hash);
    [this.hash, this.isHeldBack] = [location.hash, true];
    this.timer = setTimeout(() => this.resume(), ADDRESS_MILLISECONDS);
  },

  resume() {
    this.isHeldBack = false;
    this.update();
  },

  open() {
    clearTimeout(this.timer);
    [this.hash, this.isHeldBack] = [location.hash, true];
    const link = new URLSearchParams(isInNotebook ? "" : location.hash.slice(1));
    const number = (word) => {
      if (/^\d+$/.test(link.get(word))) return Math.min(Number(link.get(word)), 2 ** 31);
      if (link.has(word)) complain(`The link's ${word}, "${link.get(word)}", is no whole number.`);
    };
    const named = data.games.find(({ name }) => name === link.get("game"));
    if (link.has("game") && !named) complain(`This page has no game ${link.get("game")}.`);
    report.restore(link, named);
    const [game, tick] = [named ?? report.games[0] ?? data.games[0], number("tick") ?? data.tick];
    const chosen = { is_paused: tick !== null || matchMedia("(prefers-reduced-motion: reduce)").matches };
    for (const [word, key, usual] of LINKED) chosen[key] = usual.constructor(number(word) ?? usual);
    if (game && library.open(game, chosen)) controls.seek(tick ?? 0);
    this.resume();
  },

  connect() {
    addEventListener("hashchange", () => (clearComplaints(), this.open()));
  },
};
