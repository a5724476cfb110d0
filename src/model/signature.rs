//! A TopCoder-style method signature.

use std::str::FromStr;

use anyhow::{Context, Result, bail};
use regex_lite::Regex;
use serde::Serialize;
use strum::{Display, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Scalar {
    Int,
    Long,
    Double,
    #[strum(serialize = "String")]
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Type {
    pub scalar: Scalar,
    pub array: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Signature {
    pub class: String,
    pub method: String,
    pub parameters: Vec<Type>,
    pub returns: Type,
}

impl Type {
    /// The name in a signature, which is also Java's.
    pub(crate) fn name(self) -> String {
        format!("{}{}", self.scalar, if self.array { "[]" } else { "" })
    }

    /// Reads a type that may be followed by a parameter's name.
    fn parse(text: &str) -> Result<Self> {
        let pattern = Regex::new(r"^(int|long|double|String)\b\s*(\[\s*\])?\s*\w*$")?;
        let Some(parts) = pattern.captures(text.trim()) else {
            bail!("expected int, long, double, String or an array of one, found `{}`", text.trim());
        };
        Ok(Self { scalar: parts[1].parse()?, array: parts.get(2).is_some() })
    }
}

impl FromStr for Signature {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = Regex::new(r"^(.+?)\s+([A-Za-z_]\w*)\.([A-Za-z_]\w*)\s*\((.*)\)$")?
            .captures(text.trim())
            .context("expected the form `int Class.method(String[] words, long limit)`")?;
        let parameters = parts[4].trim().split_terminator(',').map(Type::parse);
        Ok(Self {
            class: parts[2].to_owned(),
            method: parts[3].to_owned(),
            parameters: parameters.collect::<Result<_>>()?,
            returns: Type::parse(&parts[1])?,
        })
    }
}
