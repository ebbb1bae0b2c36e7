//! A scripted pilot that leads its shots and flies out of the way. It never looks at the random
//! stream and has no memory: its input is a function of the state. It hunts opponents, and
//! holds its fire where a team-mate could be hurt.

use arrayvec::ArrayVec;
use engine::episode::Sight;
use engine::game::units::{DIRECTION_SCALE, UNITS_PER_PX, lead};
use engine::game::{
    Body, Game, Input, MAX_PLAYERS, MAX_ROCKS, MAX_SHOTS, Owner, Params, Ship, Vector,
};

use super::Agent;

/// It starts to dodge this long before an impact.
const DODGE_TICKS: i64 = 50;
/// A manoeuvre is judged over this long.
const MANOEUVRE_TICKS: u64 = 72;
/// The rate of turn that the manoeuvres were made for: 200°/s, in 1/65,536 of a turn a tick.
const MANOEUVRE_TURN_RATE: i32 = 607;
/// The room it likes to keep, in 1/64 px.
const SAFETY_MARGIN: u16 = 4 * UNITS_PER_PX as u16;

const SAUCER_URGENCY: i64 = 80;
const OPPONENT_URGENCY: i64 = 120;
/// It closes in until a shot would take no longer than this, which leaves little time to dodge.
const STRIKE_TICKS: i64 = 20;
/// It closes in no faster than this: 150 px/s, in 1/64 px a tick.
const CHASE_SPEED: i64 = 160;
/// The room it leaves between its shots and a team-mate, who may swerve.
const TEAMMATE_MARGIN: u16 = 32 * UNITS_PER_PX as u16;
/// A shield with less than this left may be gone by the time that a shot arrives.
const SHIELD_TICKS_IGNORED: u16 = 30;

/// The scripted pilot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Autopilot;

/// The pilot in an env.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pilot {
    /// How long each of its inputs is held.
    pub hold_ticks: i64,
    pub is_analogue: bool,
    pub sight: Option<Sight>,
}

/// Something that can kill the ship, or that is worth shooting.
struct Hazard {
    body: Body,
    /// Ticks until it is gone: expired, or hit by a shot that is already on its way.
    lasts: i64,
    /// Whether it is an opponent, or a rock or saucer that no shot is on its way to.
    is_target: bool,
    /// How much sooner, in ticks, it seems to be hit when targets are chosen.
    urgency: i64,
    is_deadly: bool,
}

type Hazards = ArrayVec<Hazard, { MAX_ROCKS + MAX_SHOTS + MAX_PLAYERS }>;

/// Ticks until two circles that fly straight first touch, if they do before wrapping round.
fn ticks_to_touch(one: &Body, other: &Body) -> Option<i64> {
    let (offset, velocity) = (other.position - one.position, other.velocity - one.velocity);
    let reach = i64::from(one.radius) + i64::from(other.radius);
    let (closing, speed_squared) = (-offset.dot(velocity), velocity.length_squared());
    let gap = offset.length_squared() - reach * reach;
    if gap <= 0 {
        return Some(0);
    }
    let root =
        (closing > 0).then(|| (closing * closing - speed_squared * gap).checked_isqrt())??;
    Some((closing - root) / speed_squared)
}

fn hazards(game: &Game) -> Hazards {
    let params = game.params();
    let target =
        |body, urgency| Hazard { body, lasts: i64::MAX, is_target: true, urgency, is_deadly: true };
    let mut hazards: Hazards = game.rocks().map(|rock| target(rock.body, 0)).collect();
    hazards.extend(game.saucer().map(|saucer| target(saucer.body, SAUCER_URGENCY)));
    let targets = hazards.len();
    for shot in game.shots() {
        let mut lasts = i64::from(shot.ticks_left);
        if let Some((ticks, index)) = first_hit(&shot.body, lasts, &hazards[..targets]) {
            (hazards[index].lasts, hazards[index].is_target, lasts) = (ticks, false, ticks);
        }
        if shot.owner == Owner::Saucer || params.shots_kill(shot.player, 0) {
            hazards.push(Hazard { lasts, is_target: false, ..target(shot.body, 0) });
        }
    }
    // A ship may dodge, so it stays a target whatever is on its way to it.
    for (player, ship) in game.ships().filter(|&(player, _)| player > 0) {
        let is_target = params.team_of(player) != 0
            && params.shots_kill(0, player)
            && game.players()[player].shield_ticks(game.tick()) < SHIELD_TICKS_IGNORED;
        let is_deadly = params.hulls_kill(0, player);
        if is_target || is_deadly {
            hazards.push(Hazard { is_target, is_deadly, ..target(ship.body(), OPPONENT_URGENCY) });
        }
    }
    hazards
}

