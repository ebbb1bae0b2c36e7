//! The `"objects"` observation: every object, in world coordinates.

use super::layout::objects::{COLUMNS, ROCKS, ROWS, SAUCER, SHIP, SHOTS};
use super::layout::players::ALL_SHOTS;
use crate::game::units::{FIELD_PX, TICKS_PER_SECOND, UNITS_PER_PX};
use crate::game::{Body, Game, Owner};

/// Ids wrap here, below which an `f32` is exact.
const ID_LIMIT: u32 = 1 << 24;

/// The lowest and highest value of each column: kind, x, y, vx, vy, radius, heading and id.
pub const OBJECT_BOUNDS: [(f32, f32); COLUMNS] = [
    (0.0, 5.0),
    (0.0, FIELD_PX as f32),
    (0.0, FIELD_PX as f32),
    (-4096.0, 4096.0),
    (-4096.0, 4096.0),
    (0.0, 128.0),
    (0.0, 360.0),
    (0.0, ID_LIMIT as f32),
];

/// The highest kind in a game of several players.
pub const LAST_KIND: u8 = 9;

/// Overwrites `out` with the first player's observation. If `out` is longer than one ship's, the
/// rest shows the other players.
pub fn write(game: &Game, out: &mut [u8]) {
    let rows = out.len() / size_of::<[f32; COLUMNS]>();
    out.fill(0);
    let mut put = |row: usize, kind: u8, body: Body, heading: u16| {
        let px = |units: f32| units / UNITS_PER_PX as f32;
        let per_second = |units: i16| px(f32::from(units) * TICKS_PER_SECOND as f32);
        let values: [f32; COLUMNS] = [
            kind.into(),
            px(body.position.x.into()),
            px(body.position.y.into()),
            per_second(body.velocity.x),
            per_second(body.velocity.y),
            px(body.radius.into()),
            f32::from(heading) * (360.0 / 65_536.0),
            (body.id % ID_LIMIT) as f32,
        ];
        let bytes = bytemuck::bytes_of(&values);
        out[row * bytes.len()..][..bytes.len()].copy_from_slice(bytes);
    };
    if let Some(ship) = game.ship() {
        put(SHIP, 1, ship.body(), ship.heading.0);
    }
    if let Some(saucer) = game.saucer() {
        put(SAUCER, 2, saucer.body, 0);
    }
    for (row, shot) in SHOTS.zip(game.shots().filter(|shot| !shot.is_anothers(0))) {
        put(row, if shot.owner == Owner::Ship { 3 } else { 4 }, shot.body, 0);
    }
    for (row, rock) in ROCKS.zip(game.rocks()) {
        put(row, 5, rock.body, 0);
    }
    if rows > ROWS {
        let is_opponent = |player: usize| u8::from(game.params().team_of(player) != 0);
        for (row, shot) in (ROWS..).zip(game.shots().filter(|shot| shot.is_anothers(0))) {
            put(row, 8 + is_opponent(shot.player), shot.body, 0);
        }
        for (row, (number, player)) in (ROWS + ALL_SHOTS..rows).zip((1..).zip(&game.players()[1..]))
        {
            if let Some(ship) = player.ship {
                put(row, 6 + is_opponent(number), ship.body(), ship.heading.0);
            }
        }
    }
}
