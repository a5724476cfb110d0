//! Turns the facts of a run into a verdict. The precedence of verdicts is written here alone.

use crate::model::{Bytes, Limits, Verdict, text};
use crate::sandbox::{Outcome, Stop};

/// What was wrong with a run, whatever its output. A limit outranks the crash that it causes.
/// `memory_bound` is the limit with the language's allowance.
pub(crate) fn of_run(
    outcome: &Outcome,
    limits: Limits,
    memory_bound: Bytes,
    says_out_of_memory: bool,
) -> Option<(Verdict, String)> {
    let memory = outcome.usage.memory.unwrap_or_default();
    let has_failed = !outcome.ending.is_success();
    if !has_failed
        && outcome.stop.is_none()
        && outcome.usage.cpu <= limits.time
        && memory <= memory_bound
    {
        return None;
    }
    let (cpu, wall) = (text::duration(outcome.usage.cpu), text::duration(outcome.usage.wall));
    let time_limit = text::duration(limits.time);
    Some(match outcome.stop {
        Some(Stop::Starved) => {
            (Verdict::Je, format!("the machine was too busy: {cpu} of CPU time in {wall}"))
        }
        Some(Stop::Output) => (Verdict::Ole, format!("printed more than {}", limits.output)),
        Some(Stop::Scratch) => (Verdict::Ole, "wrote too much to files, or made too many".into()),
        _ if memory > memory_bound => {
            (Verdict::Mle, format!("used {memory} of memory; the limit is {}", limits.memory))
        }
        Some(Stop::Cpu) => {
            (Verdict::Tle, format!("stopped after {cpu} of CPU time; the limit is {time_limit}"))
        }
        _ if outcome.usage.cpu > limits.time => {
            (Verdict::Tle, format!("took {cpu} of CPU time; the limit is {time_limit}"))
        }
        Some(Stop::Idle) => (
            Verdict::Tle,
            format!(
                "idle: stopped after {wall} of wall time and {cpu} of CPU time; the limit is {time_limit}"
            ),
        ),
        Some(Stop::Tasks) => (Verdict::Rte, "started too many threads or processes".into()),
        // An absurd allocation fails before it takes any memory.
        _ if has_failed && says_out_of_memory => {
            (Verdict::Mle, format!("ran out of memory; the limit is {}", limits.memory))
        }
        _ if has_failed => (Verdict::Rte, outcome.ending.to_string()),
        _ => return None,
    })
}
