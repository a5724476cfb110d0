//! CMS's communication tasks: a manager talks with copies of the submission through named pipes.
//!
//! Each pipe has a name in the manager's directory and another in its copy's, so neither program
//! needs to see the other's files.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::checker::Desk;
use super::helper::{LONGEST_MESSAGE, through_shell};
use super::verdict::Order;
use super::{LimitedProgram, Observed, Referee, Trial};
use crate::model::Verdict;
use crate::program::Program;
use crate::sandbox::{self, Outcome, Running};

const POLL: Duration = Duration::from_millis(2);
const TO_MANAGER: &str = "to_manager";
const FROM_MANAGER: &str = "from_manager";

/// Stands in for a side that has ended: wakes whoever waits to open a pipe, and empties `unread`.
fn release(unread: &Path, unwritten: &Path) {
    let open = |path: &Path, writes: bool| {
        File::options().read(!writes).write(writes).custom_flags(libc::O_NONBLOCK).open(path)
    };
    let _ = open(unread, false).and_then(|mut pipe| pipe.read(&mut [0; 64 << 10]));
    let _ = open(unwritten, true);
}

/// Runs until all have ended. Returns what the manager printed, and whether it ended first.
fn supervise(
    manager: &mut Running,
    copies: &mut [Running],
    pipes: &[[PathBuf; 2]],
) -> Result<(Vec<u8>, bool)> {
    let (mut printed, mut buffer, mut ended_first) = (Vec::new(), vec![0; 64 << 10], None);
    while manager.exit().is_none() || copies.iter().any(|copy| copy.exit().is_none()) {
        let length = manager.step(&mut buffer, Duration::ZERO)?;
        printed.extend(buffer[..length].iter().take(LONGEST_MESSAGE as usize - printed.len()));
        let mut is_busy = length > 0;
        for (copy, [to_manager, from_manager]) in copies.iter_mut().zip(pipes) {
            is_busy |= copy.step(&mut buffer, Duration::ZERO)? > 0;
            if manager.has_ended() {
                release(to_manager, from_manager);
            } else if copy.has_ended() {
                release(from_manager, to_manager);
            }
        }
        let has_failed = |copy: &Running| {
            copy.exit().is_some_and(|exit| exit.stop.is_some() || !exit.ending.is_success())
        };
        if manager.has_ended() || copies.iter().any(has_failed) {
            ended_first.get_or_insert(manager.has_ended() && !copies.iter().any(has_failed));
        }
        if !is_busy {
            std::thread::sleep(POLL);
        }
    }
    Ok((printed, ended_first == Some(true)))
}

/// One outcome for all copies: that of the first to fail, with the time of all.
fn together(mut outcomes: Vec<Outcome>, submission: &LimitedProgram) -> Option<Outcome> {
    let cpu = outcomes.iter().map(|outcome| outcome.usage.cpu).sum();
    let memory = outcomes.iter().map(|outcome| outcome.usage.memory).max()?;
    // A copy that broke a limit explains why the others lost their partner.
    outcomes.sort_by_key(|outcome| {
        (outcome.stop.is_none(), submission.execution_of(outcome).is_clean())
    });
    let mut outcome = outcomes.into_iter().next()?;
    (outcome.usage.cpu, outcome.usage.memory) = (cpu, memory);
    Some(outcome)
}

impl Referee<'_> {
    pub(super) fn communicate(
        &self,
        (manager, processes, uses_fifos): (&Program, usize, bool),
        submission: &LimitedProgram,
        trial: &Trial,
    ) -> Result<Observed> {
        let Desk { cell: mut manager_cell, papers } = self.open_desk(trial)?;
        fs::hard_link(&papers.input, manager_cell.scratch().join("input.txt"))?;
        let (mut cells, mut jobs, mut pipes) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..processes {
            let cell = self.sandbox.cell(submission.program.confinement())?;
            let names = [TO_MANAGER, FROM_MANAGER]
                .map(|name| manager_cell.scratch().join(format!("{name}{index}")));
            for (pipe, name) in names.iter().zip([TO_MANAGER, FROM_MANAGER]) {
                sandbox::make_fifo(pipe)
                    .and_then(|()| fs::hard_link(pipe, cell.scratch().join(name)))
                    .context("cannot make a named pipe")?;
            }
            let mut job = submission.job_for(trial, &cell)?.into_owned();
            let [reads, writes] = [FROM_MANAGER, TO_MANAGER].map(|name| cell.scratch().join(name));
            job.argv.extend([&reads, &writes].into_iter().filter(|_| uses_fifos).map(Into::into));
            job.argv.extend((processes > 1).then(|| index.to_string().into()));
            // A copy also waits while the others work.
            job.deadline *= processes as u32;
            let [reads, writes] = [reads, writes]
                .map(|path| shell_words::quote(&path.to_string_lossy()).into_owned());
            jobs.push(if uses_fifos {
                job
            } else {
                through_shell(job, format!("exec \"$@\" < {reads} > {writes}"))
            });
            cells.push(cell);
            pipes.push(names);
        }
        let job = self.helper_job(
            manager,
            pipes.iter().flatten().map(Into::into).collect(),
            &manager_cell,
        )?;
        // A submission that leaves early must not kill the manager.
        let mut job = through_shell(job, "trap '' PIPE; exec \"$@\"".into());
        job.deadline += jobs[0].deadline * 2;

        let manager_id = manager_cell.id();
        let mut managing =
            manager_cell.start_beside(Some(cells[0].id()), &job, File::open(&papers.input)?)?;
        let mut copies = Vec::new();
        for (cell, job) in cells.iter_mut().zip(&jobs) {
            copies.push(cell.start_beside(Some(manager_id), job, File::open("/dev/null")?)?);
        }
        let (printed, ended_first) = supervise(&mut managing, &mut copies, &pipes)?;
        let outcomes = copies.into_iter().map(Running::finish).collect::<Result<_>>()?;
        let outcome = together(outcomes, submission).context("no copy of the submission ran")?;
        let ruling = self.ruling("manager", manager, (&managing.finish()?, &printed), &papers);
        // As in CMS, a submission's failure outweighs a rejection. It also explains the manager's
        // own failure if it came first, since managers seldom expect their pipes to end.
        let order = match ended_first && ruling.verdict == Verdict::Je {
            true => Order::InteractorFirst,
            false => Order::SubmissionFirst { has_rejecting_status: true },
        };
        Ok(Observed { order, ..Observed::new(outcome, Some(ruling)) })
    }
}
