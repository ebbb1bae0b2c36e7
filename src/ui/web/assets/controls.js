// The controls under the picture. The engine holds their state, since its keys change it too.

const TOGGLES = ["shows_circles", "shows_overlay", "shows_ghost"];
/** Marks that are nearer than this share of the timeline count as one. */
const MARK_ROOM = 1 / 400;

/** For what is set at every frame, and seldom changes. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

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
    const { fault, hash, scores, rules, ticks, time, players, deaths, waves, last_good_tick } = (this.watched = watched);
    const verdict = byId("verdict");
    verdict.className = fault ? "warning" : "good";
    verdict.textContent = fault
      ? `${name} does not verify: ${fault}.`
      : `Verified in this browser: ${name} gives ${scores} points in ${time} under ${rules} rules, and the hash ${hash}.`;
    byId("timeline").max = ticks;
    byId("length").textContent = time;

    const marks = new Map();
    const mark = (className, tick, color = "", properties = {}) => {
      const place = `${className} ${color} ${Math.round(tick / ticks / MARK_ROOM)}`;
      const style = `left:${(100 * tick) / ticks}%;color:${color}`;
      if (!marks.has(place)) marks.set(place, element("i", { className, style, ...properties }));
    };
    for (const tick of waves) mark("wave", tick);
    deaths.forEach((death, index) => {
      const color = players.length > 1 ? players[death.player].color : "";
      mark("death", death.tick, color, { title: tour.label(death), onclick: () => tour.ofGame(index) });
    });
    if (last_good_tick !== null) mark("doubtful", last_good_tick);
    byId("marks").replaceChildren(...marks.values());
    tour.listDeaths();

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
    if (library.isInFile(library.current)) byId("link").href = address.ofView(true);
    else byId("link").removeAttribute("href");
    setText(byId("play"), is_at_end ? "Again" : chosen.is_paused ? "Play" : "Pause");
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

  showFlying({ tick, state: { phase }, is_fresh, has_gun, has_hyperspace }) {
    Object.assign(byId("flying").dataset, { tick, phase });
    setText(byId("pause"), { ready: "Start", flying: "Pause", paused: "Resume", over: "Play again" }[phase]);
    byId("pause").dataset.taps = phase === "over" ? "KeyR" : "KeyP";
    byId("download-flight").disabled = byId("restart").disabled = phase === "ready";
    byId("fire").hidden = !has_gun;
    byId("jump").hidden = !has_hyperspace;
    setText(byId("playing"), is_fresh ? form.description : `Taken over: ${library.current.name}`);
  },

  restart(button) {
    input.pause();
    if (stage.frame.flight.state.phase === "over" || isConfirmed(button)) (stage.focus(), input.tap("KeyR"));
  },

  connect() {
    const on = (id, type, listener) => byId(id).addEventListener(type, (event) => attempt(() => listener(event)));
    for (const button of document.querySelectorAll("[data-taps]")) {
      button.addEventListener("click", () => {
        if (button.matches("#take-over, #pause")) stage.focus();
        attempt(() => input.tap(button.dataset.taps));
      });
    }
    on("timeline", "input", ({ target }) => this.seek(target.valueAsNumber));
    on("timeline", "pointerdown", () => (this.isDragging = true));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.isDragging = false));
    for (const id of ["speed", "seat"]) on(id, "change", ({ target }) => this.set({ [id]: Number(target.value) }));
    for (const id of TOGGLES) on(id, "change", ({ target }) => this.set({ [id]: target.checked }));
    // The first Esc only pauses a game in flight.
    on("leave", "click", () => (input.pause(), input.tap("Escape")));
    on("restart", "click", ({ target }) => this.restart(target));
    on("dismiss", "click", clearComplaints);
    on("sound", "change", ({ target }) => engine.ask("mute", { is_muted: !target.checked }));
    on("full-screen", "click", () => stage.toggleFullScreen());
    byId("full-screen").hidden = !document.fullscreenEnabled;
  },
};