/// When and which deadly hazard `body` hits first, within `ticks`.
fn first_hit(body: &Body, ticks: i64, hazards: &[Hazard]) -> Option<(i64, usize)> {
    first_hit_among(body, ticks, hazards.iter().enumerate().filter(|it| it.1.is_deadly))
}

fn first_hit_among<'a>(
    body: &Body,
    ticks: i64,
    hazards: impl Iterator<Item = (usize, &'a Hazard)>,
) -> Option<(i64, usize)> {
    let hits = hazards.filter_map(|(index, hazard)| {
        let hit = ticks_to_touch(body, &hazard.body)?;
        (hit < ticks && hit <= hazard.lasts).then_some((hit, index))
    });
    hits.min()
}

/// Whether a shot fired now would hit a target, and pass near no team-mate that it could hurt.
fn has_clear_shot(ship: &Ship, game: &Game, hazards: &[Hazard]) -> bool {
    let (params, direction) = (game.params(), ship.heading.direction());
    let shot = Body {
        id: 0,
        position: ship.position() + direction.with_length(params.muzzle(ship.radius)),
        velocity: ship.velocity() + direction.with_length(params.shot_speed),
        radius: 0,
    };
    let life = params.shot_life.into();
    let is_spared =
        |player| player > 0 && params.team_of(player) == 0 && params.shots_kill(0, player);
    let is_in_the_way = |(player, mate): (usize, &Ship)| {
        let wide = Body { radius: TEAMMATE_MARGIN, ..shot };
        is_spared(player) && ticks_to_touch(&wide, &mate.body()).is_some_and(|ticks| ticks < life)
    };
    first_hit_among(&shot, life, hazards.iter().enumerate())
        .is_some_and(|(_, index)| hazards[index].is_target)
        && !game.ships().any(is_in_the_way)
}

/// Roughly the angle between two directions, in 1/65,536 of a turn.
fn angle_between(a: Vector, b: Vector) -> i64 {
    let scale = i64::from(DIRECTION_SCALE);
    let (across, along) = (a.cross(b).abs() / scale, a.dot(b) / scale);
    let from_axis = scale * across / (across + along.abs()).max(1);
    if along >= 0 { from_axis } else { 2 * scale - from_axis }
}

/// Turns towards the target that is quickest to hit, minding threats and what shoots back first.
fn aim(ship: &Ship, params: &Params, hazards: &[Hazard], pilot: Pilot) -> Input {
    let (body, heading) = (ship.body(), ship.heading.direction());
    let wary = Body { radius: body.radius + 6 * SAFETY_MARGIN, ..body };
    let turn_rate = i64::from(params.ship_turn_rate).max(1);
    let choices = hazards.iter().filter(|hazard| hazard.is_target).map(|target| {
        let (offset, velocity) =
            (target.body.position - body.position, target.body.velocity - body.velocity);
        let direction = lead(offset, velocity, params.muzzle(ship.radius), params.shot_speed);
        let distance = offset.length_squared().isqrt().max(1);
        let closing = direction.with_length(params.shot_speed).dot(offset) - velocity.dot(offset);
        let flight = (distance - i64::from(target.body.radius)) / (closing / distance).max(1);
        let threat = ticks_to_touch(&wary, &target.body).map_or(0, |ticks| (200 - ticks).max(0));
        let turn = angle_between(heading, direction);
        (2 * turn / turn_rate + flight - 2 * threat - target.urgency, turn, direction)
    });
    match choices.min_by_key(|&(cost, ..)| cost) {
        Some((_, turn, direction)) if pilot.is_analogue => {
            // `angle_between` gives small angles half as much again as they are.
            let level = turn * 2 / 3 * i64::from(Input::LIMIT) / (turn_rate * pilot.hold_ticks);
            Input::empty().with_turn((level * heading.cross(direction).signum()) as i32)
        }
        Some((_, turn, _)) if turn <= turn_rate * pilot.hold_ticks / 2 => Input::empty(),
        Some((_, _, direction)) if heading.cross(direction) > 0 => Input::RIGHT,
        Some(_) => Input::LEFT,
        None => Input::empty(),
    }
}

/// Whether an opponent lies ahead, too far away to hit, and is not being closed in on fast enough.
/// With none in sight it keeps moving, to find one.
fn should_chase(ship: &Ship, params: &Params, hazards: &[Hazard], pilot: Pilot) -> bool {
    let (body, heading) = (ship.body(), ship.heading.direction());
    let opponents = hazards.iter().filter(|it| it.is_target && it.urgency == OPPONENT_URGENCY);
    let offsets = opponents.map(|it| it.body.position - body.position);
    let is_searching = pilot.sight.is_some()
        && params.teams > 1
        && body.velocity.length_squared() < (CHASE_SPEED * 2 / 3).pow(2);
    offsets.min_by_key(|offset| offset.length_squared()).map_or(is_searching, |offset| {
        let distance = offset.length_squared().isqrt();
        distance > i64::from(params.shot_speed) * STRIKE_TICKS
            && 4 * heading.dot(offset) > 3 * distance * i64::from(DIRECTION_SCALE)
            && body.velocity.dot(offset) < CHASE_SPEED * distance
    })
}

