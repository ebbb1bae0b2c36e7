//! The game's state and events as plain data, in pixels and seconds.
//!
//! Every number is the engine's own times a power of two and 60, so none is rounded.

use engine::episode::Deaths;
use engine::game::units::{FINE_BITS, TICKS_PER_SECOND, UNITS_PER_PX};
use engine::game::{
    Body, Event, Game, Outcome, Owner, Params, Player, Players, Ship, Timer, Timers,
};
use serde::Serialize;
use serde_json::{Value, json};

const PX: f64 = 1.0 / UNITS_PER_PX as f64;
const PX_PER_SECOND: f64 = PX * TICKS_PER_SECOND as f64;

/// A whole game state.
#[derive(Debug, Serialize)]
pub struct State {
    tick: u64,
    ship: Option<Object>,
    saucer: Option<Object>,
    rocks: Vec<Object>,
    shots: Vec<Object>,
    score: u64,
    lives: u32,
    wave: u32,
    over: bool,
    won: bool,
    ammo: Option<u16>,
    /// Ticks left on each timer.
    #[serde(serialize_with = "as_map")]
    timers: Vec<(&'static str, Option<u16>)>,
    random_draws: u64,
    next_id: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ships: Vec<Option<Object>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    players: Vec<PlayerState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winners: Option<Players>,
}

#[derive(Debug, Serialize)]
struct PlayerState {
    team: usize,
    score: u64,
    lives: u32,
    ammo: Option<u16>,
    #[serde(serialize_with = "as_map")]
    timers: Vec<(&'static str, Option<u16>)>,
}

impl State {
    /// Without the list of a lone ship, which would make every line of a trace say it twice.
    pub(crate) fn into_trace_form(self) -> Self {
        if self.ships.len() > 1 { self } else { Self { ships: Vec::new(), ..self } }
    }
}

fn as_map<S: serde::Serializer>(pairs: &[(&str, Option<u16>)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().copied())
}

#[derive(Debug, Default, Serialize)]
struct Object {
    id: u32,
    x: f64,
    y: f64,
    vx: f64,
    vy: f64,
    radius: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ticks_left: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<usize>,
}

impl Object {
    fn new(body: Body) -> Self {
        Self {
            id: body.id,
            x: f64::from(body.position.x) * PX,
            y: f64::from(body.position.y) * PX,
            vx: f64::from(body.velocity.x) * PX_PER_SECOND,
            vy: f64::from(body.velocity.y) * PX_PER_SECOND,
            radius: f64::from(body.radius) * PX,
            ..Self::default()
        }
    }

    fn sized(body: Body, size: &'static str) -> Self {
        Self { size: Some(size), ..Self::new(body) }
    }

    fn owned(body: Body, owner: Owner) -> Self {
        Self {
            owner: Some(if owner == Owner::Ship { "ship" } else { "saucer" }),
            ..Self::new(body)
        }
    }

