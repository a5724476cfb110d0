//! Records of problems and programs in JSON, as `judge batch` reads them.
//!
//! [`Lines`] reads a file of rows, and an [`Index`] finds a problem's row by its id. A module of
//! `formats` reads a row into [`Tests`]. A [`Record`] has the [`Generation`]s to judge on them, and
//! a [`Harness`] is what a benchmark puts around a Python program.

mod formats;
mod generations;
mod harness;
mod index;
mod lines;
mod record;

pub(crate) use formats::{Tests, read_tests};
pub(crate) use generations::Generation;
pub(crate) use harness::Harness;
pub(crate) use index::Index;
pub(crate) use lines::{Line, Lines};
pub(crate) use record::Record;
