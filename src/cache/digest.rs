//! The hash by which the cache knows a value.

use anyhow::Result;
use serde::Serialize;

pub(crate) type Digest = [u8; 32];

pub(crate) fn digest(value: &impl Serialize) -> Result<Digest> {
    Ok(blake3::hash(&postcard::to_stdvec(value)?).into())
}
