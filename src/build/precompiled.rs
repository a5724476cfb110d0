//! Precompiled headers: which one a build could use, and making one in the background.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::Builder;
use super::batch::Batch;
use super::directives::{self, Directives};
use super::plan::Plan;
use super::surroundings::Surroundings;
use crate::cache::{Build, store};
use crate::language::Language;
use crate::model::{Bytes, Cancel, Limits, Unbuilt};
use crate::sandbox::{Mode, Sandbox, background};
use crate::source::Bundle;

const SUBCOMMAND: &str = "__precompile";
/// In the cache: the order for the one header that is being made, locked until that has ended.
const ORDER: &str = "precompiling";
/// A header takes up to 200 MiB, and would push the builds out of a smaller cache.
const SMALLEST_CACHE: Bytes = Bytes::mib(512);
const LONGEST_WAIT: Duration = Duration::from_secs(20);

type Order = (bool, Language, BTreeMap<PathBuf, Vec<u8>>, Surroundings);

/// A header that would make one build quicker.
pub(super) struct Header {
    pub plan: Plan,
    /// What the compiler must get in place of the entry file.
    pub entry: Option<Vec<u8>>,
}

impl Plan {
    /// The plan that makes `{name}.gch` of the file `source`.
    fn precompiling(&self, name: &str, source: &str, texts: &[(&str, &str)]) -> Self {
        let output = format!("{name}.gch");
        let command = ["{tool}", "{flags}", "-x", "c++-header", source, "-o", &output];
        let compile = vec![command.map(String::from).to_vec()];
        let texts = texts.iter().copied().chain([(output.as_str(), "")]);
        let files = texts.map(|(name, text)| (name.into(), text.into())).collect();
        let language = Language {
            compile,
            static_flags: Vec::new(),
            probe: String::new(),
            ..self.bundle.language.clone()
        };
        Self::of_header(language, files, self.surroundings.clone())
    }

    fn of_header(
        language: Language,
        files: BTreeMap<PathBuf, Vec<u8>>,
        surroundings: Arc<Surroundings>,
    ) -> Self {
        Self::new(Bundle { language, files, ..Bundle::default() }, surroundings, Limits::COMPILER)
    }

    /// The headers that this build could gain from, the best first.
    pub(super) fn headers(&self) -> Vec<Header> {
        let Bundle { language, files, entry, .. } = &self.bundle;
        let name = &language.precompile;
        let includes_it = |text: &&Vec<u8>| {
            text.contains_str(format!("<{name}>")) || text.contains_str(format!("\"{name}\""))
        };
        let Some(text) = files.get(entry).filter(includes_it) else { return Vec::new() };
        // Clang does not look for a precompiled form of what a source includes.
        if name.is_empty() || files.contains_key(Path::new(name)) || self.is_clang() {
            return Vec::new();
        }
        let mut headers = Vec::new();
        // A checked build's warnings must point into the source.
        let is_movable = |own: &Directives| !(language.is_checked && own.defines_code());
        if let Some(own) = Directives::of(text, name).filter(Directives::matters).filter(is_movable)
        {
            let [whole, sequel] = own.headers();
            let texts = [(directives::WHOLE, &*whole), (directives::SEQUEL, &*sequel)];
            let plan = self.precompiling(directives::WHOLE, directives::WHOLE, &texts);
            headers.push(Header { plan, entry: Some(own.replaced_in(text)) });
        }
        let plan = self.precompiling(name, "all.h", &[("all.h", &format!("#include <{name}>\n"))]);
        headers.push(Header { plan, entry: None });
        headers
    }

    /// Whether a file of this build's own would take the place of one that the header has read.
    pub(super) fn shadows(&self, header: &Build) -> bool {
        self.bundle.files.keys().any(|name| header.dependencies.has_file_named(name))
    }

    fn key_of_failure(&self) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), b"does not compile")
    }
}

impl Builder {
    /// Starts a process that may outlive this one. Whatever keeps it from that only costs speed.
    pub(super) fn precompile_in_background(&self, header: &Plan) {
        match self.order(header) {
            Ok(()) => log::debug!("precompiling a header in the background"),
            Err(why) => log::debug!("no header is precompiled now: {why:#}"),
        }
    }

    fn order(&self, header: &Plan) -> Result<()> {
        let root = self.cache.lasting().context("there is no cache")?.root();
        ensure!(store::bound() >= SMALLEST_CACHE, "the cache is too small");
        ensure!(self.cache.read_note(header.key_of_failure()).is_none(), "it failed before");
        let mut file =
            File::options().create(true).read(true).append(true).open(root.join(ORDER))?;
        ensure!(file.try_lock().is_ok(), "one is under way");
        let Plan { bundle, surroundings, .. } = header;
        let order = (self.sandbox.is_off(), &bundle.language, &bundle.files, &**surroundings);
        file.set_len(0)?;
        file.write_all(&postcard::to_stdvec(&order)?)?;
        file.rewind()?;
        // The lock goes with the file.
        Ok(background::start(SUBCOMMAND, file)?)
    }

    /// Whether any judge is making a header, which may slow the programs that are being timed.
    pub(crate) fn is_precompiling(&self) -> bool {
        let order =
            self.cache.lasting().and_then(|store| File::open(store.root().join(ORDER)).ok());
        order.is_some_and(|order| order.try_lock_shared().is_err())
    }

    pub(crate) fn wait_for_precompiling(&self) {
        let started = Instant::now();
        while self.is_precompiling()
            && started.elapsed() < LONGEST_WAIT
            && !self.sandbox.cancel.is_requested()
        {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn obey(order: &[u8]) -> Result<()> {
    let (is_off, language, files, surroundings): Order = postcard::from_bytes(order)?;
    let mode = if is_off { Mode::Off } else { Mode::Auto };
    let builder = Builder::new(Sandbox::new(mode, Cancel::default()).into())?;
    let header = Plan::of_header(language, files, surroundings.into());
    let batch = Batch::new(&builder);
    if batch.adopt_header(&header).is_none()
        && let Err(Unbuilt::CompileError(_)) = batch.build(&header)
    {
        builder.cache.write_note(header.key_of_failure(), b"");
    }
    Ok(())
}

/// Makes one header, if the command line says so.
pub(crate) fn precompile_if_asked() -> Option<ExitCode> {
    let order = background::input_if_asked(SUBCOMMAND)?;
    Some(if obey(&order).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
