// A report's table of games, which always goes with the summary above it.

const ROWS_AT_ONCE = 20;

const report = {
  table: byId("games"),
  /** The chosen experiment's games, or those of the chosen list, in the chosen order. */
  games: [],
  /** One of those that other tables' cells stand for, as `markup.rs` describes them. */
  list: null,
  firstRow: 0,
  order: { column: 0, sign: 1 },

  /** A cell is its text, with the number to sort by if it has one. */
  cellsOf: (game) => [[game.name.replace(/\.replay$/i, "")], ...game.cells],

  headers() {
    return [...this.table.tHead.rows[0].cells];
  },

  isIn({ folder, agent, among }, { name, agents }) {
    const folders = name.split("/").slice(0, -1);
    if (folder !== undefined) return folders.includes(folder);
    return !folders.length && (among ? agents.every((it) => among.includes(it)) : agents.includes(agent));
  },

  /** Shows the summary of the experiment that these games share, or else that of all. */
  chooseExperimentOf(games) {
    const isShared = ({ dataset }) => games.length && games.every((game) => `${game.experiment}` === dataset.experiment);
    byId("group").selectedIndex = Math.max([...byId("group").options].findIndex(isShared), 0);
  },

  show() {
    const { selectedIndex, selectedOptions } = byId("group");
    const experiment = selectedOptions[0]?.dataset.experiment;
    document.querySelectorAll(".group").forEach((group, index) => (group.hidden = index !== selectedIndex));
    byId("list-name").textContent = this.list ? `: ${this.list.name}` : "";
    byId("list-all").hidden = !this.list;
    const { column, sign } = this.order;
    const compare = new Intl.Collator("en", { numeric: true }).compare;
    const keyed = data.games
      .filter((game) => experiment === undefined || game.experiment === Number(experiment))
      .filter((game) => !this.list || this.isIn(this.list, game))
      .map((game) => ({ game, key: this.cellsOf(game)[column]?.at(-1) ?? null }));
    // Empty cells come last, in either direction.
    keyed.sort(({ key: a }, { key: b }) =>
      a === null || b === null ? (a === null) - (b === null) : sign * (typeof a === "number" ? a - b : compare(a, b)),
    );
    this.games = keyed.map(({ game }) => game);
    this.headers().forEach((header, index) => {
      const texts = new Set(this.games.map((game) => this.cellsOf(game)[index]?.[0]));
      // If one agent played them all, the summary names it.
      header.hidden = texts.size === 1 && (texts.has(undefined) || (header.textContent === "Played by" && !this.list));
      header.ariaSort = index !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    this.showRows(0);
    address.update();
  },

  showRows(first) {
    this.firstRow = first;
    const headers = this.headers();
    const rows = this.games.slice(first, first + ROWS_AT_ONCE).map((game) => {
      const cells = this.cellsOf(game).map((cell, column) => element("td", { hidden: headers[column].hidden }, cell?.[0] ?? ""));
      cells[0].replaceChildren(button(cells[0].textContent));
      const onclick = () => (tour.end(), library.open(game) && stage.bringIntoView());
      return element("tr", { onclick, game, ariaCurrent: game === library.current }, ...cells);
    });
    this.table.tBodies[0].replaceChildren(...rows);
    byId("rows-shown").textContent = `${first + Math.min(rows.length, 1)} to ${first + rows.length} of ${this.games.length}`;
    byId("earlier-rows").disabled = first === 0;
    byId("later-rows").disabled = first + ROWS_AT_ONCE >= this.games.length;
  },

  /** Turns to the row of the watched game. */
  markCurrent() {
    const index = this.games.indexOf(library.current);
    const first = index - (index % ROWS_AT_ONCE);
    if (index >= 0 && first !== this.firstRow) this.showRows(first);
    for (const row of this.table?.tBodies[0].rows ?? []) row.ariaCurrent = row.game === library.current;
  },

  /** Lists the games of the chosen experiment that are in `list`, and watches one of them. */
  choose(list) {
    this.list = list;
    tour.end();
    this.show();
    if (this.games.includes(library.current)) this.markCurrent();
    else if (this.games.length && stage.frame.watch) library.open(this.games[0]);
  },

  /** What an address holds of the report. */
  view() {
    const { column, sign } = this.order;
    return {
      ...(byId("group")?.length > 1 && { experiment: byId("group").value }),
      ...(this.list && { list: this.list.name }),
      ...((column > 0 || sign < 0) && { [sign > 0 ? "up" : "down"]: this.headers()[column].textContent }),
    };
  },

  /** Goes back to a `view`, but for any part of it that would hide `game`. */
  restore(link, game) {
    if (!this.table) return;
    const lists = [...document.querySelectorAll("[data-list]")].map(({ dataset }) => JSON.parse(dataset.list));
    this.list = lists.find((list) => list.name === link.get("list") && (!game || this.isIn(list, game))) ?? null;
    const column = this.headers().findIndex((header) => header.textContent === (link.get("up") ?? link.get("down")));
    this.order = { column: Math.max(column, 0), sign: link.has("down") ? -1 : 1 };
    const chosen = [...byId("group").options].findIndex(({ value }) => value === link.get("experiment"));
    byId("group").selectedIndex = Math.max(chosen, 0);
    if (game && chosen !== 0) this.chooseExperimentOf([game]);
    this.show();
  },

  connect() {
    if (!this.table) return;
    this.headers().forEach((header, column) => {
      header.addEventListener("click", () => {
        const isNumeric = data.games.some((game) => this.cellsOf(game)[column]?.length > 1);
        this.order = { column, sign: column === this.order.column ? -this.order.sign : isNumeric ? -1 : 1 };
        this.show();
      });
    });
    byId("group").addEventListener("change", () => this.choose(null));
    byId("list-all").addEventListener("click", () => (this.chooseExperimentOf([]), this.choose(null)));
    byId("side").addEventListener("click", ({ target }) => {
      const pressed = target.closest("[data-list], [data-cause]");
      if (pressed?.dataset.list) {
        const list = JSON.parse(pressed.dataset.list);
        this.chooseExperimentOf(data.games.filter((game) => this.isIn(list, game)));
        this.choose(list);
        byId("listing").scrollIntoView({ block: "nearest" });
      } else if (pressed) {
        // A cause counts the deaths of its whole experiment.
        this.choose(null);
        tour.ofCause(pressed);
      }
    });
    byId("earlier-rows").addEventListener("click", () => this.showRows(this.firstRow - ROWS_AT_ONCE));
    byId("later-rows").addEventListener("click", () => this.showRows(this.firstRow + ROWS_AT_ONCE));
  },
};
