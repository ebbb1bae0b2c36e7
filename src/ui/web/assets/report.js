// A report's table of games, and the tour of its deaths.

const ROWS_AT_ONCE = 20;
/** A death is shown until this many ticks after it. */
const TICKS_AFTER_DEATH = 45;

const report = {
  table: byId("games"),
  /** The chosen experiment's games, in the chosen order. */
  games: [],
  firstRow: 0,
  order: { column: 0, sign: 1 },
  /** The chosen cause, each such death as a game and its number there, and the one that is shown. */
  tour: null,

  /** A cell is its text, with the number to sort by if it has one. */
  cellsOf: (game) => [[game.name.replace(/\.replay$/i, "")], ...game.cells],

  list() {
    const { experiment } = byId("group").selectedOptions[0].dataset;
    const { column, sign } = this.order;
    const compare = new Intl.Collator("en", { numeric: true }).compare;
    const keyed = data.games
      .filter((game) => experiment === undefined || game.experiment === Number(experiment))
      .map((game) => ({ game, key: this.cellsOf(game)[column]?.at(-1) ?? null }));
    // Empty cells come last, in either direction.
    keyed.sort(({ key: a }, { key: b }) =>
      a === null || b === null ? (a === null) - (b === null) : sign * (typeof a === "number" ? a - b : compare(a, b)),
    );
    this.games = keyed.map(({ game }) => game);
    this.showRows(0);
  },

  showRows(first) {
    this.firstRow = first;
    const headers = [...this.table.tHead.rows[0].cells];
    const rows = this.games.slice(first, first + ROWS_AT_ONCE).map((game) => {
      const cells = this.cellsOf(game).map((cell, column) => element("td", { hidden: headers[column].hidden }, cell?.[0] ?? ""));
      cells[0].replaceChildren(element("button", { type: "button" }, cells[0].textContent));
      const onclick = () => (this.endTour(), library.open(game) && stage.bringIntoView());
      return element("tr", { onclick, game }, ...cells);
    });
    this.table.tBodies[0].replaceChildren(...rows);
    this.markCurrent();
    byId("rows-shown").textContent = `${first + Math.min(rows.length, 1)} to ${first + rows.length} of ${this.games.length}`;
    byId("earlier-rows").disabled = first === 0;
    byId("later-rows").disabled = first + ROWS_AT_ONCE >= this.games.length;
  },

  markCurrent() {
    for (const row of this.table?.tBodies[0].rows ?? []) row.ariaCurrent = row.game === library.current;
  },

  startTour(button) {
    this.endTour();
    clearComplaints();
    const { cause } = button.dataset;
    const deaths = this.games.flatMap((game) => Array.from({ length: game.deaths[cause] ?? 0 }, (_, number) => ({ game, number })));
    if (!deaths.length) return complain(`The deaths by ${cause} are all in games that were left out of this page.`);
    this.tour = { button, cause, deaths };
    button.ariaPressed = true;
    byId("tour").hidden = false;
    this.showDeath(0);
    byId("later-death").focus({ preventScroll: true });
  },

  showDeath(index) {
    const { cause, deaths } = this.tour;
    this.tour.index = index = (index + deaths.length) % deaths.length;
    const { game, number } = deaths[index];
    this.tour.game = game;
    const isOpen = library.current === game && stage.frame.watch;
    if (!isOpen && !library.open(game)) return;
    const counts = (death) => death.cause === cause && (game.counts_every_seat || death.player === 0);
    const { tick, player } = controls.watched.deaths.filter(counts)[number];
    controls.lastTick = Infinity;
    controls.seek(tick - controls.watched.lead_ticks);
    controls.set({ is_paused: false, seat: player });
    controls.lastTick = tick + TICKS_AFTER_DEATH;
    byId("death").textContent = `${cause}: death ${index + 1} of ${deaths.length}, at tick ${tick}`;
    stage.bringIntoView();
  },

  endTour() {
    if (this.tour) this.tour.button.ariaPressed = false;
    this.tour = null;
    controls.lastTick = Infinity;
    byId("tour").hidden = true;
  },

  connect() {
    if (!this.table) return;
    const headers = [...this.table.tHead.rows[0].cells];
    headers.forEach((header, column) => {
      const texts = new Set(data.games.map((game) => this.cellsOf(game)[column]?.[0]));
      // If one agent played them all, the summary names it.
      header.hidden = texts.size === 1 && (texts.has(undefined) || header.textContent === "Played by");
      header.addEventListener("click", () => {
        const isNumeric = data.games.some((game) => this.cellsOf(game)[column]?.length > 1);
        const sign = column === this.order.column ? -this.order.sign : isNumeric ? -1 : 1;
        this.order = { column, sign };
        for (const other of headers) other.ariaSort = null;
        header.ariaSort = sign > 0 ? "ascending" : "descending";
        this.list();
      });
    });
    byId("group").addEventListener("change", ({ target }) => {
      document.querySelectorAll(".group").forEach((group, index) => (group.hidden = index !== target.selectedIndex));
      this.endTour();
      this.list();
      if (this.games.length && stage.frame.watch) library.open(this.games[0]);
    });
    for (const button of document.querySelectorAll("[data-cause]")) button.addEventListener("click", () => this.startTour(button));
    byId("earlier-rows").addEventListener("click", () => this.showRows(this.firstRow - ROWS_AT_ONCE));
    byId("later-rows").addEventListener("click", () => this.showRows(this.firstRow + ROWS_AT_ONCE));
    byId("earlier-death").addEventListener("click", () => this.showDeath(this.tour.index - 1));
    byId("same-death").addEventListener("click", () => this.showDeath(this.tour.index));
    byId("later-death").addEventListener("click", () => this.showDeath(this.tour.index + 1));
    byId("end-tour").addEventListener("click", () => this.endTour());
    this.list();
  },
};