/// A turn for `turn_ticks`, and thrust from `thrust_from` on.
#[derive(Clone, Copy)]
struct Manoeuvre {
    turn: Input,
    turn_ticks: u64,
    thrust_from: u64,
}

impl Manoeuvre {
    fn input(self, tick: u64) -> Input {
        let turn = if tick < self.turn_ticks { self.turn } else { Input::empty() };
        if tick >= self.thrust_from { turn | Input::THRUST } else { turn }
    }

    /// The ticks it survives, and then the least room it leaves.
    fn safety(self, mut ship: Ship, params: &Params, hazards: &[&Hazard]) -> (u64, i64) {
        let mut least = i64::MAX;
        for tick in 1..=MANOEUVRE_TICKS {
            ship.steer(self.input(tick - 1), params);
            ship.advance();
            if tick % 3 != 0 {
                continue;
            }
            for Hazard { body, .. } in hazards.iter().filter(|hazard| tick as i64 <= hazard.lasts) {
                let offset = body.position.after(body.velocity, tick) - ship.position();
                let reach = i64::from(body.radius + ship.radius);
                least = least.min((offset.length_squared() - reach * reach) / reach);
            }
            if least <= 0 {
                return (tick, least);
            }
        }
        (u64::MAX, least)
    }
}

/// The first input of the safest manoeuvre.
fn dodge(ship: &Ship, params: &Params, hazards: &[Hazard], pilot: Pilot) -> Input {
    let reach = Body { radius: 100 * UNITS_PER_PX as u16, ..ship.body() };
    let is_near = |hazard: &&Hazard| {
        hazard.is_deadly
            && ticks_to_touch(&reach, &hazard.body).is_some_and(|it| it < MANOEUVRE_TICKS as i64)
    };
    let near: Vec<_> = hazards.iter().filter(is_near).collect();
    let eased = Input::LIMIT * MANOEUVRE_TURN_RATE / i32::from(params.ship_turn_rate).max(1);
    let level = if pilot.is_analogue { eased } else { Input::LIMIT };
    let turns =
        [-level, level].map(|level| Input::empty().with_turn(level)).into_iter().flat_map(|turn| {
            [(8, 0), (18, 0), (30, 0), (18, 12), (30, 22)]
                .map(|(turn_ticks, thrust_from)| Manoeuvre { turn, turn_ticks, thrust_from })
        });
    let straight = Manoeuvre { turn: Input::empty(), turn_ticks: 0, thrust_from: 0 };
    let best = turns.chain([straight]).max_by_key(|it| it.safety(*ship, params, &near));
    best.unwrap_or(straight).input(0)
}

impl Agent for Autopilot {
    fn act(&mut self, game: &Game) -> Input {
        Pilot { hold_ticks: 1, is_analogue: false, sight: None }.fly(game)
    }
}

impl Agent for Pilot {
    fn act(&mut self, game: &Game) -> Input {
        Sight::through(self.sight, game, |game| self.fly(game))
    }
}

impl Pilot {
    fn fly(self, game: &Game) -> Input {
        let Some(ship) = game.ship() else { return Input::empty() };
        let (params, hazards) = (game.params(), hazards(game));
        if first_hit(&ship.body(), 1 + self.hold_ticks, &hazards).is_some()
            && game.timers().hyperspace.is_due(game.tick() + 1)
        {
            return Input::HYPERSPACE;
        }
        let wary = Body { radius: ship.radius + SAFETY_MARGIN, ..ship.body() };
        let is_leaving = |hazard: &Hazard| {
            (hazard.body.position - wary.position).dot(hazard.body.velocity - wary.velocity) > 0
        };
        let impact = first_hit(&wary, DODGE_TICKS, &hazards)
            .filter(|&(_, index)| !is_leaving(&hazards[index]));
        let mut input = if impact.is_some() {
            dodge(ship, params, &hazards, self)
        } else if game.is_multiplayer() && should_chase(ship, params, &hazards, self) {
            aim(ship, params, &hazards, self) | Input::THRUST
        } else {
            aim(ship, params, &hazards, self)
        };

        let mut steered = *ship;
        // A held FIRE shoots when the gun has cooled, by which time the ship has turned further.
        let cooling = game.timers().gun.ticks_left(game.tick()).unwrap_or(0);
        (0..i64::from(cooling).clamp(1, self.hold_ticks))
            .for_each(|_| steered.steer(input, params));
        input.set(Input::FIRE, has_clear_shot(&steered, game, &hazards));
        input
    }
}