    fn ship(ship: &Ship) -> Self {
        let fine = 1.0 / f64::from(1 << FINE_BITS);
        let [x, y] = ship.axes.map(|axis| f64::from(axis.position) * fine * PX);
        let [vx, vy] = ship.axes.map(|axis| f64::from(axis.velocity) * fine * PX_PER_SECOND);
        let heading = Some(f64::from(ship.heading.0) * 360.0 / 65_536.0);
        Self { x, y, vx, vy, heading, ..Self::new(ship.body()) }
    }
}

/// The state of `game`. What names no player is the first's.
pub fn state(game: &Game) -> State {
    let shots = game.shots().map(|shot| Object {
        ticks_left: Some(shot.ticks_left),
        player: (game.is_multiplayer() && shot.owner == Owner::Ship).then_some(shot.player),
        ..Object::owned(shot.body, shot.owner)
    });
    let left = |(name, timer): (&'static str, Timer)| (name, timer.ticks_left(game.tick()));
    let time_limit = game.params().time_limit.map(|_| ("time_limit", game.timers().time_limit));
    let timers = game.timers().named().into_iter().chain(time_limit).map(left);
    let players = game.players().iter().enumerate().map(|(number, player)| {
        let Timers { gun, hyperspace, ship, shield, .. } = game.timers_of(number);
        let own = [("gun", gun), ("hyperspace", hyperspace), ("ship", ship), ("shield", shield)];
        let (team, &Player { score, lives, ammo, .. }) = (game.params().team_of(number), player);
        PlayerState { team, score, lives, ammo, timers: own.map(left).into() }
    });
    State {
        tick: game.tick(),
        ship: game.ship().map(Object::ship),
        saucer: game.saucer().map(|saucer| Object::sized(saucer.body, saucer.size.name())),
        rocks: game.rocks().map(|rock| Object::sized(rock.body, rock.size.name())).collect(),
        shots: shots.collect(),
        score: game.score(),
        lives: game.lives(),
        wave: game.wave(),
        over: game.is_over(),
        won: game.winners().contains(0),
        ammo: game.ammo(),
        timers: timers.collect(),
        random_draws: game.random_state().1,
        next_id: game.next_id(),
        ships: game.players().iter().map(|it| it.ship.as_ref().map(Object::ship)).collect(),
        players: players.filter(|_| game.is_multiplayer()).collect(),
        winners: game.is_multiplayer().then(|| game.winners()),
    }
}

/// One event of a lone player's game: its `type`, the `object` it happened to, and its own fields.
pub fn event(event: Event) -> Value {
    match event {
        Event::ShotFired { body, owner, .. } => {
            json!({"type": "shot_fired", "object": Object::owned(body, owner)})
        }
        Event::ShotHit { body, owner, target, .. } => {
            json!({"type": "shot_hit", "object": Object::owned(body, owner), "target": target.name()})
        }
        Event::ShotExpired { body, owner, .. } => {
            json!({"type": "shot_expired", "object": Object::owned(body, owner)})
        }
        Event::RockDestroyed { body, size, by, points, .. } => {
            let object = Object::sized(body, size.name());
            json!({"type": "rock_destroyed", "object": object, "by": by.name(), "points": points})
        }
        Event::SaucerEntered { body, size } => {
            json!({"type": "saucer_entered", "object": Object::sized(body, size.name())})
        }
        Event::SaucerLeft { body, size } => {
            json!({"type": "saucer_left", "object": Object::sized(body, size.name())})
        }
        Event::SaucerDestroyed { body, size, by, points, .. } => {
            let object = Object::sized(body, size.name());
            json!({"type": "saucer_destroyed", "object": object, "by": by.name(), "points": points})
        }
        Event::ShipEmerged { body, .. } => {
            json!({"type": "ship_emerged", "object": Object::new(body)})
        }
        Event::ShipJumped { body, .. } => {
            json!({"type": "ship_jumped", "object": Object::new(body)})
        }
        Event::ShipLost { body, by, .. } => {
            json!({"type": "ship_lost", "object": Object::new(body), "by": Deaths::name(by)})
        }
        Event::ExtraShips { count, .. } => json!({"type": "extra_ships", "count": count}),
        Event::WaveStarted { wave } => json!({"type": "wave_started", "wave": wave}),
        Event::WaveCleared { wave } => json!({"type": "wave_cleared", "wave": wave}),
        Event::GameEnded { outcome, .. } => {
            json!({"type": "game_ended", "won": outcome == Outcome::Won})
        }
    }
}

/// As [`event`], in a game under these rules. With several players, it also says whose object it
/// is, who has the `credit`, and who has won.
pub fn event_in(params: &Params, happened: Event) -> Value {
    let mut described = event(happened);
    let more = match happened {
        _ if params.players == 1 => return described,
        Event::ShotFired { owner, player, .. }
        | Event::ShotHit { owner, player, .. }
        | Event::ShotExpired { owner, player, .. } => {
            json!({"player": (owner == Owner::Ship).then_some(player)})
        }
        Event::RockDestroyed { credit, .. } | Event::SaucerDestroyed { credit, .. } => {
            json!({"credit": credit})
        }
        Event::ShipLost { player, credit, points, .. } => {
            json!({"player": player, "credit": credit, "points": points})
        }
        Event::ShipEmerged { player, .. }
        | Event::ShipJumped { player, .. }
        | Event::ExtraShips { player, .. } => json!({"player": player}),
        Event::GameEnded { winners, .. } => json!({"winners": winners}),
        _ => return described,
    };
    for (key, value) in more.as_object().into_iter().flatten() {
        described[key] = value.clone();
    }
    described
}
