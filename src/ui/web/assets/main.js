// Starts the engine, and keeps the page in step with its scene.

/** Called with each new picture, and what the engine said with the one before. */
function follow(frame, before) {
  const { watch, flight } = frame;
  const isNewScene = frame.changes !== before.changes;
  if (isNewScene || flight?.state.phase !== before.flight?.state.phase) {
    ownGames.collectEnded();
    if (flight?.state.phase === "paused") ownGames.collectFlight();
  }
  if (isNewScene) showScene(frame, before);
  byId("sound").checked = !frame.is_muted;
  if (watch) controls.showWatching(watch);
  else if (flight) controls.showFlying(flight);
  else if (before.flight) showFirstScene();
  if (isNewScene) form.catchUp();
  address.update();
}

function showScene({ watch, flight }, before) {
  byId("watching").hidden = byId("verdict").hidden = byId("deaths").parentElement.hidden = !watch;
  byId("flying").hidden = !flight;
  if (watch) {
    const watched = engine.ask("describe");
    // V watches the game that has just been played.
    if (before.flight && ownGames.games.has(watched.name)) library.current = ownGames.games.get(watched.name);
    controls.describe(watched);
  }
  tour.follow();
  const isHome = Boolean(watch) && library.isInFile(library.current);
  byId("home").hidden = isHome || !data.games.length || Boolean(flight);
  if (!report.table) byId("title").textContent = isHome ? document.title : watch ? library.current.name : "Play Asteroids";
}

function showFirstScene() {
  if (!library.current || !library.open(library.current, { is_paused: true })) attempt(() => form.play());
}

async function startEngine(is_muted) {
  engine.exports = null;
  await engine.start();
  engine.ask("mute", { is_muted });
  stage.frame = {};
  stage.show();
  library.stock();
}

function restart() {
  starting = startEngine(!byId("sound").checked).then(showFirstScene);
}

let starting = Promise.all([engine.compile(), library.unpackPolicies()]).then(() => startEngine(!data.setup));
try {
  await starting;
} catch (error) {
  byId("verdict").textContent = `This browser cannot run the player: ${error.message}`;
  throw error;
}
for (const part of [stage, input, controls, library, form, ownGames, report, tour, address]) part.connect();
byId("verdict").textContent = "";
address.open();
if (!stage.frame.watch) showFirstScene();
if (!isInNotebook) stage.box.focus({ preventScroll: true });
byId("keys").open = !report.table && !isInNotebook;
byId("library").hidden = byId("common").hidden = false;
