//! What touches what, and what that does: the collision table, applied as one transaction.

use arrayvec::ArrayVec;

use super::score::Points;
use super::{
    Body, Game, Listener, MAX_PLAYERS, MAX_ROCKS, MAX_SHOTS, Owner, Params, Players, indices,
};

/// The kinds of object that the collision table tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Rock,
    Ship,
    Saucer,
    Shot(Owner),
}

impl Kind {
    /// Its name in events.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rock => "rock",
            Self::Ship => "ship",
            Self::Saucer => "saucer",
            Self::Shot(Owner::Ship) => "ship_shot",
            Self::Shot(Owner::Saucer) => "saucer_shot",
        }
    }

    /// Where several things destroy one object, the kind with the lowest of these is the cause.
    fn precedence(self) -> u8 {
        match self {
            Self::Shot(Owner::Ship) => 0,
            Self::Ship => 1,
            Self::Rock => 2,
            Self::Saucer => 3,
            Self::Shot(Owner::Saucer) => 4,
        }
    }

    /// Whether destroying something with this earns its points.
    pub(super) fn scores(self, params: &Params) -> bool {
        self == Self::Shot(Owner::Ship) || (self == Self::Ship && params.ramming_scores)
    }
}

/// Something on the field.
#[derive(Clone, Copy)]
struct Object {
    kind: Kind,
    /// Its place in its own list.
    index: u8,
    /// Whose ship or shot it is, if it is a player's.
    player: u8,
    body: Body,
}

impl Object {
    fn touches(&self, other: &Self) -> bool {
        self.body.touches(other.body.position, other.body.radius)
    }

    /// The collision table: whether two objects split, die or end on touching each other.
    fn collides_with(&self, other: &Self, params: &Params) -> bool {
        use Kind::{Rock, Saucer, Ship, Shot};
        let (ours, theirs) = (self.player.into(), other.player.into());
        match (self.kind, other.kind) {
            (Rock, Rock) | (Saucer, Saucer) | (Shot(Owner::Saucer), Shot(Owner::Saucer)) => false,
            (Rock, Ship | Saucer | Shot(_)) | (Ship | Saucer | Shot(_), Rock) => true,
            (Ship, Saucer) | (Saucer, Ship) => true,
            (Ship, Shot(Owner::Saucer)) | (Shot(Owner::Saucer), Ship) => true,
            (Saucer, Shot(Owner::Ship)) | (Shot(Owner::Ship), Saucer) => true,
            (Saucer, Shot(Owner::Saucer)) | (Shot(Owner::Saucer), Saucer) => params.own_shots_kill,
            (Ship, Ship) => params.hulls_kill(ours, theirs),
            (Ship, Shot(Owner::Ship)) | (Shot(Owner::Ship), Ship) => {
                params.shots_kill(ours, theirs)
            }
            (Shot(Owner::Ship), Shot(Owner::Ship)) => {
                params.shots_collide && params.team_of(ours) != params.team_of(theirs)
            }
            (Shot(_), Shot(_)) => params.shots_collide,
        }
    }

    /// Whether it is a rock, the saucer or the ship of one of this player's opponents.
    fn is_enemy_of(&self, player: u8, params: &Params) -> bool {
        match self.kind {
            Kind::Rock | Kind::Saucer => true,
            Kind::Ship => params.opponents_of(player.into()).contains(self.player.into()),
            Kind::Shot(_) => false,
        }
    }

    fn as_cause(&self) -> Cause {
        let is_players = matches!(self.kind, Kind::Ship | Kind::Shot(Owner::Ship));
        let credit =
            if is_players { Players::only(self.player.into()) } else { Players::default() };
        Cause { kind: self.kind, credit }
    }
}

/// What destroyed an object.
#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub kind: Kind,
    /// Every player with something of that kind that touched it.
    pub credit: Players,
}

/// The destroyed objects of one list. The order in which they were found cannot matter.
pub(super) struct Victims<const N: usize> {
    bits: u64,
    causes: [Cause; N],
}

impl<const N: usize> Default for Victims<N> {
    fn default() -> Self {
        let unused = Cause { kind: Kind::Shot(Owner::Ship), credit: Players::default() };
        Self { bits: 0, causes: [unused; N] }
    }
}

impl<const N: usize> Victims<N> {
    pub fn bits(&self) -> u64 {
        self.bits
    }

    /// Each victim's index, lowest first, with its cause.
    pub fn each(&self) -> impl Iterator<Item = (usize, Cause)> {
        indices(self.bits).map(|index| (index, self.causes[index]))
    }

