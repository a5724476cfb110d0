//! The files of cases: how they are named, paired, missed and added.

pub(crate) mod lost;
pub(crate) mod naming;
pub(crate) mod new_case;
pub(crate) mod pairs;
