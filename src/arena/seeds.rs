//! The seeds of an evaluation.

use engine::seeds::FIRST_EVALUATION_SEED;
use sim::digest::sha256_hex;
use sim::env::EnvError;

/// The public seeds, or those of a salt.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Seeds {
    key: Option<String>,
    salt_sha256: Option<String>,
}

impl Seeds {
    /// With a salt, seeds that nobody can know without it or its [`key`](Seeds::key).
    pub fn new(salt: Option<&str>) -> Self {
        Self {
            key: salt.map(|salt| sha256_hex(format!("seeds:{salt}").as_bytes())),
            salt_sha256: salt.map(|salt| sha256_hex(salt.as_bytes())),
        }
    }

    /// As [`Seeds::new`], but an unset variable in a script must not pass for a secret.
    pub(crate) fn checked(salt: Option<&str>) -> Result<Self, EnvError> {
        match salt {
            Some("") => Err(EnvError::Invalid("the salt is empty".into())),
            _ => Ok(Self::new(salt)),
        }
    }

    /// What reports say of the salt. It gives neither the salt nor its seeds away.
    pub fn salt_sha256(&self) -> Option<&str> {
        self.salt_sha256.as_deref()
    }

    /// The seeds that have this key.
    pub fn with_key(key: &str) -> Self {
        Self { key: Some(key.into()), salt_sha256: None }
    }

    /// What gives a salt's seeds without giving the salt away.
    pub fn key(self) -> Option<String> {
        self.key
    }

    /// The seed of episode `index`, which is in [2⁶¹, 2⁶²).
    pub fn of(&self, index: u64) -> u64 {
        // Each seed is a hash of its own, so that one tells nothing of the next.
        FIRST_EVALUATION_SEED
            + self.key.as_ref().map_or(index, |key| {
                let digest = sha256_hex(format!("{index}:{key}").as_bytes());
                u64::from_str_radix(&digest[..16], 16).expect("it is hexadecimal") >> 3
            })
    }
}
