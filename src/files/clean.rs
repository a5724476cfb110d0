//! Turns files as people save them into UTF-8 with LF, no byte order mark and no DOS end mark.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A NUL among this many bytes at the start makes a file binary data.
const START: usize = 512;
/// DOS editors end a file with it.
const END_MARK: u8 = 0x1A;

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
struct Unmarked<R>(BufReader<R>);

impl<R: Read> Read for Unmarked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let is_mark = buffer[..length].last() == Some(&END_MARK) && self.0.fill_buf()?.is_empty();
        Ok(length - usize::from(is_mark))
    }
}

fn start_of(source: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(START);
    source.take(START as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// UTF-16 without a mark would pass as binary data, and programs would be blamed for failing on it.
fn refuse_unmarked_utf16(bytes: &[u8]) -> io::Result<()> {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let is_wide = |unit: &[u8]| matches!(unit, [0, byte] | [byte, 0] if is_text(byte));
    if !bytes.is_empty() && bytes.chunks(2).take(START / 2).all(is_wide) {
        return Err(io::Error::other(
            "it looks like UTF-16 without a byte order mark; save it as UTF-8",
        ));
    }
    Ok(())
}

/// The clean text of `source`, as a stream. Binary data, and anything under `raw`, passes unchanged.
pub(crate) fn clean_reader<'a>(
    source: impl Read + 'a,
    raw: bool,
) -> io::Result<Box<dyn Read + 'a>> {
    if raw {
        return Ok(Box::new(source));
    }
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    // Read a few bytes at a time, the decoder drops part of its last character.
    let mut decoded = BufReader::new(decoder);
    let start = start_of(&mut decoded)?;
    refuse_unmarked_utf16(&start)?;
    let is_binary = start.contains(&0);
    let source = Cursor::new(start).chain(decoded);
    if is_binary {
        return Ok(Box::new(source));
    }
    // One byte of lookahead: longer reads go past the buffer.
    Ok(Box::new(Unmarked(BufReader::with_capacity(1, LineFeeds { source, after_return: false }))))
}

/// Like [`clean_reader`], in memory.
pub(crate) fn clean_data(bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    refuse_unmarked_utf16(&bytes)?;
    Ok(clean_bytes(bytes))
}

/// Like [`clean_data`], but what that refuses stays as it is.
pub(crate) fn clean_bytes(bytes: Vec<u8>) -> Vec<u8> {
    if is_clean(&bytes[..]).unwrap_or(false) {
        return bytes;
    }
    let mut cleaned = Vec::with_capacity(bytes.len());
    let read = clean_reader(&bytes[..], false).and_then(|mut text| text.read_to_end(&mut cleaned));
    if read.is_ok() { cleaned } else { bytes }
}

/// Whether cleaning would leave `source` as it is.
pub(crate) fn is_clean(mut source: impl BufRead) -> io::Result<bool> {
    let start = start_of(&mut source)?;
    if Encoding::for_bom(&start).is_some() {
        return Ok(false);
    }
    if start.contains(&0) {
        return Ok(true);
    }
    let mut source = start.chain(source);
    let mut last = None;
    loop {
        let bytes = source.fill_buf()?;
        let length = bytes.len();
        if length == 0 {
            return Ok(last != Some(END_MARK));
        }
        if memchr::memchr(b'\r', bytes).is_some() {
            return Ok(false);
        }
        last = Some(bytes[length - 1]);
        source.consume(length);
    }
}

/// The text of clean bytes that may be in a legacy code page, as Excel's plain CSV is.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_split_over_two_reads_counts_once() {
        let mut text = vec![b'x'; START - 1];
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

    #[test]
    fn a_mark_goes_and_utf16_without_one_is_refused() {
        for marked in [&b"\xef\xbb\xbfa\r\x1a"[..], b"\xff\xfea\0\n\0", b"\xfe\xff\0a\0\r\0\n"] {
            assert_eq!(clean_data(marked.to_vec()).unwrap(), b"a\n");
        }
        for unmarked in [b"a\0\n\0", b"\0a\0\n"] {
            assert!(
                clean_data(unmarked.to_vec()).is_err()
                    && clean_reader(&unmarked[..], false).is_err()
            );
        }
    }
}
