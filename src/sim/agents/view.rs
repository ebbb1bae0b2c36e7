//! A float observation, read back into px, px/s and degrees. It is what a `@bot` is given, and what
//! the overlay marks and numbers. It is made from the observation alone, so it can hold no more.

use std::ops::Range;

use engine::episode::layout::{full_state, objects, players, state};
use engine::episode::status::{LENGTH_SCALE, MOST_LIVES_SHOWN, SPEED_SCALE};
use engine::game::Angle;
use engine::game::units::{DIRECTION_SCALE, FIELD_PX, TICKS_PER_SECOND, UNITS_PER_PX};

use crate::options::{ObsType, Options};

const LENGTH_PX: f32 = (LENGTH_SCALE / UNITS_PER_PX) as f32;
const SPEED_PX: f32 = (SPEED_SCALE * TICKS_PER_SECOND as i32) as f32 / UNITS_PER_PX as f32;

/// An object, as seen from the ship.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The cosine and sine of its bearing.
    direction: [f32; 2],
    /// Between centres.
    pub distance: f32,
    /// 0 for a shot.
    pub radius: f32,
    /// Towards the ship.
    pub closing_speed: f32,
    /// Across the line of sight, clockwise.
    pub sideways_speed: f32,
    /// For another player's ship, the bearing at which it sees this one.
    pub aim: f32,
    /// Whether it is a ship with a shield.
    pub has_shield: bool,
}

impl Body {
    /// Degrees from dead ahead. Right is positive.
    pub fn bearing(&self) -> f32 {
        degrees(self.direction)
    }

    /// Ahead of the ship, and to its right.
    pub fn offset(&self) -> [f32; 2] {
        self.direction.map(|share| share * self.distance)
    }

    /// Relative to the ship's: ahead, and to the right.
    pub fn velocity(&self) -> [f32; 2] {
        turned([-self.closing_speed, self.sideways_speed], self.direction)
    }

    /// `None` for the zeros that stand for an absent object.
    fn of([cos, sin, nearness, closing, sideways, size]: [f32; state::FEATURES]) -> Option<Self> {
        (nearness > 0.0).then(|| Self {
            direction: [cos, sin],
            distance: LENGTH_PX / nearness - LENGTH_PX,
            radius: size * LENGTH_PX,
            closing_speed: closing * SPEED_PX,
            sideways_speed: sideways * SPEED_PX,
            aim: 0.0,
            has_shield: false,
        })
    }

    /// A state gives a shot's life in place of its radius.
    fn into_shot(self) -> Self {
        Self { radius: 0.0, ..self }
    }
}

fn degrees([cos, sin]: [f32; 2]) -> f32 {
    libm::atan2f(sin, cos).to_degrees()
}

fn turned([x, y]: [f32; 2], [cos, sin]: [f32; 2]) -> [f32; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}

/// The objects in an observation. Each list is nearest first.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Surroundings {
    pub rocks: Vec<Body>,
    pub saucers: Vec<Body>,
    /// The saucer's and the other players'. A state leaves out those that cannot hurt the ship.
    pub shots: Vec<Body>,
    pub own_shots: Vec<Body>,
    pub opponents: Vec<Body>,
    pub teammates: Vec<Body>,
}

impl Surroundings {
    /// Those in `values`, which is a float observation under `options`.
    pub fn of(options: &Options, values: &[f32]) -> Self {
        let mut seen = match options.obs_type {
            ObsType::Objects => Self::of_objects(values),
            _ => Self::of_state(options, values),
        };
        let Self { rocks, saucers: _, shots, own_shots, opponents, teammates } = &mut seen;
        for list in [rocks, shots, own_shots, opponents, teammates] {
            list.sort_by(|one, other| one.distance.total_cmp(&other.distance));
        }
        seen
    }

