//! Decodes test files to UTF-8 with LF, no byte order mark and no DOS end mark, as a stream.

use std::io::{self, BufRead, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

const SNIFFED: usize = 512;
/// DOS editors end a file with it.
const END_MARK: u8 = 0x1A;

enum Form {
    /// UTF-8 or any other encoding that extends ASCII, after a mark of this length.
    Narrow(usize),
    Wide(&'static Encoding),
    Binary,
}

fn sniff(start: &[u8]) -> Form {
    let start = &start[..start.len().min(SNIFFED)];
    match Encoding::for_bom(start) {
        Some((encoding, length)) if encoding == UTF_8 => return Form::Narrow(length),
        Some((encoding, _)) => return Form::Wide(encoding),
        None if memchr::memchr(0, start).is_none() => return Form::Narrow(0),
        None => {}
    }
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let is_wide_ascii = |low: usize| {
        start.chunks(2).all(|unit| unit.len() == 2 && is_text(unit[low]) && unit[1 - low] == 0)
    };
    match (is_wide_ascii(0), is_wide_ascii(1)) {
        (true, _) => Form::Wide(UTF_16LE),
        (_, true) => Form::Wide(UTF_16BE),
        _ => Form::Binary,
    }
}

/// Turns CRLF and CR into LF.
struct LineFeeds<R> {
    source: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.source.read(buffer)?;
            if length == 0
                || !self.after_return && memchr::memchr(b'\r', &buffer[..length]).is_none()
            {
                return Ok(length);
            }
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

/// Drops an [`END_MARK`] that is the last byte.
struct Unmarked<R>(io::BufReader<R>);

impl<R: Read> Read for Unmarked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let is_mark = buffer[..length].last() == Some(&END_MARK) && self.0.fill_buf()?.is_empty();
        Ok(length - usize::from(is_mark))
    }
}

fn as_text<'a>(source: impl Read + 'a) -> Box<dyn Read + 'a> {
    // One byte of lookahead: longer reads go past the buffer.
    Box::new(Unmarked(io::BufReader::with_capacity(1, LineFeeds { source, after_return: false })))
}

fn start_of(source: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(SNIFFED);
    source.take(SNIFFED as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// The clean text of `source`. Binary data, and anything under `raw`, passes unchanged.
pub(crate) fn clean_reader<'a>(
    mut source: impl Read + 'a,
    raw: bool,
) -> io::Result<Box<dyn Read + 'a>> {
    if raw {
        return Ok(Box::new(source));
    }
    let mut start = Cursor::new(start_of(&mut source)?);
    // A short start was the whole file, and asking for more would cost a system call.
    let source = source.take(if start.get_ref().len() < SNIFFED { 0 } else { u64::MAX });
    Ok(match sniff(start.get_ref()) {
        Form::Binary => Box::new(start.chain(source)),
        Form::Narrow(mark) => {
            start.set_position(mark as u64);
            as_text(start.chain(source))
        }
        Form::Wide(encoding) => {
            let mut decoder = DecodeReaderBytesBuilder::new();
            let source =
                decoder.encoding(Some(encoding)).strip_bom(true).build(start.chain(source));
            // Read a few bytes at a time, the decoder drops part of its last character.
            as_text(io::BufReader::new(source))
        }
    })
}

pub(crate) fn clean_bytes(bytes: Vec<u8>) -> Vec<u8> {
    if matches!(sniff(&bytes), Form::Narrow(0))
        && memchr::memchr(b'\r', &bytes).is_none()
        && bytes.last() != Some(&END_MARK)
    {
        return bytes;
    }
    let mut cleaned = Vec::with_capacity(bytes.len());
    let read = clean_reader(&bytes[..], false).and_then(|mut text| text.read_to_end(&mut cleaned));
    // Reading from memory cannot fail.
    if read.is_ok() { cleaned } else { bytes }
}

/// Whether cleaning would leave `source` as it is.
pub(crate) fn is_clean(mut source: impl Read) -> io::Result<bool> {
    let start = start_of(&mut source)?;
    match sniff(&start) {
        Form::Binary => return Ok(true),
        Form::Narrow(0) if !start.contains(&b'\r') => {}
        _ => return Ok(false),
    }
    let mut buffer = vec![0; 128 << 10];
    let mut last = start.last().copied();
    loop {
        match source.read(&mut buffer)? {
            0 => return Ok(last != Some(END_MARK)),
            length if memchr::memchr(b'\r', &buffer[..length]).is_some() => return Ok(false),
            length => last = Some(buffer[length - 1]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_split_over_two_reads_counts_once() {
        let mut text = vec![b'x'; SNIFFED - 1];
        text.extend(b"\r\n\r\ny\r");
        assert!(clean_bytes(text).ends_with(b"x\n\ny\n"));
    }

    #[test]
    fn utf16_that_is_cut_short_ends_in_a_whole_character() {
        let mut text = clean_reader(&b"\xff\xfea\0b"[..], false).unwrap();
        let (mut cleaned, mut byte) = (Vec::new(), [0]);
        while text.read(&mut byte).unwrap() == 1 {
            cleaned.extend(byte);
        }
        assert_eq!(cleaned, "a\u{fffd}".as_bytes());
    }

    #[test]
    fn binary_data_and_legacy_encodings_stay() {
        for bytes in [&b"\0\x01\r\n\xff"[..], b"caf\xe9\n"] {
            assert_eq!(clean_bytes(bytes.to_vec()), bytes);
            assert!(is_clean(bytes).unwrap());
        }
    }
}
