//! A case's input and answer, and the input in the form that a submission gets.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::model::{Bytes, Layout};
use crate::problem::{Case, CaseSetup, Spec};
use crate::solvers::{Instance, Solver};
use crate::{files, sandbox};

/// A larger input is passed as the file itself, if that is clean.
const HELD_IN_MEMORY: Bytes = Bytes::mib(1);

#[derive(Clone, Copy)]
pub(crate) enum Data<'a> {
    File(&'a Path),
    Memory(&'a [u8]),
}

impl<'a> Data<'a> {
    pub(crate) fn name(self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Memory(_) => "the generated case".into(),
        }
    }

    fn cannot_read(self) -> String {
        format!("cannot read {}", self.name())
    }

    pub(crate) fn open(self, raw: bool) -> Result<Box<dyn Read + 'a>> {
        match self {
            Self::File(path) => files::clean_reader(files::open(path)?, raw),
            Self::Memory(bytes) => files::clean_reader(bytes, raw),
        }
        .with_context(|| self.cannot_read())
    }

    pub(super) fn read_at_most(self, most: Bytes, raw: bool) -> Result<Option<Vec<u8>>> {
        let bytes = match self {
            Self::File(path) => files::read_at_most(files::open(path)?, most),
            Self::Memory(bytes) => files::read_at_most(bytes, most),
        };
        let clean = |bytes| if raw { Ok(bytes) } else { files::clean_data(bytes) };
        bytes.and_then(|bytes| bytes.map(clean).transpose()).with_context(|| self.cannot_read())
    }

    pub(crate) fn read_for(self, solver: &dyn Solver, raw: bool) -> Result<Vec<u8>> {
        let most = solver.largest_file();
        let too_large = || {
            format!("{}: larger than the {most} that a {} input may be", self.name(), solver.name())
        };
        self.read_at_most(most, raw)?.with_context(too_large)
    }
}

/// A case, from files or from a generator.
pub(crate) struct Trial<'a> {
    /// The case's, if it is one of the problem's.
    pub name: &'a str,
    pub input: Data<'a>,
    pub answer: Option<Data<'a>>,
    pub setup: &'a CaseSetup,
}

impl<'a> Trial<'a> {
    pub(crate) fn of(spec: &'a Spec, case: &'a Case) -> Self {
        Self {
            name: &case.name,
            input: Data::File(&case.input),
            answer: case.answer.as_deref().map(Data::File),
            setup: spec.setup_of(case),
        }
    }

    /// A generated case is treated like the problem's last one, which a package keeps secret.
    pub(crate) fn generated(spec: &'a Spec, input: &'a [u8], answer: Option<&'a [u8]>) -> Self {
        let last =
            spec.listed.as_ref().and_then(|cases| cases.iter().rfind(|case| !case.is_static()));
        Self {
            name: "",
            input: Data::Memory(input),
            answer: answer.map(Data::Memory),
            setup: last.map_or(&spec.setup, |case| spec.setup_of(case)),
        }
    }
}

pub(super) enum Input<'a> {
    Held {
        text: Vec<u8>,
        instance: Option<Box<dyn Instance>>,
    },
    /// A large file that needs no change.
    AsItIs(&'a Path),
    Streamed {
        source: Data<'a>,
        raw: bool,
        ends_line: bool,
    },
}

/// Ends the last line of a text, if nothing else does.
struct EndedLine<R> {
    source: R,
    last: u8,
}

impl<R: Read> Read for EndedLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut length = self.source.read(buffer)?;
        if length == 0 && self.last != b'\n' {
            length = (&b"\n"[..]).read(buffer)?;
        }
        self.last = buffer[..length].last().copied().unwrap_or(self.last);
        Ok(length)
    }
}

impl<'a> Input<'a> {
    pub(super) fn prepare(spec: &Spec, trial: &Trial<'a>) -> Result<Self> {
        // Under an exact comparison, a program that echoes its input must see it unchanged.
        Self::with_end(spec, trial, !spec.raw && trial.setup.comparison.layout != Layout::Exact)
    }

    /// The input without the line end that [`prepare`](Self::prepare) added, if it added one.
    pub(super) fn unended(&self, spec: &Spec, trial: &Trial<'a>) -> Result<Option<Self>> {
        if matches!(self, Self::AsItIs(_)) || self.instance().is_some() {
            return Ok(None);
        }
        let unended = Self::with_end(spec, trial, false)?;
        let length =
            |input: &Self| Ok::<_, anyhow::Error>(io::copy(&mut input.reader()?, &mut io::sink())?);
        Ok((length(&unended)? < length(self)?).then_some(unended))
    }

    fn with_end(spec: &Spec, trial: &Trial<'a>, may_end_line: bool) -> Result<Self> {
        let (source, raw) = (trial.input, spec.raw);
        if let Some(solver) = spec.solver.filter(|_| !raw) {
            let instance =
                solver.parse(&source.read_for(solver, raw)?).with_context(|| source.name())?;
            return Ok(Self::Held {
                text: instance.canonical().into_bytes(),
                instance: Some(instance),
            });
        }
        if let Some(mut text) = source.read_at_most(HELD_IN_MEMORY, raw)? {
            if may_end_line && text.last().is_some_and(|&last| last != b'\n') && !text.contains(&0)
            {
                text.push(b'\n');
            }
            let parse = |solver: &dyn Solver| {
                solver.parse(&files::clean_bytes(text.clone())).with_context(|| source.name())
            };
            let instance = spec.solver.map(parse).transpose()?;
            return Ok(Self::Held { text, instance });
        }
        let mut start = Vec::new();
        source
            .open(raw)?
            .take(512)
            .read_to_end(&mut start)
            .with_context(|| source.cannot_read())?;
        let ends_line = may_end_line && !start.contains(&0);
        if let Data::File(path) = source {
            let is_ready = || -> io::Result<bool> {
                let (file, mut last) = (File::open(path)?, [0]);
                file.read_exact_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
                Ok(raw
                    || (!ends_line || last == *b"\n")
                        && files::is_clean(BufReader::with_capacity(128 << 10, file))?)
            };
            if is_ready().with_context(|| source.cannot_read())? {
                return Ok(Self::AsItIs(path));
            }
        }
        Ok(Self::Streamed { source, raw, ends_line })
    }

    pub(super) fn instance(&self) -> Option<&dyn Instance> {
        if let Self::Held { instance, .. } = self { instance.as_deref() } else { None }
    }

    pub(super) fn in_memory(&self) -> Option<&[u8]> {
        if let Self::Held { text, .. } = self { Some(text) } else { None }
    }

    pub(super) fn reader(&self) -> Result<Box<dyn Read + '_>> {
        Ok(match *self {
            Self::Held { ref text, .. } => Box::new(&text[..]),
            Self::AsItIs(path) => Box::new(files::open(path)?),
            Self::Streamed { source, raw, ends_line: false } => source.open(raw)?,
            Self::Streamed { source, raw, .. } => {
                Box::new(EndedLine { source: source.open(raw)?, last: b'\n' })
            }
        })
    }

    /// A real file, because programs seek in their input and map it.
    pub(super) fn as_file(&self) -> Result<File> {
        match self {
            Self::Held { text, .. } => sandbox::sealed_file(&text[..]),
            Self::AsItIs(path) => return files::open(path),
            Self::Streamed { .. } => {
                sandbox::sealed_file(BufReader::with_capacity(128 << 10, self.reader()?))
            }
        }
        .context("cannot prepare the input")
    }
}
