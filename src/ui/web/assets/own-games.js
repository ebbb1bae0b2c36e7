// The games that were played in this page, which the browser keeps across a reload.

/** Pages that are opened as files may all share one storage. */
const STORAGE_PREFIX = `asteroids-rl ${location.pathname} `;

const ownGames = {
  /** By name, oldest first. */
  games: new Map(),

  unsent() {
    return [...this.games.values()].filter((game) => !game.isDownloaded);
  },

  /** Takes a game from the engine. One that has gone on since it was downloaded is unsent again. */
  take({ name, about, ticks, bytes }) {
    const game = this.games.get(name) ?? { name };
    if (game.ticks === ticks) return game;
    this.games.set(name, Object.assign(game, { about, ticks, bytes: engine.view(Uint8Array, bytes).slice(), isDownloaded: false }));
    this.store(game);
    this.show();
    return game;
  },

  collectEnded() {
    for (let game; (game = engine.ask("take_ended")); ) this.take(game);
  },

  /** The game in flight so far, if it has begun. */
  collectFlight() {
    const game = engine.ask("replay");
    return game && this.take(game);
  },

  /** An unsent game outlives the tab, and a downloaded one does not. */
  store(game) {
    const key = STORAGE_PREFIX + game.name;
    try {
      for (const storage of [localStorage, sessionStorage]) storage.removeItem(key);
      const text = JSON.stringify({ ...game, bytes: toBase64(game.bytes) });
      if (this.games.has(game.name)) (game.isDownloaded ? sessionStorage : localStorage).setItem(key, text);
      game.isAtRisk = false;
    } catch {
      // The storage is full or forbidden, as in a notebook.
      game.isAtRisk = true;
    }
  },

  restore() {
    try {
      const stored = Object.entries({ ...sessionStorage, ...localStorage }).filter(([key]) => key.startsWith(STORAGE_PREFIX));
      for (const game of stored.sort().map(([, text]) => JSON.parse(text))) {
        this.games.set(game.name, { ...game, bytes: fromBase64(game.bytes), isAtRisk: false });
      }
    } catch {
      // Without storage, nothing was kept.
    }
    this.show();
  },

  markDownloaded(games) {
    for (const game of games.filter((game) => this.games.get(game.name) === game)) {
      game.isDownloaded = true;
      this.store(game);
    }
    this.show();
  },

  downloadAll() {
    input.pause();
    const games = [...this.games.values()];
    const files = games.map(({ name, bytes }) => [name, bytes.length]);
    const zip = engine.ask("zip", { files }, ...games.map(({ bytes }) => bytes));
    download(games.at(-1).name.replace(/\.replay$/, ".zip"), engine.view(Uint8Array, zip));
    this.markDownloaded(games);
  },

  remove(game) {
    this.games.delete(game.name);
    this.store(game);
    this.show();
  },

  show() {
    const rows = [...this.games.values()].reverse().map((game) => {
      const state = game.isDownloaded ? "downloaded" : `not downloaded${game.isAtRisk ? ", and lost if this page is closed" : ""}`;
      const className = game.isDownloaded ? "good" : "warning";
      const row = library.rowOf(game, game.about, element("small", {}, game.name), element("small", { className }, state));
      row.append(button("Delete", ({ target }) => (game.isDownloaded || isConfirmed(target)) && this.remove(game)));
      return row;
    });
    byId("own-games").replaceChildren(...rows);
    byId("own-games").parentElement.hidden = !rows.length;
    // iOS shows no warning before closing, so this one is always in sight.
    const { length } = this.unsent();
    byId("unsent").textContent = `${length} not downloaded`;
    byId("unsent").hidden = !length;
  },

  connect() {
    this.restore();
    for (const id of ["download-all", "unsent"]) byId(id).addEventListener("click", () => attempt(() => this.downloadAll()));
    byId("download-flight").addEventListener("click", () => attempt(() => (input.pause(), library.download(this.collectFlight()))));
    addEventListener("beforeunload", (event) => {
      input.pause();
      if (this.unsent().length) event.preventDefault();
    });
  },
};
