//! What the exit status of a checker, interactor or validator means.

use bstr::ByteSlice;

use crate::model::Protocol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    Accepts,
    Rejects,
    /// The program itself went wrong, or found the jury's data wrong.
    Fails,
}

/// An uncaught exception exits with status 1 and a broken shell script with 2, as testlib rejects.
fn has_crashed(stderr: &[u8]) -> bool {
    stderr.lines().any(|line| {
        ["Traceback (most recent call last):", "Exception in thread \"", "Node.js v"]
            .iter()
            .any(|mark| line.starts_with_str(mark))
            || [": Syntax error: ", ": syntax error near ", ": syntax error: "]
                .iter()
                .any(|mark| line.contains_str(mark))
    })
}

pub(crate) fn of_checker(protocol: Protocol, status: i32, stderr: &[u8]) -> Ruling {
    match (protocol, status) {
        (Protocol::Icpc, 42) => Ruling::Accepts,
        (Protocol::Icpc, 43) => Ruling::Rejects,
        (Protocol::Icpc, _) => Ruling::Fails,
        // Partial credit exits with the credit, which may be any of the other statuses.
        _ if stderr.starts_with(b"partially correct")
            || stderr.contains_str("partially correct (") =>
        {
            Ruling::Rejects
        }
        (_, 0) => Ruling::Accepts,
        (_, 1 | 2 | 4 | 8)
            if stderr.lines().next_back().is_some_and(|line| line.starts_with(b"wrong "))
                || stderr.starts_with(b"wrong ")
                || !has_crashed(stderr) =>
        {
            Ruling::Rejects
        }
        _ => Ruling::Fails,
    }
}

pub(crate) fn is_valid_input(protocol: Protocol, status: i32) -> bool {
    status == if protocol == Protocol::Icpc { 42 } else { 0 }
}
