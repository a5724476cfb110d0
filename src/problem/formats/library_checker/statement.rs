//! Turns a `task.md`, which is a template in two languages, into Markdown in English.

use std::collections::BTreeMap;

use toml::Value;

pub(super) fn render(template: &str, params: &BTreeMap<String, Value>) -> String {
    let mut pieces = template.split("@{");
    let (mut text, mut is_english) = (pieces.next().unwrap_or_default().to_owned(), true);
    for piece in pieces {
        let (command, rest) = piece.split_once('}').unwrap_or(("", piece));
        let value = match command.split_once('.') {
            Some(("lang", language)) => {
                is_english = matches!(language, "en" | "end");
                String::new()
            }
            Some(("keyword", heading)) => heading.to_owned(),
            Some(("param", name)) => match params.get(name) {
                Some(Value::String(text)) => text.clone(),
                other => other.map_or(name.to_owned(), Value::to_string),
            },
            _ => String::new(),
        };
        if is_english {
            text.extend([&value, rest]);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_english_stays_and_parameters_get_their_values() {
        let params = BTreeMap::from([("MOST".to_owned(), Value::Integer(1000))]);
        let template = "## @{keyword.input}\n@{lang.ja}x@{param.MOST}@{lang.en}Sum.@{lang.end} $n < @{param.MOST}$@{example.a}";
        assert_eq!(render(template, &params), "## input\nSum. $n < 1000$");
    }
}
