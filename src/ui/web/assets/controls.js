// The controls under the picture. The engine holds their state, since its keys change it too.

const TOGGLES = ["shows_circles", "shows_overlay", "shows_ghost"];
/** Marks that are nearer than this share of the timeline count as one. */
const MARK_ROOM = 1 / 400;

const controls = {
  /** The replay that is watched, as the engine describes it. */
  watched: null,
  /** The latest choices, which carry over to the next replay. */
  chosen: {},
  /** Playing pauses by itself on passing this tick. */
  lastTick: Infinity,
  isDragging: false,

  set(changes) {
    engine.ask("control", { controls: { ...stage.frame.watch.controls, ...changes } });
    stage.show();
  },

  seek(tick) {
    engine.ask("seek", { tick: Math.max(tick, 0) });
    stage.show();
  },

  /** `library.current` is the game that the engine has just opened, and described as `watched`. */
  describe(watched) {
    const { name } = library.current;
    if (!report.table) byId("title").textContent = library.isInFile(library.current) ? document.title : name;
    const { fault, hash, scores, rules, ticks, time, players, deaths, waves, last_good_tick } = (this.watched = watched);
    const verdict = byId("verdict");
    verdict.className = fault ? "warning" : "good";
    verdict.textContent = fault
      ? `${name} does not verify: ${fault}.`
      : `Verified in this browser: ${name} gives ${scores} points in ${time} under ${rules} rules, and the hash ${hash}.`;
    byId("timeline").max = ticks;
    byId("length").textContent = time;

    const marks = new Map();
    const mark = (className, tick, color = "") => {
      const place = `${className} ${color} ${Math.round(tick / ticks / MARK_ROOM)}`;
      if (!marks.has(place)) marks.set(place, element("i", { className, style: `left:${(100 * tick) / ticks}%;color:${color}` }));
    };
    for (const tick of waves) mark("wave", tick);
    for (const { tick, player } of deaths) mark("death", tick, players.length > 1 ? players[player].color : "");
    if (last_good_tick !== null) mark("doubtful", last_good_tick);
    byId("marks").replaceChildren(...marks.values());

    const seats = players.map((player, seat) => new Option(player.name ? `${seat}: ${player.name}` : seat, seat));
    byId("seat").replaceChildren(...seats);
    byId("seat").parentElement.hidden = players.length < 2;
  },

  showWatching({ tick, time, controls: chosen, buttons, is_at_end, has_ghost, can_take_over }) {
    this.chosen = chosen;
    if (!this.isDragging) byId("timeline").value = tick;
    byId("timeline").ariaValueText = time;
    byId("time").textContent = time;
    byId("tick").textContent = tick;
    const link = new URLSearchParams({ ...(data.games.length > 1 && { game: library.current.name }), tick });
    // A link can lead only to a game that is in the page's file.
    if (library.isInFile(library.current)) byId("link").href = `#${link}`;
    else byId("link").removeAttribute("href");
    byId("play").textContent = is_at_end ? "Again" : chosen.is_paused ? "Play" : "Pause";
    for (const id of ["speed", "seat"]) if (byId(id).value !== String(chosen[id])) byId(id).value = chosen[id];
    for (const id of TOGGLES) byId(id).checked = chosen[id];
    byId("shows_ghost").parentElement.hidden = !has_ghost;
    byId("take-over").disabled = !can_take_over;
    buttons.forEach((isDown, index) => byId("lamps").children[index].classList.toggle("down", isDown));
    if (tick >= this.lastTick) {
      this.lastTick = Infinity;
      this.set({ is_paused: true });
    }
  },

  showFlying({ tick, state: { phase } }) {
    byId("flying").dataset.tick = tick;
    byId("pause").textContent = { ready: "Start", flying: "Pause", paused: "Resume", over: "Game over" }[phase];
    byId("pause").disabled = phase === "over";
    byId("download-flight").disabled = tick === 0;
  },

  connect() {
    const on = (id, type, listener) => byId(id).addEventListener(type, (event) => attempt(() => listener(event)));
    for (const button of document.querySelectorAll("[data-taps]")) {
      const flies = button.matches("#take-over, #flying *");
      // A click would otherwise pause the game first, by taking the focus.
      if (flies) button.addEventListener("mousedown", (event) => event.preventDefault());
      button.addEventListener("click", () => {
        if (flies) stage.focus();
        attempt(() => (stage.tap(button.dataset.taps), stage.show()));
      });
    }
    on("timeline", "input", ({ target }) => this.seek(target.valueAsNumber));
    on("timeline", "pointerdown", () => (this.isDragging = true));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.isDragging = false));
    for (const id of ["speed", "seat"]) on(id, "change", ({ target }) => this.set({ [id]: Number(target.value) }));
    for (const id of TOGGLES) on(id, "change", ({ target }) => this.set({ [id]: target.checked }));
    // The first Esc only pauses a game in flight.
    on("leave", "click", () => (engine.ask("lose_focus"), stage.tap("Escape"), stage.show()));
    on("sound", "change", ({ target }) => engine.ask("mute", { is_muted: !target.checked }));
    on("full-screen", "click", () => stage.toggleFullScreen());
    byId("full-screen").hidden = !document.fullscreenEnabled;
  },
};
