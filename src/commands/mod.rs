//! What each command does, apart from its flags and what it prints.
//!
//! A command takes plain values, often as a `Request`, and returns what it found or made. Warnings
//! go to the engine's listener. One that has news on the way takes a function to tell it to.

pub(crate) mod add;
pub(crate) mod batch;
pub(crate) mod brief;
pub(crate) mod browser;
mod coverage;
pub(crate) mod diagnosis;
pub(crate) mod doctor;
pub(crate) mod export;
pub(crate) mod generate;
pub(crate) mod harden;
pub(crate) mod init;
pub(crate) mod input;
pub(crate) mod problem_file_guard;
pub(crate) mod run;
pub(crate) mod search;
pub(crate) mod shape;
pub(crate) mod signals;
pub(crate) mod solve;
pub(crate) mod try_once;
pub(crate) mod verify;
pub(crate) mod watch;
