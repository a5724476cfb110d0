//! Gives a TopCoder-style class, which has no entry point, a program to run in.

use regex_lite::Regex;

use super::java;
use crate::model::{Scalar, Signature, Type};

/// The name and the text of the file to start from.
pub(crate) struct Driver {
    pub name: &'static str,
    pub text: String,
}

fn has(pattern: &str, code: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(code))
}

const READS_INPUT: &str =
    r"\b(stdin|fileinput)\b|(^|[^.\w])(input|open)\s*\(|\bos\.read\b|\biter\(input\b";

/// Whether a source looks like a whole solution rather than a library.
pub(crate) fn is_solution(source: &[u8], signature: Option<&Signature>) -> bool {
    let code = String::from_utf8_lossy(source);
    has(READS_INPUT, &code)
        || has(r"\bmain\s*\(|readFileSync", &code)
        || signature.is_some_and(|signature| code.contains(&signature.method))
}

/// C++ without the blocks that only its author's own build turns on, such as `#ifdef LOCAL`.
fn without_local_blocks(code: &str) -> String {
    let is_defined = |name: &str| {
        name == "ONLINE_JUDGE"
            || name.starts_with("__")
            || has(&format!(r"#\s*define\s+{name}\b"), code)
    };
    // For each open conditional: whether its current branch is compiled, if that is known.
    let mut branches: Vec<Option<bool>> = Vec::new();
    let is_kept = |line: &&str| {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
        let words: Vec<_> =
            directive.split(['(', ')', ' ', '\t']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["ifdef", name] | ["if", "defined", name] => branches.push(Some(is_defined(name))),
            ["ifndef", name] | ["if", "!defined", name] => branches.push(Some(!is_defined(name))),
            ["if", ..] => branches.push((words[1..] == ["0"]).then_some(false)),
            ["else" | "elif", ..] => {
                branches.last_mut().into_iter().for_each(|last| *last = last.map(|is_on| !is_on))
            }
            ["endif", ..] => drop(branches.pop()),
            _ => {}
        }
        !branches.contains(&Some(false))
    };
    code.lines().filter(is_kept).collect::<Vec<_>>().join("\n")
}

/// The driver for `source`, if it defines the signature's class and is not a program already.
pub(crate) fn for_source(
    language: &str,
    file_name: &str,
    source: &[u8],
    signature: &Signature,
) -> Option<Driver> {
    let defines_class =
        |code: &str| has(&format!(r"\b(class|struct)\s+{}\b", signature.class), code);
    match language {
        "cpp" => {
            let code = without_local_blocks(&java::bare_code(source));
            (defines_class(&code) && !has(r"\bmain\s*\(", &code)).then(|| cpp(file_name, signature))
        }
        "java" => {
            let outline = java::outline(source);
            (defines_class(&java::bare_code(source)) && outline.main_class.is_none())
                .then(|| java(&outline.package, signature))
        }
        "python3" => {
            let noise = r#"(?s:""".*?"""|'''.*?''')|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|#.*|\bimport\b[^;\n]*"#;
            let source = String::from_utf8_lossy(source);
            let code = Regex::new(noise).ok()?.replace_all(&source, "");
            // Any Python file runs, so a program is told by its reading the input.
            (defines_class(&code) && !has(READS_INPUT, &code)).then(|| python(signature))
        }
        _ => None,
    }
}

fn cpp_type(kind: Type) -> String {
    let scalar = match kind.scalar {
        Scalar::Int => "int",
        Scalar::Long => "long long",
        Scalar::Double => "double",
        Scalar::String => "std::string",
    };
    if kind.array { format!("std::vector<{scalar}>") } else { scalar.into() }
}

fn cpp(file_name: &str, Signature { class, method, parameters, returns }: &Signature) -> Driver {
    let names: Vec<_> = (0..parameters.len()).map(|index| format!("argument{index}")).collect();
    let reads = parameters
        .iter()
        .zip(&names)
        .map(|(kind, name)| format!("{} {name}{{}}; read({name}); ", cpp_type(*kind)));
    // Static, because a class may hold arrays that are too large for any stack.
    let call = format!(
        "static Solution solution; {} value = solution.{method}({}); result = text(value);",
        cpp_type(*returns),
        names.join(", ")
    );
    let text = include_str!("drivers/driver.cpp")
        .replace("/*READ*/", &reads.collect::<String>())
        .replace("/*CALL*/", &call)
        + &format!(
            "#include \"{file_name}\"\nsigned main() {{ judge_driver::solve<{class}>(); }}\n"
        );
    Driver { name: "judge_driver.cpp", text }
}

fn java(package: &str, Signature { class, method, parameters, returns }: &Signature) -> Driver {
    let types: Vec<_> = parameters.iter().map(|kind| format!("{}.class", kind.name())).collect();
    let arguments: Vec<_> = parameters
        .iter()
        .zip(0..)
        .map(|(kind, at)| format!("({}) arguments[{at}]", kind.name()))
        .collect();
    let call = format!(
        "{} result = new {class}().{method}({}); return result;",
        returns.name(),
        arguments.join(", ")
    );
    let header =
        package.strip_suffix('.').map(|name| format!("package {name}; ")).unwrap_or_default();
    let text = include_str!("drivers/JudgeDriver.java")
        .replace("/*TYPES*/", &types.join(", "))
        .replace(r#"throw new UnsupportedOperationException("replaced by the call");"#, &call);
    Driver { name: "JudgeDriver.java", text: header + &text }
}

fn python(Signature { class, method, parameters, returns }: &Signature) -> Driver {
    let kinds: Vec<_> =
        [returns].into_iter().chain(parameters).map(|kind| format!("'{}'", kind.name())).collect();
    let call = format!("\nmain('{class}', '{method}', {})\n", kinds.join(", "));
    Driver {
        name: "judge_driver.py",
        text: include_str!("drivers/judge_driver.py").to_owned() + &call,
    }
}
