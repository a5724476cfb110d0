//! Flags that several subcommands share.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command};

use super::{progress, values};
use crate::commands::diagnosis::Diagnosing;
use crate::engine::{Config, Engine, Event, Reuse};
use crate::files;
use crate::model::{Bytes, Cancel};
use crate::problem::{Arguments, GeneratorStyle, Selection, Settings};
use crate::sandbox::Mode;

/// A subcommand as it was given.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub command: &'a Command,
    pub matches: &'a ArgMatches,
}

impl Given<'_> {
    /// The words that give those of its flags again that are `wanted`, in a command that repeats it.
    pub(super) fn words(self, wanted: impl Fn(&Arg) -> bool) -> Vec<String> {
        let mut flags: Vec<_> = self.command.get_arguments().filter(|flag| wanted(flag)).collect();
        flags.sort_by_key(|flag| flag.get_display_order());
        let mut words = Vec::new();
        for flag in flags {
            let (id, Some(name)) = (flag.get_id().as_str(), flag.get_long()) else { continue };
            if self.matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            for value in self.matches.get_raw(id).into_iter().flatten() {
                match value.to_string_lossy() {
                    _ if !flag.get_action().takes_values() => words.push(format!("--{name}")),
                    value if value.starts_with('-') => words.push(format!("--{name}={value}")),
                    value => words.extend([format!("--{name}"), value.into_owned()]),
                }
            }
        }
        words
    }
}

#[derive(Args)]
#[command(next_help_heading = "Making cases")]
pub(super) struct JuryFlags {
    /// A program that prints an input, given a seed
    #[arg(long, value_name = "SOURCE")]
    generator: Option<PathBuf>,
    /// Its further arguments, such as '10 1000'
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    generator_args: Option<String>,
    /// Where it expects the seed [default: seed-first]
    #[arg(long, value_name = "STYLE", value_parser = values::one_of(&[GeneratorStyle::SeedFirst, GeneratorStyle::Testlib]))]
    generator_style: Option<GeneratorStyle>,
    #[command(flatten)]
    answers: AnswerFlags,
}

#[derive(Args)]
pub(super) struct AnswerFlags {
    /// A program that prints the right answer
    #[arg(long, value_name = "SOURCE")]
    reference: Option<PathBuf>,
    #[command(flatten)]
    shape: ShapeFlags,
}

#[derive(Args)]
pub(super) struct ShapeFlags {
    /// Markdown, LaTeX, HTML or text to read the constraints from; `-` is standard input [default: the problem's]
    #[arg(long, value_name = "FILE")]
    statement: Option<PathBuf>,
    /// One fact that holds over all others, such as 'n <= 1000'; may be repeated
    #[arg(long = "where", value_name = "FACT", allow_hyphen_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    facts: Vec<String>,
    /// The inputs' shape, in the text that `judge shape` prints
    #[arg(long, value_name = "FILE")]
    shape: Option<PathBuf>,
}

impl ShapeFlags {
    pub(super) fn over(&self, settings: Settings) -> Result<Settings> {
        let read = |path: &PathBuf| -> Result<_> {
            let shape = files::read_text(path, Bytes::mib(1))?.parse();
            Ok(Arc::new(shape.map_err(|misfit| anyhow!("{}: {misfit}", path.display()))?))
        };
        let shape = self.shape.as_ref().map(read).transpose()?;
        Ok(Settings {
            shape,
            statement: self.statement.clone(),
            facts: self.facts.clone(),
            ..settings
        })
    }
}

impl AnswerFlags {
    pub(super) fn over(&self, settings: Settings) -> Result<Settings> {
        Ok(Settings { reference: self.reference.clone(), ..self.shape.over(settings)? })
    }
}

impl JuryFlags {
    pub(super) fn selection(&self, settings: Settings) -> Result<Selection> {
        let arguments = self.generator_args.as_deref().map(shell_words::split).transpose();
        let flags = Settings {
            generator: self.generator.clone(),
            generator_args: arguments.context("bad --generator-args")?.map(Arguments),
            generator_style: self.generator_style,
            ..self.answers.over(settings)?
        };
        Ok(Selection { flags, allows_no_cases: true, ..Selection::default() })
    }
}

#[derive(Args)]
pub(super) struct ReuseFlags {
    /// Take the results of unchanged cases from the cache, and keep the new ones there
    #[arg(long)]
    reuse: bool,
    /// Derive a package's time limit again, rather than taking it from the cache
    #[arg(long, conflicts_with = "reuse")]
    retime: bool,
}

impl ReuseFlags {
    pub(super) fn apply_to(&self, engine: &Engine, reuses_by_default: bool) {
        engine.set_reuse(match self {
            Self { reuse: true, .. } => Reuse::Results,
            Self { retime: true, .. } => Reuse::Nothing,
            _ if reuses_by_default => Reuse::Results,
            _ => Reuse::TimeLimits,
        });
    }
}

#[derive(Args)]
#[command(next_help_heading = "The machine")]
pub(super) struct MachineFlags {
    /// How many cases run at once [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    sandbox: SandboxFlag,
    /// Start each run afresh, rather than forking a process that waits
    #[arg(long)]
    cold: bool,
}

// All that a command needs if it runs one program at a time.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "The machine")]
pub(super) struct SandboxFlag {
    /// Whether programs are confined
    #[arg(long, value_name = "MODE", default_value = "auto", value_parser = values::one_of(&[Mode::Auto, Mode::Partial, Mode::Required, Mode::Off]))]
    sandbox: Mode,
}

impl SandboxFlag {
    pub(super) fn engine(self, cancel: &Cancel) -> Result<Engine> {
        MachineFlags { jobs: None, sandbox: self, cold: false }.engine(cancel)
    }
}

impl MachineFlags {
    pub(super) fn mode(&self) -> Mode {
        self.sandbox.sandbox
    }

    pub(super) fn engine(&self, cancel: &Cancel) -> Result<Engine> {
        self.engine_with(cancel, progress::listener(cancel.clone()))
    }

    pub(super) fn engine_with(
        &self,
        cancel: &Cancel,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Engine> {
        let mut config = Config::default();
        config.jobs = self.jobs.map_or(config.jobs, usize::from);
        config.sandbox = self.mode();
        config.starts_warm = !self.cold;
        config.precompiles_in_background = true;
        Engine::with_listener(config, cancel.clone(), listener)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Finding the cause")]
pub(super) struct DiagnosisFlags {
    /// Build with warnings, sanitizers and LOCAL, and show standard error
    #[arg(long)]
    debug: bool,
    /// Rerun the first failure in a checked build [default: for one source at a terminal, and with --feedback]
    #[arg(long, overrides_with = "no_diagnose")]
    diagnose: bool,
    /// Never rerun it
    #[arg(long, overrides_with = "diagnose")]
    no_diagnose: bool,
}

impl DiagnosisFlags {
    pub(super) fn diagnosing(&self, shows_faults: bool) -> Diagnosing {
        match self {
            Self { debug: true, .. } => Diagnosing::Debug,
            Self { no_diagnose: true, .. } => Diagnosing::Never,
            _ if self.diagnose || shows_faults => Diagnosing::RerunAll,
            _ if std::io::stdout().is_terminal() => Diagnosing::RerunOneSource,
            _ => Diagnosing::Never,
        }
    }
}
