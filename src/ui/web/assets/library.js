// Opens games: those that the page came with, and files that it is given.

/** Nothing is read from a larger file. The longest replays and largest policies are smaller. */
const MOST_FILE_BYTES = 256 << 20;

const library = {
  /** Those of the replays that were opened. */
  names: new Set(data.games.map((game) => game.name)),
  policies: [],
  /** The one that is watched, or was before the game in flight. */
  current: null,
  /** The latest of the page's own that was watched. */
  home: null,

  /** Such a game's `bytes` stay in base 64 until they are needed. */
  isInFile: (game) => typeof game.bytes === "string",

  bytesOf: ({ bytes }) => (typeof bytes === "string" ? fromBase64(bytes) : bytes),

  open(game, changes = {}) {
    return attempt(() => {
      const { speed, shows_circles, shows_overlay } = controls.chosen;
      engine.ask("watch", { name: game.name, policy: game.policy }, this.bytesOf(game));
      this.current = game;
      if (this.isInFile(game)) this.home = game;
      controls.lastTick = Infinity;
      stage.show();
      controls.set({ ...(speed && { speed, shows_circles, shows_overlay }), ...changes });
      report.markCurrent();
    }, game.name);
  },

  download(game) {
    download(game.name.split("/").at(-1), this.bytesOf(game));
    ownGames.markDownloaded([game]);
  },

  rowOf(game, ...details) {
    const watch = button("Watch", () => this.open(game) && stage.bringIntoView());
    return element("li", {}, element("span", {}, ...details), watch, button("Download", () => this.download(game)));
  },

  async openFiles(files, take = (name, bytes) => this.takeFile(name, bytes)) {
    clearComplaints();
    for (const file of files) {
      const bytes = file.size > MOST_FILE_BYTES ? null : await file.arrayBuffer().catch(() => null);
      await starting;
      if (bytes) attempt(() => take(file.name, new Uint8Array(bytes)), file.name);
      else complain(`${file.name}: it is no file that can be read, or is over ${MOST_FILE_BYTES >> 20} MiB`);
    }
    stage.bringIntoView();
  },

  takeFile(name, bytes) {
    if (/\.npz$/i.test(name)) {
      const { watch } = stage.frame;
      const policy = engine.ask("add_policy", {}, bytes);
      form.addAgent(name, policy);
      this.policies.push(bytes);
      if (watch) this.current.policy = policy;
      if (watch && this.open(this.current, { ...watch.controls, shows_overlay: true })) controls.seek(watch.tick);
      if (watch && !controls.watched.players.some((player) => player.policy === policy)) {
        complain(`${name} did not play this game. You can play against it under "New game".`);
      }
      return;
    }
    const game = { name, bytes };
    for (let copy = 2; this.names.has(game.name); copy++) game.name = name.replace(/(\.replay)?$/i, `-${copy}$1`);
    if (!this.open(game)) return;
    this.names.add(game.name);
    byId("opened").prepend(this.rowOf(game, game.name));
  },

  takeGhost(name, bytes) {
    const { fault } = engine.ask("ghost", {}, bytes);
    if (fault) complain(`The ghost, ${name}, does not verify: ${fault}.`);
  },

  async unpackPolicies() {
    this.policies = await Promise.all(data.policies.map(unpacked));
  },

  /** Gives a new engine what the page holds, and fills in the form for a new game. */
  stock() {
    const [first] = this.policies.map((bytes) => engine.ask("add_policy", {}, bytes));
    if (data.has_chosen_policy) for (const game of data.games) game.policy ??= first;
    form.fill();
    if (data.ghost) this.takeGhost(data.ghost.name, this.bytesOf(data.ghost));
  },

  connect() {
    byId("home").addEventListener("click", () => this.open(report.games.length && !report.games.includes(this.home) ? report.games[0] : this.home));
    byId("download").addEventListener("click", () => this.download(this.current));
    byId("keep-ghost").addEventListener("click", () => attempt(() => this.takeGhost(this.current.name, this.bytesOf(this.current))));
    for (const [id, take] of [["files"], ["ghost-file", this.takeGhost]]) {
      byId(id).addEventListener("change", ({ target }) => this.openFiles([...target.files], take).then(() => (target.value = "")));
    }
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => (event.preventDefault(), this.openFiles([...event.dataTransfer.files])));
  },
};
