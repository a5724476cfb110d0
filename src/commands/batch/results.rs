//! Where results go: standard output, or a file that a later run goes on with.

use std::collections::{HashMap, HashSet};
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::outcome::{Heading, Outcome};
use crate::files;
use crate::model::Verdict;

/// How every result begins.
const START: &[u8] = b"{\"id\":";

type Hash = [u8; 16];

#[derive(Serialize)]
struct Written<'a> {
    #[serde(flatten)]
    heading: &'a Heading,
    #[serde(flatten)]
    outcome: &'a Outcome,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(flatten)]
    heading: Heading,
    verdict: Verdict,
    #[serde(default)]
    key: String,
}

/// One line of the file as it was.
struct Earlier {
    owner: Hash,
    verdict: Verdict,
    /// It is of a line that could not be read, so nothing will tell when that is mended.
    is_nameless_fault: bool,
    is_claimed: bool,
    /// The line of its record, then and now.
    lines: [usize; 2],
}

#[derive(Default)]
struct Past {
    lines: Vec<Earlier>,
    /// The places of those that may be claimed, by their owner and their work.
    free: HashMap<Hash, Vec<usize>>,
    /// Owners of earlier lines that this run has not come to.
    unmet: HashSet<Hash>,
}

pub(super) struct Results {
    file: Mutex<File>,
    /// Of a file that may be resumed.
    path: Option<PathBuf>,
    past: Mutex<Past>,
}

fn hash(heading: &Heading, key: &str) -> Hash {
    let hash = blake3::hash(format!("{}\n{:?}\n{key}", heading.name(), heading.sample).as_bytes());
    std::array::from_fn(|index| hash.as_bytes()[index])
}

/// All the programs of a list have one, so that those of a longer list do not stay.
fn owner_of(heading: &Heading) -> Hash {
    hash(&Heading { sample: None, ..heading.clone() }, "")
}

/// A CI service obeys `##[` anywhere in its log.
fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?.replace("#[", "\\u0023["))
}

/// A result whose record is now on another line.
fn moved(result: Vec<u8>, line: usize) -> Result<Vec<u8>> {
    let Stored { heading, .. } = serde_json::from_slice(&result)?;
    let [old, new] = [to_json(&heading)?, to_json(&Heading { line, ..heading })?];
    let [old, new] = [&old, &new].map(|whole| &whole.as_bytes()[..whole.len() - 1]);
    Ok(result.strip_prefix(old).map_or(result.clone(), |rest| [new, rest].concat()))
}

/// Whether it is the start of a result, which a kill has left.
fn is_torn(line: &[u8]) -> bool {
    let is_other = || {
        serde_json::from_slice::<IgnoredAny>(line).is_ok()
            && serde_json::from_slice::<Stored>(line).is_err()
    };
    !line.is_empty() && !line.ends_with(b"\n") && !is_other()
}

impl Past {
    /// Also cuts off a last line that is unfinished.
    fn read(file: &File) -> Result<Self> {
        let (mut past, mut reader, mut whole) = (Self::default(), BufReader::new(file), 0);
        while let start @ [_, ..] = reader.fill_buf()? {
            let mut line = Vec::new();
            if start.iter().zip(START).all(|(one, other)| one == other) {
                reader.read_until(b'\n', &mut line)?;
            }
            if is_torn(&line) {
                file.set_len(whole)?;
                break;
            }
            let Ok(Stored { heading, verdict, key }) = serde_json::from_slice(&line) else {
                bail!(
                    "line {} is no result of `judge batch`; name another file",
                    past.lines.len() + 1
                );
            };
            if verdict != Verdict::Je {
                past.free.entry(hash(&heading, &key)).or_default().push(past.lines.len());
            }
            let (owner, is_nameless_fault) =
                (owner_of(&heading), verdict == Verdict::Je && heading.id.is_null());
            past.unmet.insert(owner);
            past.lines.push(Earlier {
                owner,
                verdict,
                is_nameless_fault,
                is_claimed: false,
                lines: [heading.line; 2],
            });
            whole += line.len() as u64;
        }
        Ok(past)
    }

    fn is_outdated(&self, line: &Earlier) -> bool {
        line.is_nameless_fault || !line.is_claimed && !self.unmet.contains(&line.owner)
    }
}

impl Results {
    pub(super) fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            let file = File::from(io::stdout().as_fd().try_clone_to_owned()?);
            return Ok(Self { file: file.into(), path: None, past: Mutex::default() });
        };
        let is_stream = files::is_stream(path);
        let open = || {
            ensure!(
                path.extension().is_none_or(|kind| kind != "gz"),
                "results are written as plain text"
            );
            let file = File::options().create(true).append(true).read(!is_stream).open(path)?;
            let is_taken = !is_stream && matches!(file.try_lock(), Err(TryLockError::WouldBlock));
            ensure!(!is_taken, "another judge is writing to it");
            let past = if is_stream { Past::default() } else { Past::read(&file)? };
            Ok(Self {
                file: file.into(),
                path: (!is_stream).then(|| path.to_owned()),
                past: past.into(),
            })
        };
        open().with_context(|| files::cannot_write(path))
    }

    /// The verdict that the file already has for this very work.
    pub(super) fn claim(&self, heading: &Heading, key: &str) -> Option<Verdict> {
        let past = &mut *self.past.lock();
        let place = past.free.get_mut(&hash(heading, key))?.pop()?;
        past.unmet.remove(&past.lines[place].owner);
        past.lines[place].is_claimed = true;
        past.lines[place].lines[1] = heading.line;
        Some(past.lines[place].verdict)
    }

    pub(super) fn write(&self, heading: &Heading, outcome: &Outcome) -> Result<()> {
        self.past.lock().unmet.remove(&owner_of(heading));
        let line = to_json(&Written { heading, outcome })? + "\n";
        let cannot =
            || self.path.as_deref().map_or("cannot write the results".into(), files::cannot_write);
        self.file.lock().write_all(line.as_bytes()).with_context(cannot)
    }

    fn rewrite(path: &Path, mut file: &File, past: &Past) -> Result<()> {
        let real = path.canonicalize()?;
        let draft = tempfile::NamedTempFile::with_prefix_in(
            ".judge-",
            real.parent().context("no folder")?,
        )?;
        draft.as_file().set_permissions(file.metadata()?.permissions())?;
        file.rewind()?;
        let mut copy = BufWriter::new(draft.as_file());
        for (place, line) in BufReader::new(file).split(b'\n').enumerate() {
            let line = match past.lines.get(place) {
                Some(earlier) if past.is_outdated(earlier) => continue,
                Some(&Earlier { lines: [then, now], .. }) if then != now => moved(line?, now)?,
                _ => line?,
            };
            copy.write_all(&[&line[..], b"\n"].concat())?;
        }
        copy.into_inner().map_err(|failure| failure.into_error())?.sync_all()?;
        Ok(draft.persist(real).map(drop)?)
    }

    /// Drops the results that newer ones have replaced. Returns how many are of other records.
    pub(super) fn finish(self) -> Result<usize> {
        let (file, past) = (self.file.into_inner(), self.past.into_inner());
        let outdated = past.lines.iter().filter(|line| past.is_outdated(line)).count();
        let has_moved = past.lines.iter().any(|earlier| earlier.lines[0] != earlier.lines[1]);
        if let Some(path) = self.path.filter(|_| outdated > 0 || has_moved) {
            let _saving = files::Saving::begin();
            Self::rewrite(&path, &file, &past).with_context(|| files::cannot_write(&path))?;
        }
        Ok(past.lines.iter().filter(|line| !line.is_claimed).count() - outdated)
    }
}
