//! Why there is no program to run.

#[derive(Clone, Debug)]
pub(crate) enum Unbuilt {
    /// The source is at fault.
    CompileError(String),
    NoToolchain(String),
    Trouble(String),
}

impl Unbuilt {
    pub(crate) fn reason(&self) -> &str {
        let (Self::CompileError(reason) | Self::NoToolchain(reason) | Self::Trouble(reason)) = self;
        reason
    }
}

impl From<anyhow::Error> for Unbuilt {
    fn from(error: anyhow::Error) -> Self {
        Self::Trouble(format!("{error:#}"))
    }
}
