// Steps through deaths: those of one cause in a report, or all those of the watched game.

/** A death is shown until this many ticks after it. */
const TICKS_AFTER_DEATH = 45;
/** Later deaths have only their marks on the timeline. */
const MOST_LISTED_DEATHS = 200;

const tour = {
  /** Each is a game, and a function that finds the death once that game is open. */
  stops: [],
  index: 0,
  /** The button of the cause, if they are of one. */
  button: null,

  /** `death` is one of the watched game's. */
  label({ time, cause, player }) {
    const { players } = controls.watched;
    return `${time} ${players.length > 1 ? `${players[player].name ?? "player"} (${player}): ` : ""}${cause}`;
  },

  listDeaths() {
    const { deaths } = controls.watched;
    const buttons = deaths.slice(0, MOST_LISTED_DEATHS).map((death, index) => button(this.label(death), () => this.ofGame(index)));
    const rest = deaths.length - buttons.length;
    byId("deaths").replaceChildren(...buttons, !deaths.length ? "No ship was lost." : rest ? `and ${rest} more` : "");
  },

  ofGame(index) {
    this.end();
    this.stops = controls.watched.deaths.map((death) => ({ game: library.current, find: () => death }));
    this.show(index);
  },

  ofCause(button) {
    this.end();
    clearComplaints();
    const { cause } = button.dataset;
    this.stops = report.games.flatMap((game) => {
      const counts = (death) => death.cause === cause && (game.counts_every_seat || death.player === 0);
      const stop = (_, number) => ({ game, find: () => controls.watched.deaths.filter(counts)[number] });
      return Array.from({ length: game.deaths[cause] ?? 0 }, stop);
    });
    if (!this.stops.length) return complain(`The deaths by ${cause} are all in games that were left out of this page.`);
    (this.button = button).ariaPressed = true;
    this.show(0);
    if (!input.isPointing) byId("later-death").focus({ preventScroll: true });
  },

  show(index) {
    const { length } = this.stops;
    this.index = (index + length) % length;
    const { game, find } = this.stops[this.index];
    const isOpen = library.current === game && stage.frame.watch;
    if (!isOpen && !library.open(game)) return;
    const death = find();
    controls.lastTick = Infinity;
    controls.seek(death.tick - controls.watched.lead_ticks);
    controls.set({ is_paused: false, seat: death.player });
    controls.lastTick = death.tick + TICKS_AFTER_DEATH;
    byId("death").textContent = `${death.cause}: death ${this.index + 1} of ${length}, at tick ${death.tick}`;
    byId("tour").hidden = false;
    stage.bringIntoView();
  },

  /** Ends it unless the scene is of its game. */
  follow() {
    if (!stage.frame.watch || library.current !== this.stops[this.index]?.game) this.end();
  },

  end() {
    if (this.button) this.button.ariaPressed = false;
    [this.stops, this.button, controls.lastTick] = [[], null, Infinity];
    byId("tour").hidden = true;
  },

  connect() {
    for (const [id, step] of [["earlier-death", -1], ["same-death", 0], ["later-death", 1]]) {
      byId(id).addEventListener("click", () => this.show(this.index + step));
    }
    byId("end-tour").addEventListener("click", () => this.end());
  },
};
