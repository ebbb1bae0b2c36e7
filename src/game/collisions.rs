//! What touches what, and what that does: the collision table, applied as one transaction.

use arrayvec::ArrayVec;

use super::{Body, Game, Listener, MAX_SHOTS, Owner, Params};

/// The kinds of object that the collision table tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Kind {
    Rock,
    Ship,
    Saucer,
    Shot(Owner),
}

impl Kind {
    /// Where several things destroy one object, the first of these gets the credit.
    const BY_CREDIT: [Self; 5] =
        [Self::Shot(Owner::Ship), Self::Ship, Self::Rock, Self::Saucer, Self::Shot(Owner::Saucer)];

    /// Its name in events.
    pub fn name(self) -> &'static str {
        ["rock", "ship", "saucer", "ship_shot", "saucer_shot"][self.index()]
    }

    fn index(self) -> usize {
        match self {
            Self::Rock => 0,
            Self::Ship => 1,
            Self::Saucer => 2,
            Self::Shot(Owner::Ship) => 3,
            Self::Shot(Owner::Saucer) => 4,
        }
    }

    /// The collision table: whether an object of this kind splits, dies or ends on touching `other`.
    fn is_destroyed_by(self, other: Self, params: &Params) -> bool {
        use Kind::{Rock, Saucer, Ship, Shot};
        match (self, other) {
            (Rock, Rock) | (Ship, Ship) | (Saucer, Saucer) => false,
            (Rock, Ship | Saucer | Shot(_)) | (Ship | Saucer | Shot(_), Rock) => true,
            (Ship, Saucer) | (Saucer, Ship) => true,
            (Ship, Shot(Owner::Saucer)) | (Shot(Owner::Saucer), Ship) => true,
            (Saucer, Shot(Owner::Ship)) | (Shot(Owner::Ship), Saucer) => true,
            (Ship, Shot(Owner::Ship)) | (Shot(Owner::Ship), Ship) => params.own_shots_kill,
            (Saucer, Shot(Owner::Saucer)) | (Shot(Owner::Saucer), Saucer) => params.own_shots_kill,
            (Shot(one), Shot(another)) => params.shots_collide && one != another,
        }
    }

    /// Whether destroying a rock or saucer with this earns its points.
    pub(super) fn scores(self, params: &Params) -> bool {
        self == Self::Shot(Owner::Ship) || (self == Self::Ship && params.ramming_scores)
    }
}

/// For each pair of kinds, a bit for each object of the first that touches one of the second.
/// Sets have no order, so the order in which pairs were found cannot matter.
#[derive(Default)]
pub(super) struct Contacts([[u64; 5]; 5]);

/// Something on the field, with its index in its own list.
type Object = (Kind, usize, Body);

impl Contacts {
    fn test(&mut self, (kind, index, body): Object, (other, other_index, other_body): Object) {
        if body.touches(other_body.position, other_body.radius) {
            self.0[kind.index()][other.index()] |= 1 << index;
            self.0[other.index()][kind.index()] |= 1 << other_index;
        }
    }

    /// The objects of one kind that the table destroys.
    fn victims(&self, kind: Kind, params: &Params) -> Victims {
        let mut victims = [0; 5];
        for (victims, other) in victims.iter_mut().zip(Kind::BY_CREDIT) {
            if kind.is_destroyed_by(other, params) {
                *victims = self.0[kind.index()][other.index()];
            }
        }
        Victims(victims)
    }
}

/// A bit for each destroyed object, for each of `Kind::BY_CREDIT`.
#[derive(Clone, Copy)]
pub(super) struct Victims([u64; 5]);

impl Victims {
    pub fn bits(self) -> u64 {
        self.0.into_iter().fold(0, |all, bits| all | bits)
    }

    /// Each victim's index, lowest first, with what gets the credit for it.
    pub fn each(self) -> impl Iterator<Item = (usize, Kind)> {
        indices(self.bits()).filter_map(move |index| {
            let culprit = self.0.iter().position(|bits| (bits >> index) & 1 == 1)?;
            Some((index, Kind::BY_CREDIT[culprit]))
        })
    }

    fn with(self, more: Self) -> Self {
        Self(core::array::from_fn(|index| self.0[index] | more.0[index]))
    }
}

/// The indices of the set bits, lowest first.
fn indices(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let index = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(index)
    })
}

impl Game {
    /// Tests the ship, the saucer and the shots against each other, and against the given `rocks`.
    pub(super) fn find_contacts(&self, rocks: u64) -> Contacts {
        let mut others = ArrayVec::<Object, { 2 + MAX_SHOTS }>::new();
        others.extend(self.ship().map(|ship| (Kind::Ship, 0, ship.body())));
        others.extend(self.saucer.map(|saucer| (Kind::Saucer, 0, saucer.body)));
        for (index, shot) in self.shots().enumerate() {
            others.push((Kind::Shot(shot.owner), index, shot.body));
        }
        let mut contacts = Contacts::default();
        for (place, &object) in others.iter().enumerate() {
            for &other in &others[..place] {
                contacts.test(object, other);
            }
            for index in indices(rocks).take_while(|&index| index < self.rocks.len()) {
                contacts.test(object, (Kind::Rock, index, self.rocks.get(index).0));
            }
        }
        contacts
    }

    pub(super) fn resolve(&mut self, contacts: &Contacts, events: &mut dyn Listener) {
        let rocks = contacts.victims(Kind::Rock, &self.params);
        let saucer = contacts.victims(Kind::Saucer, &self.params);
        let ship = contacts.victims(Kind::Ship, &self.params);
        let shots = (contacts.victims(Kind::Shot(Owner::Ship), &self.params))
            .with(contacts.victims(Kind::Shot(Owner::Saucer), &self.params));

        self.end_shots(shots, events);
        let mut points = self.split_rocks(rocks, events);
        for (_, by) in saucer.each() {
            points += self.destroy_saucer(by, events);
        }
        for (_, by) in ship.each() {
            self.lose_ship(Some(by), events);
        }
        self.add_points(points, events);
    }
}
