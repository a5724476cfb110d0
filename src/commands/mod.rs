//! What each command does, apart from its flags and what it prints.

pub(crate) mod browser;
pub(crate) mod generate;
pub(crate) mod verify;
