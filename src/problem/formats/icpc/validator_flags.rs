//! The arguments of the default output validator.

use anyhow::{Context, Result, bail, ensure};

use crate::model::{Comparison, Layout, Tolerance};

pub(super) fn comparison(arguments: &[String], is_legacy: bool) -> Result<Comparison> {
    let mut rules = Comparison { layout: Layout::Tokens, ignore_case: true, tolerance: None };
    let mut arguments = arguments.iter();
    while let Some(flag) = arguments.next() {
        let (is_absolute, is_relative) = match flag.as_str() {
            "case_sensitive" => {
                rules.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                rules.layout = Layout::Exact;
                continue;
            }
            "float_tolerance" => (true, true),
            "float_absolute_tolerance" => (true, false),
            "float_relative_tolerance" => (false, true),
            _ => bail!("the default output validator has no argument `{flag}`"),
        };
        let error = (arguments.next().and_then(|text| text.parse().ok()))
            .filter(|error: &f64| error.is_finite() && *error >= 0.0)
            .with_context(|| format!("{flag} needs a number that is at least 0"))?;
        let tolerance = rules.tolerance.get_or_insert(Tolerance {
            absolute: None,
            relative: None,
            covers_integers: true,
        });
        for (is_set, bound) in
            [(is_absolute, &mut tolerance.absolute), (is_relative, &mut tolerance.relative)]
        {
            // Legacy groups add to the problem's flags, and the last one wins.
            let repeats = is_set && bound.replace(error).is_some();
            ensure!(is_legacy || !repeats, "{flag} sets a tolerance that is already set");
        }
    }
    Ok(rules)
}
