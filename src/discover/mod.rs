//! Works out what the paths on a command line stand for: which are sources, which problem each is
//! for, and whose it is.

pub(crate) mod arguments;
pub(crate) mod beside;
pub(crate) mod entries;
pub(crate) mod layout;

pub(crate) use beside::{alone, holds_cases, target_beside, test_folders_in};
pub(crate) use layout::Layout;
pub(crate) use layout::default_sources::{lack_of_sources, lone_sources};
pub(crate) use layout::named_cases::{Share, sources_in};
pub(crate) use layout::several_problems::entries_of;