    fn cause_of(&self, index: usize) -> Option<Cause> {
        ((self.bits >> index) & 1 == 1).then(|| self.causes[index])
    }

    fn add(&mut self, index: usize, new: Cause) {
        self.causes[index] = match self.cause_of(index) {
            Some(old) if old.kind == new.kind => Cause { credit: old.credit | new.credit, ..old },
            Some(old) if old.kind.precedence() < new.kind.precedence() => old,
            _ => new,
        };
        self.bits |= 1 << index;
    }
}

/// Everything that the collision table destroys in one tick.
#[derive(Default)]
pub(super) struct Contacts {
    rocks: Victims<MAX_ROCKS>,
    ships: Victims<MAX_PLAYERS>,
    saucer: Victims<1>,
    shots: Victims<MAX_SHOTS>,
    /// A bit for each player's shot that destroys an enemy, whatever else it touches.
    hits: u64,
}

impl Contacts {
    /// Takes two objects that touch.
    fn meet(&mut self, one: &Object, other: &Object, params: &Params) {
        if one.collides_with(other, params) {
            self.add(one, other, params);
            self.add(other, one, params);
        }
    }

    fn add(&mut self, victim: &Object, by: &Object, params: &Params) {
        let (index, cause) = (victim.index.into(), by.as_cause());
        if victim.kind == Kind::Shot(Owner::Ship) && by.is_enemy_of(victim.player, params) {
            self.hits |= 1u64 << victim.index;
        }
        match victim.kind {
            Kind::Rock => self.rocks.add(index, cause),
            Kind::Ship => self.ships.add(index, cause),
            Kind::Saucer => self.saucer.add(index, cause),
            Kind::Shot(_) => self.shots.add(index, cause),
        }
    }
}

/// Narrows the search for contacts.
#[derive(Clone, Copy)]
pub(crate) struct Suspects {
    /// A bit for each rock that may be touched.
    pub rocks: u64,
    /// Whether the ships, the saucer and the shots may touch each other.
    pub others: bool,
}

impl Suspects {
    pub const ALL: Self = Self { rocks: u64::MAX, others: true };
}

impl Game {
    /// Tests the ships, the saucer and the shots against each other, and against the rocks.
    pub(super) fn find_contacts(&self, suspects: Suspects) -> Contacts {
        let object = |kind, index: usize, player: usize, body| Object {
            kind,
            index: index as u8,
            player: player as u8,
            body,
        };
        let mut others = ArrayVec::<_, { MAX_PLAYERS + 1 + MAX_SHOTS }>::new();
        for (player, ship) in self.ships() {
            if self.players[player].shield_ticks(self.tick) == 0 {
                others.push(object(Kind::Ship, player, player, ship.body()));
            }
        }
        others.extend(self.saucer.map(|saucer| object(Kind::Saucer, 0, 0, saucer.body)));
        for (index, shot) in self.shots().enumerate() {
            others.push(object(Kind::Shot(shot.owner), index, shot.player, shot.body));
        }
        let mut contacts = Contacts::default();
        for (place, one) in others.iter().enumerate().take_while(|_| suspects.others) {
            for other in others[..place].iter().filter(|other| one.touches(other)) {
                contacts.meet(one, other, &self.params);
            }
        }
        for index in indices(suspects.rocks).take_while(|&index| index < self.rocks.len()) {
            let rock = object(Kind::Rock, index, 0, self.rocks.get(index).0);
            for other in others.iter().filter(|other| rock.touches(other)) {
                contacts.meet(&rock, other, &self.params);
            }
        }
        contacts
    }

    pub(super) fn resolve(&mut self, contacts: &Contacts, events: &mut dyn Listener) {
        let Contacts { rocks, ships, saucer, shots, hits } = contacts;
        if rocks.bits | ships.bits | saucer.bits | shots.bits == 0 {
            return;
        }
        let mut earned = Points::default();
        self.end_shots(shots, *hits, events);
        self.split_rocks(rocks, &mut earned, events);
        for (_, cause) in saucer.each() {
            self.destroy_saucer(cause, &mut earned, events);
        }
        for player in self.in_turn() {
            let Some(cause) = ships.cause_of(player) else { continue };
            let earners = cause.credit & self.params.opponents_of(player);
            let points = self.award(self.params.ship_points, cause.kind, earners, &mut earned);
            self.lose_ship(player, Some(cause), points, events);
        }
        for player in self.in_turn() {
            self.add_points(player, earned[player], events);
        }
    }
}
