//! Turns the facts of one case into its verdict. Nothing here does I/O, and nothing elsewhere
//! weighs one fact against another.

use crate::model::{Bytes, CaseResult, Limits, Verdict, text};
use crate::sandbox::{Exit, Stop};

/// How a program ran, and what it was allowed.
#[derive(Clone, Copy)]
pub(super) struct Execution {
    pub exit: Exit,
    pub limits: Limits,
    /// The memory limit with the language's allowance.
    pub memory_bound: Bytes,
    pub says_out_of_memory: bool,
}

/// When the ruling was made.
#[derive(Clone, Copy, Debug)]
pub(super) enum Order {
    /// On an output, which counts only if the submission ended cleanly.
    OutputAfterEnd,
    /// Before the interactor could see that the submission had ended.
    InteractorFirst,
    /// After it could.
    SubmissionFirst { has_rejecting_status: bool },
}

pub(super) struct Facts<'a> {
    pub execution: Execution,
    /// What the comparison, the checker or the interactor said, if it was asked.
    pub ruling: Option<CaseResult>,
    pub order: Order,
    /// What of this machine may have made the execution fail.
    pub excuse: Option<&'a str>,
}

impl Execution {
    pub(super) fn is_clean(&self) -> bool {
        let Exit { ending, stop, usage } = self.exit;
        ending.is_success()
            && stop.is_none()
            && usage.cpu <= self.limits.time
            && usage.memory <= Some(self.memory_bound)
    }

    /// What was wrong with it, whatever its output. A limit outranks the crash that it causes.
    pub(super) fn failure(&self) -> Option<(Verdict, String)> {
        use Verdict::{Je, Mle, Ole, Rte, Tle};
        if self.is_clean() {
            return None;
        }
        let (Exit { ending, stop, usage }, limits) = (self.exit, self.limits);
        let memory = usage.memory.unwrap_or_default();
        let [cpu, wall, limit] = [usage.cpu, usage.wall, limits.time].map(text::duration);
        Some(match stop {
            Some(Stop::Starved) => {
                (Je, format!("the machine was too busy: {cpu} of CPU time in {wall}"))
            }
            Some(Stop::Output) => (Ole, format!("printed more than {}", limits.output)),
            Some(Stop::Scratch) => (Ole, "wrote too much to files, or made too many".into()),
            _ if memory > self.memory_bound => {
                (Mle, format!("used {memory} of memory; the limit is {}", limits.memory))
            }
            Some(Stop::Cpu) => {
                (Tle, format!("stopped after {cpu} of CPU time; the limit is {limit}"))
            }
            _ if usage.cpu > limits.time => {
                (Tle, format!("took {cpu} of CPU time; the limit is {limit}"))
            }
            Some(Stop::Idle) => (
                Tle,
                format!(
                    "idle: stopped after {wall} of wall time and {cpu} of CPU time; the limit is {limit}"
                ),
            ),
            Some(Stop::Tasks) => (Rte, "started too many threads or processes".into()),
            _ if ending.is_success() => return None,
            _ if self.says_out_of_memory => {
                (Mle, format!("ran out of memory; the limit is {}", limits.memory))
            }
            _ => (Rte, ending.to_string()),
        })
    }
}

fn excused(result: &CaseResult, fault: &str) -> CaseResult {
    let message = format!("{fault}, so the submission's {} does not count", result.verdict);
    CaseResult::because(Verdict::Je, message)
}

/// `fault_in_data` is asked only before the submission is blamed, since finding one takes time.
pub(super) fn decide(
    facts: Facts,
    fault_in_data: impl FnOnce(Verdict) -> Option<String>,
) -> CaseResult {
    let Facts { execution, ruling, order, excuse } = facts;
    let failure = execution.failure().map(|(verdict, message)| {
        let failure = CaseResult::because(verdict, message);
        match excuse {
            Some(excuse) if verdict.blames_submission() => excused(&failure, excuse),
            _ => failure,
        }
    });
    let result = match (failure, ruling) {
        (Some(failure), Some(ruling)) => weigh(failure, ruling, order),
        (Some(only), None) | (None, Some(only)) => only,
        (None, None) => CaseResult::because(Verdict::Je, "the output was not checked"),
    };
    let fault = result.verdict.blames_submission().then(|| fault_in_data(result.verdict));
    let result = fault.flatten().map(|fault| excused(&result, &fault)).unwrap_or(result);
    CaseResult { usage: execution.exit.usage, ..result }
}

