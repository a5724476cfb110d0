//! Finds a language's tool, sees through version managers, and lists what it needs to read.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Language, Unbuilt};
use crate::files;

const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];
/// The parts of an installation that programs may read. Never all of it: it may be `~/.local`.
const PARTS: [&str; 9] =
    ["bin", "lib", "lib64", "libexec", "include", "conf", "jmods", "release", "pyvenv.cfg"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Toolchain {
    pub tool: PathBuf,
    /// The directory above the real tool's `bin`.
    pub home: PathBuf,
    pub readable: Vec<PathBuf>,
    /// Changes when the tool does.
    pub identity: String,
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn home_of(tool: &Path) -> Option<&Path> {
    tool.parent().filter(|folder| folder.ends_with("bin"))?.parent()
}

fn on_path(name: &str) -> Option<PathBuf> {
    // Compiler caches write to the user's home, which a confined compiler cannot.
    let is_wrapper = |path: &PathBuf| files::file_name(&real(path)).ends_with("ccache");
    std::path::absolute(which::which_all(name).ok()?.find(|path| !is_wrapper(path))?).ok()
}

/// Asks a shim where the real tool is: the first path that it prints, or that home's `bin`.
fn locate(tool: &Path, arguments: &[String]) -> Option<PathBuf> {
    // Not in the current directory, where a stranger's file could choose the version.
    let output =
        Command::new(tool).args(arguments).current_dir("/").stdin(Stdio::null()).output().ok()?;
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).ok()?;
    let mut lines = printed.lines().map(|line| line.trim().trim_start_matches("java.home = "));
    let path = Path::new(lines.find(|line| line.starts_with('/'))?);
    let found =
        if path.is_dir() { path.join("bin").join(tool.file_name()?) } else { path.to_owned() };
    (output.status.success() && files::is_executable(&found)).then_some(found)
}

fn parts_of(home: &Path) -> Vec<PathBuf> {
    if std::env::home_dir().is_some_and(|user| real(&user) == real(home)) {
        return Vec::new();
    }
    // A cross or relocatable compiler keeps its system under its target's name.
    let is_part = |name: String| PARTS.contains(&name.as_str()) || name.contains("-linux-");
    files::children(home)
        .unwrap_or_default()
        .into_iter()
        .filter(|part| is_part(files::file_name(part)))
        .collect()
}

/// A path, or all paths that start like one that ends in `*`.
fn expand(pattern: &str) -> Vec<PathBuf> {
    let Some(start) = pattern.strip_suffix('*') else { return vec![pattern.into()] };
    let folder = start.rsplit_once('/').map_or("", |(folder, _)| folder);
    let entries = files::children(Path::new(folder)).unwrap_or_default().into_iter();
    entries.filter(|path| path.to_string_lossy().starts_with(start)).collect()
}

impl Toolchain {
    pub(crate) fn find(language: &Language) -> Result<Self, Unbuilt> {
        let Language { id, name, tools, .. } = language;
        if language.run.is_empty() {
            return Err(Unbuilt::NoToolchain(format!(
                "{name} is not supported; [languages.{id}] in config.toml can add it"
            )));
        }
        if tools.is_empty() {
            return Ok(Self::default());
        }
        let (named, mut tool) =
            tools.iter().find_map(|name| Some((name, on_path(name)?))).ok_or_else(|| {
                let what = if language.install.is_empty() { &tools[0] } else { &language.install };
                Unbuilt::NoToolchain(format!(
                    "no toolchain for {name}: {} is not on PATH; install {what}",
                    tools[0]
                ))
            })?;
        // Java takes long to say what its layout already shows.
        let is_whole_jdk =
            home_of(&real(&tool)).is_some_and(|home| home.join("lib/modules").is_file());
        if !language.locate.is_empty() && !named.contains('/') && !is_whole_jdk {
            tool = locate(&tool, &language.locate).unwrap_or(tool);
        }
        let actual = real(&tool);
        let homes = [home_of(&tool), home_of(&actual)].into_iter().flatten();
        let mut readable: Vec<_> = homes.flat_map(parts_of).chain([actual.clone()]).collect();
        readable.extend(language.readable.iter().flat_map(|pattern| expand(pattern)));
        let stamp =
            fs::metadata(&actual).map(|meta| (meta.len(), meta.mtime(), meta.mtime_nsec())).ok();
        Ok(Self {
            home: home_of(&actual).unwrap_or(Path::new("/usr")).to_owned(),
            identity: format!("{tool:?} {actual:?} {stamp:?}"),
            tool,
            readable,
        })
    }

    /// The first line that the tool prints about its version.
    pub(crate) fn version(&self) -> Option<String> {
        let output =
            Command::new(&self.tool).arg("--version").stdin(Stdio::null()).output().ok()?;
        Some(String::from_utf8(output.stdout).ok()?.lines().next()?.to_owned())
    }
}

/// All that a confined program learns of its surroundings.
pub(crate) fn environment(toolchains: &[Toolchain]) -> Vec<OsString> {
    let own = toolchains.iter().filter_map(|toolchain| toolchain.tool.parent());
    let path = std::env::join_paths(own.chain(SYSTEM_PATH.map(Path::new))).unwrap_or_default();
    vec![[OsString::from("PATH"), path].join("=".as_ref()), "LANG=C.UTF-8".into()]
}

/// The interpreter that a script's first line names, if a confined program cannot find it.
pub(crate) fn missing_interpreter(script: &[u8]) -> Option<String> {
    let line = script.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let mut words = str::from_utf8(line).ok()?.split_whitespace();
    let name = words
        .find(|word| !word.ends_with("/env") && !word.starts_with('-') && !word.contains('='))?;
    SYSTEM_PATH.iter().all(|folder| !Path::new(folder).join(name).exists()).then(|| name.to_owned())
}
