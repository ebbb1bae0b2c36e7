//! The digests that name files and salts.

use sha2::{Digest, Sha256};

/// What `sha256sum` prints for these bytes.
pub fn sha256_hex(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
