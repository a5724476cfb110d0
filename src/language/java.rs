//! What the JVM needs to know of a source: the name of its file, and the class to start.

use super::patterns::{self, bare_code};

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
    let landmark = patterns::get(
        r"[{};]|\bpackage\s+(?<package>[^\s;]+)|\bpublic\b|(?:^|[^.\w])(?:class|interface|enum|record)\s+(?<class>[^\s{}()<>;.,]+)|(?<main>\bvoid\s+main\s*\(\s*(?:final\s+)?(?:java\.lang\.)?String)",
    );
    let code = bare_code(source).replace('{', "{ ").replace('}', "} ").replace(';', "; ");
    let mut outline = Outline::default();
    let (mut scopes, mut declared, mut is_public) = (Vec::new(), None, false);
    for found in landmark.captures_iter(&code) {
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

/// The class that holds the `main` of a Kotlin source, whose file has this stem.
pub(crate) fn kotlin_main_class(source: &[u8], stem: &str) -> Option<String> {
    let code = bare_code(source);
    let start = patterns::get(r"\bfun\s+main\s*\(").find(&code)?.start();
    let before = &code[..start];
    let is_top_level =
        |at: usize| code[..at].matches('{').count() == code[..at].matches('}').count();
    let class = if is_top_level(start) {
        let text = String::from_utf8_lossy(source);
        let stated = patterns::get(r#"@file:JvmName\("(\w+)"\)"#).captures(&text);
        let mut letters = stem.chars().map(|c| if c.is_alphanumeric() { c } else { '_' });
        let first = letters.next()?.to_uppercase();
        stated
            .map_or(format!("{first}{}Kt", String::from_iter(letters)), |found| found[1].to_owned())
    } else {
        let pattern = patterns::get(r"\b(?:object|class)\s+(\w+)");
        let declared: Vec<_> =
            pattern.captures_iter(before).filter_map(|found| found.get(1)).collect();
        declared.iter().rfind(|name| is_top_level(name.start()))?.as_str().to_owned()
    };
    let package = patterns::get(r"(?m)^\s*package\s+([\w.]+)").captures(&code);
    Some(package.map_or(String::new(), |found| format!("{}.", &found[1])) + &class)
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
