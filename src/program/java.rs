//! What Java needs to know of a source: the name of its file, and the class to start.

use std::sync::LazyLock;

use regex_lite::Regex;

/// The source of a C-like language without its comments and literals.
pub(crate) fn bare_code(source: &[u8]) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'"#,
        )
        .expect("a valid pattern")
    });
    NOISE.replace_all(&String::from_utf8_lossy(source), " ").into_owned()
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Outline {
    /// With its final dot.
    pub package: String,
    /// The file must be named after it.
    pub public_class: Option<String>,
    /// The full name of the class with a `main` method.
    pub main_class: Option<String>,
}

pub(crate) fn outline(source: &[u8]) -> Outline {
    static LANDMARK: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"[^\s{}()<>;.,]+";
        let pattern = format!(
            r"[{{}};]|\bpackage\s+(?<package>[^\s;]+)|\bpublic\b|(?:^|[^.\w])(?:class|interface|enum|record)\s+(?<class>{name})|(?<main>\bvoid\s+main\s*\(\s*(?:final\s+)?(?:java\.lang\.)?String)"
        );
        Regex::new(&pattern).expect("a valid pattern")
    });
    let code = bare_code(source).replace('{', "{ ").replace('}', "} ").replace(';', "; ");
    let mut outline = Outline::default();
    let (mut scopes, mut declared, mut is_public) = (Vec::new(), None, false);
    for found in LANDMARK.captures_iter(&code) {
        if let Some(package) = found.name("package") {
            outline.package = format!("{}.", package.as_str());
        } else if let Some(class) = found.name("class") {
            declared = Some(class.as_str().to_owned());
            if is_public && scopes.is_empty() {
                outline.public_class.clone_from(&declared);
            }
        } else if found.name("main").is_some() {
            let classes: Vec<String> = scopes.iter().flatten().cloned().collect();
            // The public class's own `main` wins over a helper's.
            if outline.main_class.is_none() || classes == outline.public_class.as_slice() {
                outline.main_class = Some(format!("{}{}", outline.package, classes.join("$")));
            }
        } else {
            match &found[0] {
                "{" => scopes.push(declared.take()),
                "}" => drop(scopes.pop()),
                _ => {}
            }
            is_public = &found[0] == "public";
        }
    }
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_nested_classes_do_not_mislead() {
        let source = br#"package a.b; // public class Old {
            class Helper { char c = '{'; Object o = Helper.class; public static class In {} }
            public final class Solver { String s = "} class X {";
                static class Inner { public static void main(String... a) {} } }"#;
        let expected = Outline {
            package: "a.b.".into(),
            public_class: Some("Solver".into()),
            main_class: Some("a.b.Solver$Inner".into()),
        };
        assert_eq!(outline(source), expected);
    }
}