/// The submission failed, and there is a ruling too.
fn weigh(failure: CaseResult, ruling: CaseResult, order: Order) -> CaseResult {
    match (order, ruling.verdict) {
        (Order::InteractorFirst, Verdict::Wa | Verdict::Je) => ruling,
        // With a rejecting status it is an uncaught end of input, which the failure explains.
        (Order::SubmissionFirst { has_rejecting_status: false }, Verdict::Je) => {
            let [theirs, own] =
                [&ruling, &failure].map(|one| one.message.as_deref().unwrap_or_default());
            let message = format!("{theirs}, after the submission's {}: {own}", failure.verdict);
            CaseResult { message: Some(message), ..ruling }
        }
        _ => failure,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::Usage;
    use crate::model::Verdict::*;
    use crate::sandbox::Ending::{self, Signal, Status};

    /// Under limits of 2 seconds and 256 MiB.
    fn execution(ending: Ending, stop: Option<Stop>, seconds: u64, mib: u64) -> Execution {
        let cpu = Duration::from_secs(seconds);
        let usage = Usage { cpu, wall: cpu, memory: Some(Bytes::mib(mib)) };
        let (exit, limits) = (Exit { ending, stop, usage }, Limits::SUBMISSION);
        Execution { exit, limits, memory_bound: limits.memory, says_out_of_memory: false }
    }

    #[test]
    fn a_limit_outranks_the_crash_that_it_causes() {
        for (ending, stop, seconds, mib, verdict) in [
            (Status(0), None, 2, 256, None),
            (Status(0), None, 3, 1, Some(Tle)),
            (Status(0), None, 1, 257, Some(Mle)),
            (Status(1), None, 1, 1, Some(Rte)),
            (Signal(11), None, 3, 1, Some(Tle)),
            (Signal(11), None, 3, 257, Some(Mle)),
            (Signal(9), Some(Stop::Cpu), 3, 1, Some(Tle)),
            (Signal(9), Some(Stop::Idle), 0, 1, Some(Tle)),
            (Signal(9), Some(Stop::Tasks), 0, 1, Some(Rte)),
            (Status(0), Some(Stop::Output), 3, 257, Some(Ole)),
            (Status(0), Some(Stop::Scratch), 0, 1, Some(Ole)),
            (Signal(9), Some(Stop::Starved), 3, 257, Some(Je)),
            (Status(0), Some(Stop::Cancelled), 0, 1, None),
        ] {
            let found = execution(ending, stop, seconds, mib).failure().map(|(verdict, _)| verdict);
            assert_eq!(found, verdict, "{ending:?} {stop:?} {seconds} s {mib} MiB");
        }
        for (ending, verdict) in [(Status(0), None), (Status(1), Some(Mle))] {
            let said = Execution { says_out_of_memory: true, ..execution(ending, None, 0, 1) };
            assert_eq!(said.failure().map(|(verdict, _)| verdict), verdict);
        }
    }

    #[test]
    fn a_ruling_a_failure_and_an_excuse_are_weighed() {
        let (output, first) = (Order::OutputAfterEnd, Order::InteractorFirst);
        let [broke, gave_up] = [false, true]
            .map(|has_rejecting_status| Order::SubmissionFirst { has_rejecting_status });
        let (excuse, fault) = (Some("ulimit"), Some("bad data"));
        for (status, ruling, order, excuse, fault, verdict) in [
            (0, Some(Ac), output, None, None, Ac),
            (0, Some(Ac), output, excuse, fault, Ac),
            (0, Some(Wa), output, excuse, None, Wa),
            (0, Some(Wa), output, None, fault, Je),
            (0, Some(Unchecked), output, None, fault, Unchecked),
            (0, None, output, None, None, Je),
            (1, None, output, None, None, Rte),
            (1, Some(Ac), output, None, None, Rte),
            (1, Some(Wa), output, None, None, Rte),
            (1, Some(Wa), output, excuse, None, Je),
            (1, Some(Ac), output, None, fault, Je),
            (1, Some(Ac), first, None, None, Rte),
            (1, Some(Wa), first, excuse, None, Wa),
            (1, Some(Je), first, None, None, Je),
            (1, Some(Wa), gave_up, None, None, Rte),
            (1, Some(Je), gave_up, None, None, Rte),
            (1, Some(Je), broke, None, None, Je),
            (0, Some(Je), gave_up, None, None, Je),
        ] {
            let execution = execution(Status(status), None, 0, 1);
            let facts = Facts { execution, ruling: ruling.map(CaseResult::new), order, excuse };
            let result = decide(facts, |_| fault.map(str::to_owned));
            assert_eq!(
                result.verdict, verdict,
                "{status} {ruling:?} {order:?} {excuse:?} {fault:?}"
            );
        }
    }
}
