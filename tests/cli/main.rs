//! Tests that drive the real binary with real compilers.

mod accounting;
mod bad_input;
mod batch;
mod building;
mod checkers;
mod class;
mod commands;
mod comparison;
#[cfg(confines)]
mod confinement;
mod contestant;
mod contests;
mod diagnosis;
mod discovery;
mod export;
mod formats;
mod generators;
mod harden;
mod help;
#[cfg(confines)]
mod hosts;
mod interaction;
mod layers;
mod library;
mod limits;
mod overwriting;
mod package_details;
mod packages;
mod processes;
mod properties;
mod readme;
mod regressions;
mod repeating;
mod reports;
mod scores;
mod snapshots;
mod stress;
mod styles;
mod support;
mod verify;
#[cfg(forks)]
mod warm;
