//! Infers the shape of one problem's inputs.

use std::path::PathBuf;

use anyhow::Result;

use crate::engine::Engine;
use crate::model::text;
use crate::problem::Selection;
use crate::shape::Shape;
use crate::{discover, search};

pub(crate) struct Inferred {
    pub shape: Shape,
    pub inputs: usize,
    /// The problem states a shape, which other commands use instead.
    pub is_overruled: bool,
}

pub(crate) fn infer(
    engine: &Engine,
    targets: &[PathBuf],
    selection: &Selection,
) -> Result<Inferred> {
    let problem = discover::only_problem(engine.load(targets, selection)?)?;
    let (shape, inputs, unread) = search::shape_of_all(&problem)?;
    if !unread.is_empty() {
        let names = text::some_of(&unread, 5);
        engine.warn(&format!("too large to read, so they may not fit: {names}"));
    }
    Ok(Inferred { shape, inputs, is_overruled: problem.spec.shape.is_some() })
}
