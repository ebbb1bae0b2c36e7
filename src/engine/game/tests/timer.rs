use super::*;

fn firing_ticks(mut timer: Timer, condition: impl Fn(u64) -> bool) -> Vec<u64> {
    (1..100).filter(|&now| condition(now) && timer.fires(now)).collect()
}

fn armed(delay: u16) -> Timer {
    let mut timer = Timer::default();
    timer.arm(0, delay);
    timer
}

#[test]
fn timer_fires_once_when_its_delay_has_run_out() {
    assert_eq!(firing_ticks(armed(10), |_| true), [10]);
}

#[test]
fn timer_waits_for_its_condition() {
    assert_eq!(firing_ticks(armed(10), |now| !(5..25).contains(&now)), [25]);
}

#[test]
fn arming_an_armed_timer_does_nothing() {
    let mut timer = armed(10);
    timer.arm(5, 50);
    timer.arm(5, 1);
    assert_eq!(firing_ticks(timer, |_| true), [10]);
}

#[test]
fn cancelled_timer_never_fires() {
    let mut timer = armed(10);
    timer.cancel();
    assert_eq!(firing_ticks(timer, |_| true), [0; 0]);
}

#[test]
fn new_game_has_no_timer_left_over() {
    let mut game = crate::game::Game::new(&Rules::classic(), 3);
    while game.timers().ship.ticks_left(0).is_none() {
        game.step(Input::THRUST);
    }
    game.restart(&Rules::classic(), 3);
    let left = game.timers().named().map(|(_, timer)| timer.ticks_left(0));
    assert_eq!(left, [Some(0), Some(0), None, Some(420), None, None, None, None]);
}