    fn of_state(options: &Options, values: &[f32]) -> Self {
        let columns = |table: Range<usize>, wanted: Range<usize>| {
            let (table, width) = (&values[table.clone()], table.len() / state::FEATURES);
            let features = move |column| std::array::from_fn(|row| table[row * width + column]);
            (0..width)
                .filter(move |column| wanted.contains(column))
                .map(features)
                .flat_map(Body::of)
        };
        let all = 0..usize::MAX;
        let [rocks, saucers, shots, own_shots] = match options.obs_type {
            ObsType::State => [
                columns(state::ROCKS, all),
                columns(state::OTHERS, 0..1),
                columns(state::OTHERS, state::SAUCER_SHOTS),
                columns(state::OTHERS, state::SHIP_SHOTS),
            ],
            _ => [
                columns(full_state::ROCKS, all.clone()),
                columns(full_state::ENEMIES, 0..1),
                columns(full_state::ENEMIES, 1..all.end),
                columns(full_state::OWN_SHOTS, all),
            ],
        };
        let [_, others_shots, ships] = several_players_parts(options, values);
        let others_shots = others_shots.as_chunks().0.iter().copied().flat_map(Body::of);
        let mut seen = Self {
            rocks: rocks.collect(),
            saucers: saucers.collect(),
            shots: shots.chain(others_shots).map(Body::into_shot).collect(),
            own_shots: own_shots.map(Body::into_shot).collect(),
            ..Self::default()
        };
        for &[features @ .., cos, sin, is_teammate, shield, _, _] in
            ships.as_chunks::<{ players::SHIP_FEATURES }>().0
        {
            let list = if is_teammate > 0.0 { &mut seen.teammates } else { &mut seen.opponents };
            let ship = |body| Body { aim: degrees([cos, sin]), has_shield: shield > 0.0, ..body };
            list.extend(Body::of(features).map(ship));
        }
        seen
    }

    /// Only places and sizes are read, which is all that the overlay needs.
    fn of_objects(values: &[f32]) -> Self {
        let (rows, field) = (values.as_chunks::<{ objects::COLUMNS }>().0, FIELD_PX as f32);
        let ([eye_x, eye_y], heading) = match rows[objects::SHIP] {
            [0.0, ..] => ([field / 2.0; 2], 270.0),
            [_, x, y, .., heading, _] => ([x, y], heading),
        };
        // The engine's directions are coarser than its angles, and a state uses those too.
        let facing = Angle((heading * (65_536.0 / 360.0)).round() as u16).direction();
        let [cos, sin] = [facing.x, facing.y].map(|it| f32::from(it) / DIRECTION_SCALE as f32);
        let short_way = |offset: f32| (offset + field / 2.0).rem_euclid(field) - field / 2.0;
        let mut seen = Self::default();
        for &[kind, x, y, _, _, radius, ..] in rows {
            let list = match kind as u8 {
                0 | 1 => continue,
                2 => &mut seen.saucers,
                3 => &mut seen.own_shots,
                5 => &mut seen.rocks,
                6 => &mut seen.teammates,
                7 => &mut seen.opponents,
                _ => &mut seen.shots,
            };
            let [ahead, right] = turned([x - eye_x, y - eye_y].map(short_way), [cos, -sin]);
            let distance = libm::hypotf(ahead, right).max(1.0 / UNITS_PER_PX as f32);
            let nearness = LENGTH_PX / (LENGTH_PX + distance);
            let size = radius / LENGTH_PX;
            list.extend(Body::of([ahead / distance, right / distance, nearness, 0.0, 0.0, size]));
        }
        seen
    }
}

/// A state's standing, other players' shots, and other players. With one player, all are empty.
fn several_players_parts<'a>(options: &Options, values: &'a [f32]) -> [&'a [f32]; 3] {
    let (start, shots) = match options.obs_type {
        _ if options.players == 1 => return [&[]; 3],
        ObsType::State => (state::LEN, players::STATE_SHOTS),
        _ => (full_state::LEN, players::ALL_SHOTS),
    };
    let all = &values[start..][..players::len(shots, options.players)];
    let (standing, rest) = all.split_at(players::STATUS.end);
    let (shots, ships) = rest.split_at(shots * state::FEATURES);
    [standing, shots, ships]
}

/// The ship's own status. `asteroids_rl.Ship` describes each field.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct OwnShip {
    pub is_alive: bool,
    pub velocity: [f32; 2],
    pub can_fire: bool,
    pub has_shield: bool,
    pub lives: u32,
    pub ammo: f32,
    pub hyperspace_wait: f32,
    pub cost: f32,
}

impl OwnShip {
    /// That in `values`, which is a `"state"` or a `"full_state"` under `options`.
    pub fn of(options: &Options, values: &[f32]) -> Self {
        let status: [f32; state::STATUS.end] = std::array::from_fn(|index| values[index]);
        let [is_alive, ahead, right, _, _, can_fire, _, ammo, _, hyperspace_wait, .., lives] =
            status;
        let [standing, ..] = several_players_parts(options, values);
        Self {
            is_alive: is_alive > 0.0,
            velocity: [ahead * SPEED_PX, right * SPEED_PX],
            can_fire: can_fire > 0.0,
            has_shield: standing.first().is_some_and(|&shield| shield > 0.0),
            lives: (lives * MOST_LIVES_SHOWN as f32).round() as u32,
            ammo,
            hyperspace_wait,
            cost: if options.observe_cost { values[values.len() - 1] } else { 0.0 },
        }
    }
}
