//! Shows who flies which ship, and with which keys.

use engine::game::Params;
use sim::agents::Lineup;
use sim::render::{Align, Rect, palette};

use crate::scenes::layout::{Layout, MIDDLE};

/// The keys that turn, thrust, fire and jump.
type Keys = [&'static [&'static str]; 4];

const DOES: [&str; 4] = ["TURN", "THRUST", "FIRE", "HYPERSPACE"];
const WHOLE_KEYBOARD: Keys = [&["←", "→", "A", "D"], &["↑", "W"], &["SPACE"], &["↓", "S"]];
const HALVES: [Keys; 2] =
    [[&["A", "D"], &["W"], &["SPACE"], &["S"]], [&["←", "→"], &["↑"], &["ENTER"], &["↓"]]];
const ROW_PITCH: i32 = 52;

/// How to fly, 200 pixels high. With several players, each person's number is above that.
pub fn draw_keys(layout: &mut Layout, top: i32, params: &Params, lineup: &Lineup) {
    let seat_of = |person: usize| lineup.callers.get(person).copied();
    let is_offered = [true, true, params.gun, params.hyperspace];
    let rows = || (0..DOES.len()).filter(|&control| is_offered[control]).zip(0..);
    let is_shared = seat_of(1).is_some();
    let columns: &[_] = match is_shared {
        true => &[(HALVES[0], MIDDLE - 110, Align::Right), (HALVES[1], MIDDLE + 110, Align::Left)],
        false => &[(WHOLE_KEYBOARD, MIDDLE, Align::Right)],
    };
    for (person, &(keys, edge, align)) in columns.iter().enumerate() {
        if let Some(seat) = seat_of(person).filter(|_| params.players > 1) {
            let style = layout.style(20, palette::of_player(params, seat)).aligned(align);
            layout.text(&format!("PLAYER {seat}"), edge, top - 36, style);
        }
        for (control, row) in rows() {
            draw_row(layout, keys[control], [edge, top + row * ROW_PITCH], align);
        }
    }
    let (x, align) = if is_shared { (MIDDLE, Align::Centre) } else { (MIDDLE + 24, Align::Left) };
    for (control, row) in rows() {
        let style = layout.style(18, palette::DIM_TEXT).aligned(align);
        layout.text(DOES[control], x, top + row * ROW_PITCH + 11, style);
    }
}

fn draw_row(layout: &mut Layout, keys: &[&str], [edge, y]: [i32; 2], align: Align) {
    const GAP: i32 = 8;
    let width = |key: &&str| if key.chars().count() > 1 { 136 } else { 40 };
    let whole = keys.iter().map(|key| width(key) + GAP).sum::<i32>() - GAP;
    let mut left = if align == Align::Right { edge - whole } else { edge };
    for key in keys {
        layout.keycap(key, Rect::new(left, y, width(key), 40), None);
        left += width(key) + GAP;
    }
}

/// Names the players that have no keys, in up to four rows of 24 pixels.
pub fn draw_others(layout: &mut Layout, top: i32, params: &Params, lineup: &Lineup, seed: u64) {
    let people = &lineup.callers;
    let named = (0..params.players.into()).filter_map(|seat| {
        match people.iter().position(|&it| it == seat) {
            Some(..2) => None,
            Some(person) => Some((seat, format!("GAMEPAD {}", people.len() - person))),
            None => Some((seat, lineup.agent_in(seat, params, seed)?.full_name())),
        }
    });
    let named: Vec<_> = named.collect();
    let columns: &[_] = if named.len() > 4 { &[MIDDLE - 180, MIDDLE + 180] } else { &[MIDDLE] };
    for (index, (seat, name)) in named.iter().enumerate() {
        let style = layout.style(15, palette::of_player(params, *seat)).aligned(Align::Centre);
        let (x, y) = (columns[index / 4], top + 24 * (index % 4) as i32);
        layout.text(&format!("PLAYER {seat}: {name:.14}"), x, y, style);
    }
}
