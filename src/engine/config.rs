//! What an engine is told of the machine.

use std::path::PathBuf;

use crate::sandbox::Mode;
use crate::{cache, language};

const DEFAULT_CACHE_MIB: u32 = 1024;

/// How an [`Engine`](crate::Engine) uses the machine. The default is that of the command line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// How many builds and cases run at once. By default, one for each core.
    pub jobs: usize,
    /// How far programs are confined.
    pub sandbox: Mode,
    /// Whether a run may be forked from a process that has already started.
    pub starts_warm: bool,
    /// Where builds are kept. Without a folder they are kept only while the engine lasts.
    pub cache: Option<PathBuf>,
    /// The size to which the cache is trimmed.
    pub cache_bytes: u64,
    /// A `config.toml` that changes or adds languages, if it exists.
    pub languages: Option<PathBuf>,
    /// Only judge's own binary can be started again for that.
    pub(crate) precompiles_in_background: bool,
}

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

impl Default for Config {
    fn default() -> Self {
        let cache_mib = std::env::var("JUDGE_CACHE_MIB").ok().and_then(|mib| mib.parse().ok());
        Self {
            jobs: cores(),
            sandbox: Mode::Auto,
            starts_warm: true,
            cache: cache::location(),
            cache_bytes: u64::from(cache_mib.unwrap_or(DEFAULT_CACHE_MIB)) << 20,
            languages: language::config_path(),
            precompiles_in_background: false,
        }
    }
}
