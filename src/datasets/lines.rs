//! Reads JSON Lines from a file or a pipe. A file may also be gzipped, or be one JSON list.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::FileExt;

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use jiter::Jiter;

use crate::files;
use crate::model::Bytes;
use crate::model::json::{self, Json};

const LARGEST_RECORD: Bytes = Bytes::mib(512);
/// A list is in memory whole.
const LARGEST_LIST: Bytes = Bytes::mib(2048);
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct Line {
    /// From 1. In a list, that of the item.
    pub number: usize,
    /// Where it starts in [`Lines::file`].
    pub offset: u64,
    /// `None` if it is too long.
    pub bytes: Option<Vec<u8>>,
}

pub(crate) struct Lines {
    reader: BufReader<File>,
    number: usize,
    offset: u64,
}

impl Line {
    pub(crate) fn parse(&self) -> Result<Json> {
        let Some(bytes) = &self.bytes else {
            bail!("larger than the {LARGEST_RECORD} that a record may be")
        };
        let is_whole = bytes.trim_ascii().starts_with(b"{") && bytes.trim_ascii().ends_with(b"}");
        let hint = if is_whole { "" } else { "; each line must be one whole object" };
        match json::parse(bytes).map_err(|why| anyhow!("{why}{hint}"))? {
            row @ Json::Object(_) => Ok(row),
            other => json::unexpected("an object", &other),
        }
    }
}

fn spooled(fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    fill(&mut file)?;
    file.rewind()?;
    Ok(file)
}

fn copy_of(mut source: impl Read) -> Result<File> {
    spooled(|copy| io::copy(&mut source, copy).map(drop))
}

/// The items of a list, if that is all of the text.
fn items_of(text: &[u8]) -> Option<Vec<&[u8]>> {
    let (mut list, mut items) = (Jiter::new(text).with_allow_inf_nan(), Vec::new());
    let mut next = list.next_array().ok()?;
    while let Some(kind) = next {
        let start = list.current_index();
        list.known_skip(kind).ok()?;
        items.push(list.slice_to_current(start));
        next = list.array_step().ok()?;
    }
    list.finish().ok().map(|()| items)
}

/// The same rows in a file that has one on each line, in UTF-8.
fn plain(mut file: File) -> Result<File> {
    let mut start = [0; 64];
    let length = file.read_at(&mut start, 0)?;
    let start = &start[..length];
    let text = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).trim_ascii_start();
    ensure!(
        !start.starts_with(b"PAR1"),
        "it is Parquet, whose rows the Python package takes; a data set's `to_json` writes JSON Lines"
    );
    if start.starts_with(&[0x1f, 0x8b]) {
        return plain(copy_of(MultiGzDecoder::new(file))?);
    }
    if Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8) {
        return plain(copy_of(DecodeReaderBytesBuilder::new().strip_bom(true).build(file))?);
    }
    if text.strip_prefix(b"[").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"{")) {
        ensure!(
            file.metadata()?.len() <= LARGEST_LIST.0,
            "a JSON list may take {LARGEST_LIST}; JSON Lines may take more"
        );
        let whole = files::read_at_most(&file, LARGEST_LIST)?.unwrap_or_default();
        if let Some(items) = items_of(whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&whole)) {
            let on_one_line =
                |item: &[u8]| [&bstr::ByteSlice::replace(item, "\n", " ")[..], b"\n"].concat();
            return spooled(|copy| {
                items.into_iter().try_for_each(|item| copy.write_all(&on_one_line(item)))
            });
        }
        file.rewind()?;
    }
    Ok(file)
}

impl Lines {
    pub(crate) fn of(file: File) -> Result<Self> {
        let file = if file.metadata()?.is_file() { plain(file)? } else { file };
        Ok(Self { reader: BufReader::with_capacity(1 << 16, file), number: 0, offset: 0 })
    }

    /// The same, but a pipe is first read to its end and kept.
    pub(super) fn kept(file: File) -> Result<Self> {
        Self::of(if file.metadata()?.is_file() { file } else { copy_of(file)? })
    }

    pub(super) fn file(self) -> File {
        self.reader.into_inner()
    }

    /// How many there are, unless they come from a pipe. Ask before the first is read.
    pub(crate) fn total(&mut self) -> io::Result<Option<usize>> {
        if !self.reader.get_ref().metadata()?.is_file() {
            return Ok(None);
        }
        let start = self.reader.stream_position()?;
        let count = self.by_ref().try_fold(0, |count, line| line.map(|_| count + 1))?;
        self.reader.seek(io::SeekFrom::Start(start))?;
        (self.number, self.offset) = (0, 0);
        Ok(Some(count))
    }

    fn read_line(&mut self) -> io::Result<Option<Line>> {
        loop {
            let (mut bytes, mut offset) = (Vec::new(), self.offset);
            let length =
                self.reader.by_ref().take(LARGEST_RECORD.0 + 1).read_until(b'\n', &mut bytes)?;
            (self.number, self.offset) = (self.number + 1, self.offset + length as u64);
            if length as u64 > LARGEST_RECORD.0 && !bytes.ends_with(b"\n") {
                drop(bytes);
                self.offset += self.reader.skip_until(b'\n')? as u64;
                return Ok(Some(Line { number: self.number, offset, bytes: None }));
            }
            // Files that were joined have one each.
            if bytes.starts_with(BYTE_ORDER_MARK) {
                offset += bytes.drain(..BYTE_ORDER_MARK.len()).len() as u64;
            }
            if length == 0 || !bytes.trim_ascii().is_empty() {
                return Ok((length > 0).then_some(Line {
                    number: self.number,
                    offset,
                    bytes: Some(bytes),
                }));
            }
        }
    }
}

/// Blank lines are passed over.
impl Iterator for Lines {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_line().transpose()
    }
}
