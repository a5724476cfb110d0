//! Tells whether a file that is in no language can run on this machine.

use std::path::Path;

use bstr::ByteSlice;
use elf::endian::AnyEndian;
use elf::{ElfBytes, abi};

use crate::files;
use crate::model::Bytes;

pub(super) const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
const MACH_O: [&[u8]; 2] = [b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

/// Enough of a file to tell what it is, or nothing if it cannot be read.
pub(crate) fn start_of(path: &Path) -> Vec<u8> {
    files::start_of(path, Bytes(256))
}

/// The program that a script's first line names.
pub(crate) fn interpreter(script: &[u8]) -> Option<&str> {
    let line = script.strip_prefix(b"#!")?.lines().next()?;
    let mut words = str::from_utf8(line).ok()?.split_whitespace();
    words.find(|word| !word.ends_with("/env") && !word.starts_with('-') && !word.contains('='))
}

/// The interpreter that a script names, if a confined program cannot find it.
pub(crate) fn missing_interpreter(script: &[u8]) -> Option<&str> {
    interpreter(script)
        .filter(|name| SYSTEM_PATH.iter().all(|folder| !Path::new(folder).join(name).exists()))
}

pub(crate) fn is_for_windows(content: &[u8]) -> bool {
    content.starts_with(b"MZ") && content.contains(&0)
}

fn own_machine() -> Option<u16> {
    match std::env::consts::ARCH {
        "x86_64" => Some(abi::EM_X86_64),
        "aarch64" => Some(abi::EM_AARCH64),
        "riscv64" => Some(abi::EM_RISCV),
        _ => None,
    }
}

/// The dynamic loader that the program needs, if any, or why it cannot run.
pub(crate) fn loader(content: &[u8]) -> Result<Option<String>, String> {
    let is_mach_o = MACH_O.iter().any(|mark| content.starts_with(mark));
    if content.starts_with(b"#!") || is_mach_o && cfg!(target_vendor = "apple") {
        Ok(None)
    } else if is_for_windows(content) {
        Err("it is a Windows program".into())
    } else if is_mach_o {
        Err("it is a macOS program".into())
    } else if !content.starts_with(b"\x7fELF") {
        Err("it is no program, and no script that starts with #!".into())
    } else if cfg!(target_vendor = "apple") {
        Err("it was built for another system".into())
    } else {
        elf_loader(content)
    }
}

fn elf_loader(content: &[u8]) -> Result<Option<String>, String> {
    let damaged = |_| "it is damaged or cut short".to_owned();
    let file = ElfBytes::<AnyEndian>::minimal_parse(content).map_err(damaged)?;
    let header = file.ehdr;
    if own_machine()
        .is_some_and(|own| own != header.e_machine || header.class != elf::file::Class::ELF64)
    {
        return Err("it was built for another kind of processor".into());
    }
    if ![abi::ET_EXEC, abi::ET_DYN].contains(&header.e_type) || header.e_entry == 0 {
        return Err("it is a library or an object file".into());
    }
    let mut loader = None;
    for segment in file.segments().into_iter().flatten() {
        let data = file.segment_data(&segment).map_err(damaged)?;
        if segment.p_type == abi::PT_INTERP {
            loader = Some(data.to_str_lossy().trim_end_matches('\0').to_owned());
        }
    }
    match loader {
        Some(loader) if !Path::new(&loader).is_file() => {
            Err(format!("its loader {loader} is missing"))
        }
        loader => Ok(loader),
    }
}
