//! The named constants of an ICPC package.

use std::collections::BTreeMap;

use bstr::ByteSlice;

#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct Constants(pub BTreeMap<String, String>);

impl Constants {
    /// Replaces each `{{name}}`. Unknown names stay.
    pub(crate) fn substitute(&self, text: &[u8]) -> Vec<u8> {
        let (mut done, mut rest) = (Vec::with_capacity(text.len()), text);
        while let Some((before, after)) = rest.split_once_str("}}") {
            let known = before.rsplit_once_str("{{").and_then(|(lead, name)| {
                Some((lead, self.0.get(str::from_utf8(name).ok()?)?.as_bytes()))
            });
            let (lead, value) = known.unwrap_or((before, b"}}"));
            done.extend([lead, value].concat());
            rest = after;
        }
        done.extend(rest);
        done
    }
}
