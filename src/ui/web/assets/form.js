// The form for a new game. Every game from its start is of what the form says.

const SIDES = ["opponents", "teammates"];

const form = {
  tasks: [],
  /** What the form said when the latest game was made from it, as JSON. */
  played: null,

  read() {
    const [task, seed, opponents, teammates] = ["task", "seed", ...SIDES].map((id) => byId(id).value);
    return { task: Number(task), seed, opponents, teammates };
  },

  fill() {
    const has_keys = !matchMedia("(pointer: coarse)").matches;
    const { tasks, agents, seed } = engine.ask("offer", { setup: data.setup, has_keys, random: randomWords() });
    // An engine that has been started again offers what the form has already.
    if (this.tasks.length) return;
    this.tasks = tasks;
    byId("task").replaceChildren(...tasks.map(({ name }, index) => new Option(name, index)));
    for (const side of SIDES) byId(side).replaceChildren(new Option("", ""), ...agents.map((name) => new Option(name)));
    byId("seed").value = seed ?? "";
    this.showTask();
  },

  addAgent(label, name) {
    for (const side of SIDES) byId(side).append(new Option(label, name));
  },

  showTask() {
    const task = this.tasks[byId("task").value];
    byId("task-summary").textContent = task.summary;
    for (const side of SIDES) {
      const [usual, ...others] = byId(side).options;
      byId(side).parentElement.hidden = !task[side];
      usual.text = task[side] ?? "";
      for (const other of others) other.hidden = other.text === usual.text && !other.selected;
    }
  },

  play() {
    const chosen = this.read();
    engine.ask("play", { form: chosen, random: randomWords() });
    this.played = JSON.stringify(chosen);
    const agents = SIDES.map(byId).filter((menu) => !menu.parentElement.hidden);
    const words = agents.map((menu) => `, ${menu.id === "opponents" ? "against" : "with"} ${menu.selectedOptions[0].text}`);
    this.description = this.tasks[chosen.task].name + words.join("");
    stage.show();
  },

  /** Replaces a game that has not begun, if the form has changed since it was made. */
  catchUp() {
    const { flight } = stage.frame;
    if (!flight?.is_fresh || flight.state.phase !== "ready" || this.played === JSON.stringify(this.read())) return;
    clearComplaints();
    attempt(() => this.play());
  },

  connect() {
    const start = () => (clearComplaints(), attempt(() => this.play()) && stage.focus());
    byId("start").addEventListener("click", start);
    byId("seed").addEventListener("keydown", ({ key }) => key === "Enter" && start());
    byId("new-game").addEventListener("change", () => (this.showTask(), this.catchUp()));
  },
};
