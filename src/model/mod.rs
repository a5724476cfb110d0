//! The values that every layer shares. No I/O.

mod build;
mod cancel;
mod comparison;
mod constants;
mod crash;
mod diagnosis;
mod handed_in;
mod language;
mod left_out;
mod limits;
mod order;
mod result;
pub(crate) mod scoring;
mod signature;
pub(crate) mod text;
mod verdict;

pub(crate) use build::{BuildRules, NamedFile, NamedFiles};
pub(crate) use cancel::Cancel;
pub(crate) use comparison::{
    Bridge, Comparison, Layout, Protocol, TestlibPoints, Tolerance, WholeCheck,
};
pub(crate) use constants::Constants;
pub(crate) use crash::{Crash, CrashKind};
pub(crate) use diagnosis::{Checks, Diagnosis};
pub(crate) use handed_in::HandedIn;
pub(crate) use language::{Family, LanguageChanges};
pub(crate) use left_out::LeftOut;
pub(crate) use limits::{Bytes, Limits, seconds};
pub(crate) use order::{Shard, natural_key};
pub(crate) use result::{CaseResult, Evidence, Usage};
pub(crate) use signature::{Scalar, Signature, Type};
pub(crate) use verdict::{Status, Verdict};
