//! The forms, for serde's `with`, in which agents go to a cluster's workers.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub mod agent {
    use sim::agents::{AgentKind, Profile};

    use super::*;
    use crate::hosts::{Bot, native_agent};

    type Stored<B> = (String, Option<Vec<u8>>, Option<(B, Profile)>);

    /// An agent that serde can take by itself.
    #[derive(Serialize, Deserialize)]
    pub struct Portable(#[serde(with = "self")] pub AgentKind);

    pub fn serialize<S: Serializer>(agent: &AgentKind, to: S) -> Result<S::Ok, S::Error> {
        let bot = Bot::of(agent).zip(agent.external()).map(|(bot, it)| (&**bot, &it.profile));
        (agent.name(), agent.policy().map(|policy| policy.bytes()), bot).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<AgentKind, D::Error> {
        match Stored::<Bot>::deserialize(from)? {
            (.., Some((bot, profile))) => Ok(Arc::new(bot).agent(profile)),
            (name, policy, None) => native_agent(&name, policy).map_err(Error::custom),
        }
    }
}

/// One in which an agent has the first seat.
pub mod lineup {
    use sim::agents::{AgentKind, Lineup};

    use super::agent::Portable;
    use super::*;

    type Stored =
        (Vec<Portable>, Vec<Portable>, Portable, serde_json::Map<String, serde_json::Value>, f64);

    pub fn serialize<S: Serializer>(lineup: &Arc<Lineup>, to: S) -> Result<S::Ok, S::Error> {
        let pool = |pool: &[AgentKind]| Vec::from_iter(pool.iter().cloned().map(Portable));
        let first = lineup.fixed[0].clone().map(Portable);
        (
            pool(&lineup.opponents),
            pool(&lineup.teammates),
            first,
            &lineup.external_defaults,
            lineup.random_share,
        )
            .serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<Lineup>, D::Error> {
        let (opponents, teammates, first, external_defaults, random_share) =
            Stored::deserialize(from)?;
        let pool = |pool: Vec<Portable>| pool.into_iter().map(|agent| agent.0).collect();
        let lineup = Lineup::against(pool(opponents), pool(teammates)).led_by(first.0);
        Ok(Lineup { external_defaults, random_share, ..lineup }.into())
    }
}
