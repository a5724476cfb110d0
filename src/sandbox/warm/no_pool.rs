//! Where no process can be forked for the launcher, every run starts cold.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use anyhow::Result;

use crate::model::Usage;
use crate::sandbox::os::{Prepared, Spawner};
use crate::sandbox::{Ending, Job};

#[cfg(confines)]
#[derive(Default)]
pub(crate) struct Servers;

impl Spawner {
    pub(crate) fn warm_up(&mut self, _: &Job, _: &[OwnedFd; 3], _: &UnixStream) -> bool {
        false
    }

    pub(crate) fn spawn_warm(
        &self,
        _: &Prepared,
        _: &[OwnedFd; 3],
        _: &UnixStream,
    ) -> Result<Option<(i32, Usage)>> {
        Ok(None)
    }

    pub(crate) fn check_fork(&self, _: Ending) -> Result<()> {
        Ok(())
    }

    #[cfg(confines)]
    pub(crate) fn is_server(&self, _pid: i32) -> bool {
        false
    }

    pub(crate) fn was_server(&self, _pid: i32) -> bool {
        false
    }
}
