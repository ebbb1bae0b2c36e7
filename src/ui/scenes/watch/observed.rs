//! Reads the objects back out of a float observation, so that the overlay shows what is really there.

use engine::episode::layout::{full_state, objects, players, state};
use engine::episode::status::{Eye, LENGTH_SCALE};
use engine::game::units::{DIRECTION_SCALE, UNITS_PER_PX};
use engine::game::{Game, Position};
use sim::env::ObsType;

/// An object as an observation has it.
#[derive(Clone, Copy, Debug)]
pub struct Observed {
    pub position: Position,
    /// In 1/64 px. A state gives none for a shot, which then has 0.
    pub radius: u16,
}

type Features = [f32; state::FEATURES];

/// Every object but the ship itself in `values`, which are the first player's observation of `game`.
pub fn objects_in(obs_type: ObsType, values: &[f32], game: &Game) -> Vec<Observed> {
    let column = |start: usize, columns: usize, column: usize| -> Features {
        std::array::from_fn(|row| values[start + row * columns + column])
    };
    let table = |range: std::ops::Range<usize>| {
        let columns = range.len() / state::FEATURES;
        (0..columns).map(move |index| column(range.start, columns, index))
    };
    let (mut bodies, mut shots): (Vec<_>, Vec<_>);
    let (end, shot_rows) = match obs_type {
        ObsType::State => {
            bodies = table(state::OTHERS).take(1).chain(table(state::ROCKS)).collect();
            shots = table(state::OTHERS).skip(1).collect();
            (state::LEN, players::STATE_SHOTS)
        }
        ObsType::FullState => {
            bodies = table(full_state::ENEMIES).take(1).chain(table(full_state::ROCKS)).collect();
            shots =
                table(full_state::ENEMIES).skip(1).chain(table(full_state::OWN_SHOTS)).collect();
            (full_state::LEN, players::ALL_SHOTS)
        }
        _ => return rows_in(values),
    };
    if game.is_multiplayer() {
        let (rows, ships) =
            values[end + players::STATUS.end..].split_at(shot_rows * state::FEATURES);
        shots.extend(rows.as_chunks().0);
        bodies.extend(ships.chunks(players::SHIP_FEATURES).filter_map(<[f32]>::first_chunk));
    }
    let eye = Eye::of(game.player());
    let shots = shots.iter().filter_map(|it| Some(Observed { radius: 0, ..locate(it, &eye)? }));
    bodies.iter().filter_map(|features| locate(features, &eye)).chain(shots).collect()
}

fn locate(&[ahead, aside, nearness, .., size]: &Features, eye: &Eye) -> Option<Observed> {
    let scale = LENGTH_SCALE as f32;
    let distance = (nearness > 0.0).then(|| scale / nearness - scale)?;
    let [cos, sin] = [eye.facing.x, eye.facing.y].map(|it| f32::from(it) / DIRECTION_SCALE as f32);
    let moved = |from: u16, share: f32| from.wrapping_add((share * distance) as i32 as u16);
    let x = moved(eye.position.x, ahead * cos - aside * sin);
    let y = moved(eye.position.y, ahead * sin + aside * cos);
    Some(Observed { position: Position { x, y }, radius: (size * scale) as u16 })
}

fn rows_in(values: &[f32]) -> Vec<Observed> {
    let units = |px: f32| (px * UNITS_PER_PX as f32) as u16;
    let rows = values.as_chunks::<{ objects::COLUMNS }>().0[objects::SHIP + 1..].iter();
    let observed = |&[_, x, y, _, _, radius, ..]: &[f32; objects::COLUMNS]| Observed {
        position: Position { x: units(x), y: units(y) },
        radius: units(radius),
    };
    rows.filter(|row| row[0] != 0.0).map(observed).collect()
}

#[cfg(test)]
mod tests {
    use sim::agents::{AgentKind, Lineup};
    use sim::tasks::Task;

    use super::*;

    /// What the observation shows after 300 steps, and the places of all that there is.
    fn seen_in(id: &str, obs_type: ObsType) -> (Vec<Observed>, Vec<Position>) {
        let changes = [("obs_type".into(), serde_json::json!(obs_type))].into_iter().collect();
        let task = Task::load(id).unwrap().changed(&changes).unwrap();
        let lineup = task.seat(Lineup::default().led_by(AgentKind::Spin)).unwrap();
        let mut matches = sim::matches::Matches::one(&task, &lineup, 3);
        matches.play_to(100, &mut || true).unwrap();
        let mut values = vec![0f32; task.options().observation_bytes() / 4];
        matches.slots[0].observe(bytemuck::cast_slice_mut(&mut values));
        let game = matches.slots[0].game();
        let bodies = (game.rocks().map(|it| it.body).chain(game.shots().map(|it| it.body)))
            .chain(game.saucer().map(|it| it.body))
            .chain(game.ships().filter(|(player, _)| *player > 0).map(|(_, ship)| ship.body()));
        (objects_in(obs_type, &values, game), bodies.map(|it| it.position).collect())
    }

    #[test]
    fn whole_observations_give_every_object_within_a_pixel() {
        for id in ["Swarm-v0", "Duel-v0"] {
            for obs_type in [ObsType::FullState, ObsType::Objects] {
                let (seen, all) = seen_in(id, obs_type);
                assert_eq!(seen.len(), all.len(), "{id} {obs_type:?}");
                for place in all {
                    let is_near = |it: &Observed| (it.position - place).length_squared() < 64 * 64;
                    assert!(seen.iter().any(is_near), "{id} {obs_type:?} {place:?}");
                }
            }
        }
    }

    #[test]
    fn state_gives_only_sixteen_rocks() {
        let (seen, all) = seen_in("Swarm-v0", ObsType::State);
        assert!(all.len() > 20);
        assert_eq!(seen.iter().filter(|it| it.radius > 0).count(), 16);
    }
}
