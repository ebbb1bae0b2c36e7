//! The forms, for serde's `with`, in which the engine's types go to other processes.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub mod rules {
    use engine::game::Rules;

    use super::*;

    pub fn serialize<S: Serializer>(rules: &Arc<Rules>, to: S) -> Result<S::Ok, S::Error> {
        rules.to_table().serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<Rules>, D::Error> {
        let rules = Rules::classic().changed(&toml::Table::deserialize(from)?);
        rules.map(Arc::new).map_err(|error| Error::custom(error.message))
    }
}

pub mod options {
    use sim::env::Options;

    use super::*;

    pub fn serialize<S: Serializer>(options: &Arc<Options>, to: S) -> Result<S::Ok, S::Error> {
        (serde_json::json!(**options).to_string(), options.players).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<Options>, D::Error> {
        let (text, players) = <(String, usize)>::deserialize(from)?;
        let stored = serde_json::from_str(&text).map_err(Error::custom)?;
        Ok(Options { players, ..Options::from_json(&stored).map_err(Error::custom)? }.into())
    }
}

pub mod agent {
    use sim::agents::{AgentKind, Policy};

    use super::*;

    pub fn serialize<S: Serializer>(kind: &AgentKind, to: S) -> Result<S::Ok, S::Error> {
        let file = if let AgentKind::Policy(policy) = kind { Some(policy.bytes()) } else { None };
        (kind.name(), file).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<AgentKind, D::Error> {
        Ok(match <(String, Option<Vec<u8>>)>::deserialize(from)? {
            (_, Some(file)) => {
                AgentKind::Policy(Policy::from_bytes(file).map_err(Error::custom)?.into())
            }
            (name, None) => AgentKind::load(name).map_err(Error::custom)?,
        })
    }
}

pub mod input {
    use engine::game::Input;

    use super::*;

    pub fn serialize<S: Serializer>(input: &Input, to: S) -> Result<S::Ok, S::Error> {
        (input.bits(), input.is_analogue().then(|| (input.turn(), input.thrust()))).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Input, D::Error> {
        let (bits, levels) = <(u8, Option<(i32, i32)>)>::deserialize(from)?;
        let buttons = Input::from_bits_truncate(bits);
        Ok(levels.map_or(buttons, |(turn, thrust)| buttons.with_turn(turn).with_thrust(thrust)))
    }
}

/// All at once, where serde would take a byte at a time. Not for JSON.
pub mod bytes {
    use super::*;

    struct Bytes;

    impl serde::de::Visitor<'_> for Bytes {
        type Value = Vec<u8>;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("bytes")
        }

        fn visit_byte_buf<E>(self, bytes: Vec<u8>) -> Result<Vec<u8>, E> {
            Ok(bytes)
        }
    }

    pub fn serialize<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytes)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<u8>, D::Error> {
        from.deserialize_byte_buf(Bytes)
    }
}
