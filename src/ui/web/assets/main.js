// Starts the engine, and keeps the page in step with its scene.

/** Called with each new picture, and what the engine said with the one before. */
function follow(frame, before) {
  const { watch, flight } = frame;
  const isNewScene = frame.changes !== before.changes;
  if (isNewScene || flight?.state.phase === "over") library.collectEnded();
  byId("sound").checked = !frame.is_muted;
  byId("watching").hidden = byId("verdict").hidden = !watch;
  byId("flying").hidden = !flight;
  byId("tour").hidden = !watch || !report.tour;
  if (watch && isNewScene) {
    const watched = engine.ask("describe");
    // V watches the game that has just been played.
    const own = before.flight && library.games.get(watched.name);
    if (own && own.about) library.current = own;
    if (library.current !== report.tour?.game) report.endTour();
    controls.describe(watched);
  }
  if (watch) controls.showWatching(watch);
  else if (flight) controls.showFlying(flight);
  else if (before.flight) showFirstScene();
}

function showFirstScene() {
  if (!library.current || !library.open(library.current, { is_paused: true })) attempt(() => library.play());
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
for (const part of [stage, controls, library, report]) part.connect();
byId("verdict").textContent = "";
library.openLink(isInNotebook ? "" : location.hash);
if (!stage.frame.watch && data.games.length) library.open(data.games[0]);
if (!stage.frame.watch) showFirstScene();
else if (!isInNotebook) stage.box.focus({ preventScroll: true });
byId("keys").open = !report.table && !isInNotebook;
byId("library").hidden = byId("common").hidden = false;
