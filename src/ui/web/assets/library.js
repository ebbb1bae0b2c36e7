// The games that the page has: those that it came with, and those opened or played in it.

/** Nothing is read from a larger file. The longest replays and largest policies are smaller. */
const MOST_FILE_BYTES = 256 << 20;

const library = {
  /** By name. A game's `bytes` stay in base 64 until they are needed. */
  games: new Map(data.games.map((game) => [game.name, game])),
  policies: [],
  /** The one that is watched, or was before the game in flight. */
  current: null,
  /** Games played here that have not been downloaded. */
  unsaved: new Set(),
  tasks: [],

  isInFile: (game) => typeof game.bytes === "string",

  bytesOf: ({ bytes }) => (typeof bytes === "string" ? fromBase64(bytes) : bytes),

  open(game, changes = {}) {
    return attempt(() => {
      const { speed, shows_circles, shows_overlay } = controls.chosen;
      engine.ask("watch", { name: game.name }, this.bytesOf(game));
      this.current = game;
      controls.lastTick = Infinity;
      stage.show();
      controls.set({ ...(speed && { speed, shows_circles, shows_overlay }), ...changes });
      report.markCurrent();
    }, game.name);
  },

  /** Follows an address such as `#game=episode-000003.replay&tick=1200`. */
  openLink(address) {
    const link = new URLSearchParams(address.slice(1));
    const game = link.has("game") ? this.games.get(link.get("game")) : data.games[0];
    const tick = link.get("tick") ?? data.tick;
    if (!game) return link.has("game") && complain(`This page has no game ${link.get("game")}.`);
    const isStill = tick !== null || matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (!this.open(game, { is_paused: isStill }) || tick === null) return;
    if (/^\d+$/.test(tick)) controls.seek(Math.min(Number(tick), controls.watched.ticks));
    else complain(`The link's tick, "${tick}", is no whole number.`);
  },

  download(game) {
    const href = URL.createObjectURL(new Blob([this.bytesOf(game)], { type: "application/octet-stream" }));
    element("a", { href, download: game.name.split("/").at(-1) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    this.unsaved.delete(game.name);
  },

  add(game) {
    this.games.set(game.name, game);
    const button = (textContent, onclick) => element("button", { type: "button", textContent, onclick });
    const watch = button("Watch", () => this.open(game) && stage.bringIntoView());
    const label = element("span", {}, game.name, element("small", { textContent: game.about ?? "" }));
    byId("own-games").prepend(element("li", {}, label, watch, button("Download", () => this.download(game))));
    byId("own-games").parentElement.hidden = false;
  },

  copied: (game) => game && { ...game, bytes: engine.view(Uint8Array, game.bytes).slice() },

  collectEnded() {
    for (let game; (game = this.copied(engine.ask("take_ended"))); ) {
      if (this.downloaded !== `${game.name} ${game.ticks}`) this.unsaved.add(game.name);
      this.add(game);
    }
  },

  downloadFlight() {
    engine.ask("lose_focus");
    const game = this.copied(engine.ask("replay"));
    this.downloaded = `${game.name} ${game.ticks}`;
    this.download(game);
  },

  hasUnsaved() {
    const { flight } = stage.frame;
    const isBegun = ["flying", "paused"].includes(flight?.state.phase);
    return this.unsaved.size > 0 || (isBegun && !this.downloaded?.endsWith(` ${flight.tick}`));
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
      const policy = engine.ask("add_policy", { is_chosen: true }, bytes);
      byId("opponent").append(new Option(name, policy));
      this.policies.push({ bytes, is_chosen: true });
      const { watch } = stage.frame;
      if (watch && this.open(this.current, { ...watch.controls, shows_overlay: true })) controls.seek(watch.tick);
      if (watch && !controls.watched.players.some((player) => player.policy === policy)) {
        complain(`${name} did not play this game. You can play against it under "New game".`);
      }
      return;
    }
    const game = { name, bytes };
    for (let copy = 2; this.games.has(game.name); copy++) game.name = name.replace(/(\.replay)?$/i, `-${copy}$1`);
    if (this.open(game)) this.add(game);
  },

  takeGhost(name, bytes) {
    const { fault } = engine.ask("ghost", {}, bytes);
    if (fault) complain(`The ghost, ${name}, does not verify: ${fault}.`);
  },

  async unpackPolicies() {
    const files = await Promise.all(data.policies.map(unpacked));
    this.policies = files.map((bytes, index) => ({ bytes, is_chosen: index === 0 && data.has_chosen_policy }));
  },

  /** Gives a new engine what the page holds, and fills in the form for a new game. */
  stock() {
    for (const { bytes, is_chosen } of this.policies) engine.ask("add_policy", { is_chosen }, bytes);
    const { tasks, agents, opponents, seed } = engine.ask("offer", { setup: data.setup });
    this.tasks = tasks;
    byId("task").replaceChildren(...tasks.map(({ name }, index) => new Option(name, index)));
    const usual = opponents || "autopilot";
    const others = agents.filter((name) => name !== usual).map((name) => new Option(name));
    byId("opponent").replaceChildren(new Option(usual, ""), ...others);
    byId("seed").value = seed ?? "";
    this.showTask();
    if (data.ghost) this.takeGhost(data.ghost.name, this.bytesOf(data.ghost));
  },

  showTask() {
    const { summary, has_agents } = this.tasks[byId("task").value];
    byId("task-summary").textContent = summary;
    byId("opponent").parentElement.hidden = !has_agents;
  },

  play() {
    const task = Number(byId("task").value);
    const opponent = this.tasks[task].has_agents ? byId("opponent").value : "";
    const random = [...crypto.getRandomValues(new Uint32Array(2))];
    engine.ask("play", { task, opponent, seed: byId("seed").value, random });
    report.endTour();
    if (!report.table) byId("title").textContent = "Play Asteroids";
    stage.show();
    stage.focus();
  },

  connect() {
    const start = () => (clearComplaints(), attempt(() => this.play()));
    byId("start").addEventListener("click", start);
    byId("seed").addEventListener("keydown", ({ key }) => key === "Enter" && start());
    byId("task").addEventListener("change", () => this.showTask());
    byId("download").addEventListener("click", () => this.download(this.current));
    byId("download-flight").addEventListener("click", () => attempt(() => this.downloadFlight()));
    byId("keep-ghost").addEventListener("click", () => attempt(() => this.takeGhost(this.current.name, this.bytesOf(this.current))));
    for (const [id, take] of [["files"], ["ghost-file", this.takeGhost]]) {
      byId(id).addEventListener("change", ({ target }) => this.openFiles([...target.files], take).then(() => (target.value = "")));
    }
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => (event.preventDefault(), this.openFiles([...event.dataTransfer.files])));
    addEventListener("hashchange", () => (clearComplaints(), this.openLink(location.hash)));
    addEventListener("beforeunload", (event) => this.hasUnsaved() && event.preventDefault());
  },
};
