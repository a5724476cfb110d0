//! `judge init`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::console::Stream;
use crate::files;
use crate::model::{Status, text};
use crate::problem::{MANIFEST, bundled, plain_file_name};

const NEW_MANIFEST: &str = r#"time-limit = 2.0    # CPU seconds for each case
memory-limit = 256  # MiB

# compare = "lines"          # or "tokens", "exact"
# tolerance = 1e-6
# checker = "checker.cpp"
# validator = "validator.py"
# generator = "generator.py" # for `judge gen` and `judge stress`
# reference = "submissions/accepted/solution.cpp"

# [[generate]]
# name = "secret/random"
# count = 10
# seed = 1
"#;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Where `problems` and `testdata` go
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// Start an empty problem instead
    #[arg(long, value_name = "NAME", value_parser = plain_file_name)]
    new: Option<String>,
    /// Replace files that differ
    #[arg(long)]
    force: bool,
}

pub(crate) fn execute(Arguments { directory, new, force }: &Arguments) -> Result<Status> {
    let root = directory.strip_prefix(".").unwrap_or(directory);
    let statement = format!("# {}\n\n## Input\n\n## Output\n", new.as_deref().unwrap_or_default());
    let contents = match new {
        None => bundled::names().flat_map(bundled::files).collect(),
        Some(name) => {
            ensure!(
                !name.starts_with('.'),
                "a problem whose name starts with a dot would be hidden"
            );
            let own = |file| Path::new("problems").join(name).join(file);
            vec![
                (own(MANIFEST), NEW_MANIFEST.as_bytes()),
                (own("statement.md"), statement.as_bytes()),
            ]
        }
    };
    let mut pending: Vec<_> =
        contents.into_iter().map(|(path, content)| (root.join(path), content)).collect();
    pending.retain(|(path, content)| !files::holds(path, content));
    let in_the_way: Vec<_> = pending
        .iter()
        .filter(|(path, _)| path.symlink_metadata().is_ok())
        .map(|(path, _)| path.display().to_string())
        .collect();
    ensure!(
        *force || in_the_way.is_empty(),
        "nothing was written, because these exist and differ (--force replaces them): {}",
        text::some_of(&in_the_way, 5)
    );
    for (path, content) in &pending {
        if *force { files::replace(path, content)? } else { files::create(path, content)? }
    }
    let problems = root.join("problems");
    let next = match new {
        None => format!("Try: judge run {}", shell_words::quote(&problems.to_string_lossy())),
        Some(name) => {
            let samples = root.join("testdata").join(name).join("sample");
            for folder in [&samples, &problems.join(name).join("submissions/accepted")] {
                std::fs::create_dir_all(folder).with_context(|| files::cannot_write(folder))?;
            }
            format!(
                "Put 1.in and 1.out in {}, then: judge run {} SOURCE",
                samples.display(),
                shell_words::quote(&problems.join(name).to_string_lossy())
            )
        }
    };
    Stream::Out.print(&format!(
        "Wrote {}. {}\n",
        text::count(pending.len(), "file"),
        text::visible(next)
    ))?;
    Ok(Status::Passed)
}
