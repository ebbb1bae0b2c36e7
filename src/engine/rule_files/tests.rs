use proptest::prelude::*;

use super::*;
use crate::game::rules::Milliseconds;
use crate::testing::{any_rules, config};

fn error_of(text: &str) -> String {
    Rules::from_toml(text).unwrap_err().to_string()
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn printed_rules_read_back_the_same(rules in any_rules()) {
        prop_assert_eq!(Rules::from_toml(&rules.to_toml()).unwrap(), rules);
    }
}

#[test]
fn tasks_are_pinned_changes_to_classic() {
    let changes = |name| Rules::preset(name).unwrap().changes_from(&Rules::classic()).to_string();
    assert_eq!(changes("clear"), "last_wave = 1\nsaucer = false\n");
    assert_eq!(
        changes("dodge"),
        "ships = 1\nhyperspace = false\ngun = false\nfirst_wave_rocks = 8\nsaucer = false\n"
    );
}

#[test]
fn file_changes_its_preset() {
    let rules = Rules::from_toml(
        "ships = 1\npreset = 'arcade'\nshot_life = 0.5\nextra_ship_every = 'none'",
    )
    .unwrap();
    let expected = Rules::arcade()
        .with(|it| (it.ships, it.shot_life, it.extra_ship_every) = (1, Milliseconds(500), None));
    assert_eq!(Ok(rules), expected);
}

#[test]
fn byte_order_mark_crlf_and_spelling_of_numbers_do_not_matter() {
    let clean = Rules::from_toml("ships = 3\nshot_life = 2.0\n").unwrap();
    assert_eq!(Rules::from_toml("\u{feff}ships = 3.0\r\n\r\nshot_life = 2").unwrap(), clean);
    assert_eq!(
        error_of("\u{feff}ships = 3\r\n\r\nships_ = 2"),
        r#"line 3: unknown rule "ships_"; did you mean "ships"?"#
    );
}

#[test]
fn errors_name_the_key_the_range_and_the_line() {
    let cases = [
        ("\nship_radius = 500", "line 2: ship_radius must be from 1 to 128 px, not 500"),
        ("ship_radius = nan", "line 1: ship_radius must be from 1 to 128 px, not nan"),
        ("ships = 2.5", "line 1: ships must be a whole number from 0 to 1000, not 2.5"),
        ("ammo = -1", r#"line 1: ammo must be a whole number from 0 to 60000, or "none", not -1"#),
        ("gun = 'no'", r#"line 1: gun must be true or false, not "no""#),
        ("preset = 'arcad'", r#"line 1: unknown preset "arcad"; did you mean "arcade"?"#),
        ("\n\nmax_rocks = 2", "line 3: first_wave_rocks (4) must not exceed max_rocks (2)"),
        (
            "[[rocks]]\nx = 1\ny = 1\n[[rocks]]\ny = 1\nx = -5",
            "line 6: rocks.1.x must be from 0 to 1024 px, not -5",
        ),
        ("[[rocks]]\nx = 1", "line 1: rocks.0.y is missing"),
        (
            "[ship]\nships = 1",
            "line 2: ships is a rule, not a key of the ship: put it above [ship] and [[rocks]]",
        ),
    ];
    for (text, message) in cases {
        assert_eq!(error_of(text), message);
    }
    assert!(error_of("ships = 1\nships = 2").starts_with("line 2: duplicate key"));
    assert!(error_of("\nrock_speed = 2000").starts_with("line 2: a shot could pass through"));
}
