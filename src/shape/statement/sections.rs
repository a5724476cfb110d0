//! Brings Markdown, LaTeX, HTML and pasted text into one form, and divides that by its headings.

use std::cmp::Reverse;
use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::Regex;

use super::html;

/// They enclose text that stands for itself.
pub(super) const QUOTES: [char; 2] = ['\u{1}', '\u{2}'];

const MOST_MACROS: usize = 50;
/// Without markup. No statement is a tenth as long, so the rest is samples or comments.
const LONGEST_TEXT: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Legend,
    Input,
    Output,
    Constraints,
    Scoring,
    Examples,
}

/// Without a number, a colon or marks of emphasis.
const HEADINGS: &[(Section, &str)] = &[
    (
        Section::Input,
        "input, inputs, input format, input specification, input description, input data, the input, input and output, input file, indata, invoer, eingabe, entrada, masukan, входные данные, формат входных данных, 入力",
    ),
    (
        Section::Output,
        "output, outputs, output format, output specification, output description, output data, the output, output file, interaction, utdata, uitvoer, ausgabe, salida, keluaran, выходные данные, формат выходных данных, 出力",
    ),
    (
        Section::Constraints,
        "constraints, constraint, limits, input limits, input constraints, restrictions, bounds, assumptions, begränsningar, ограничения, 制約",
    ),
    (
        Section::Scoring,
        "scoring, subtasks, subtask, grading, partial score, test groups, constraints and scoring, poängsättning, система оценки",
    ),
    (
        Section::Examples,
        "example, examples, sample, samples, sample input, example input, sample output, example output, note, notes",
    ),
    (Section::Legend, "problem statement, problem, statement, description, task"),
];

type Rewrites = LazyLock<Vec<(Regex, &'static str)>>;

fn compiled(table: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    table
        .iter()
        .map(|(pattern, new)| (Regex::new(pattern).expect("the pattern is valid"), *new))
        .collect()
}

static OF_LATEX: Rewrites = LazyLock::new(|| {
    compiled(&[
        (r"(?m)^\s*%.*\n|([^\\])%.*", "$1"),
        (r"\\(?:sub)*section\*?\s*\{([^{}]*)\}", "\n\n$1\n\n"),
        (
            r"\\(Input|Output)File\b|\\(Constraints|Scoring|Interaction|Examples?|Notes?)\b",
            "\n\n$1$2\n\n",
        ),
        (r"\\begin\{problem\}.*", ""),
        (r"\\(?:begin|end)\{[^{}]*\}(?:\{[^{}]*\}|\[[^\]]*\])?|\\\\|\\hline", "\n\n"),
        (r"\\item\b", "\n- "),
        (
            r"\\(?:footnote|includegraphics|illustration|caption|label)(?:\[[^\]]*\])?(?:\{(?:[^{}]|\{[^{}]*\})*\})+",
            "",
        ),
        (r"``([^`]{1,60}?)''|`([^`\n]{1,40}?)'", "\u{1}$1$2\u{2}"),
    ])
});

/// A page's typeset formulas come apart when they are copied: each index and exponent gets a line.
static OF_PASTED: Rewrites = LazyLock::new(|| {
    compiled(&[
        (" ?\n([^\n]{1,12})\n\u{200b}\n ", "_{$1}"),
        (r"([\d)]) \n(-?\d{1,2})\n ", "$1^{$2}"),
        ("\n? ?\u{e020}\n=", "≠"),
    ])
});

/// Or an exponent just follows its base, so that `10^5` has become `105`.
static OF_FLATTENED: Rewrites = LazyLock::new(|| compiled(&[(r"\b10([3-9]|1[0-8])\b", "10^{$1}")]));

/// A command without arguments that the statement defines, often for a limit.
static MACRO: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\\(?:(?:re)?newcommand|def)\{?(\\[A-Za-z]+)\}?\{((?:[^{}#]|\{[^{}#]{0,20}\}){1,40})\}",
    )
    .expect("the pattern is valid")
});

/// These come before the text is divided.
static OF_LINES: Rewrites = LazyLock::new(|| {
    compiled(&[
        (r"(?im)^\s*(?:in|out)put:?\s+standard (?:in|out)put\s*$", ""),
        (r"(?m)^\s*(?:```|~~~).*|^Copy$", ""),
        (r"(?m)^(Input|Output)Copy$", "$1"),
        (r"(\S)(Sample Input \d)", "$1\n$2"),
        (
            r"(?m)^[ \t#*_]*(Input|Output|Constraints)(?: [Ff]ormat)?(?::[*_]*|[*_]+:) +(\S)",
            "\n$1\n$2",
        ),
    ])
});

/// These would damage a sample.
static OF_PROSE: Rewrites = LazyLock::new(|| {
    compiled(&[
        (r"(?m)([\d}])\n\.( |$)", "$1.$2"),
        (r"(\d) ?\*\* ?(\d)", "$1^$2"),
        (r"\*\*|__|(^|\s)\*(\w+)\*", "$1$2"),
        (r"\\(?:color|textcolor)\{[^{}]*\}", ""),
        (r"\$+", "$$"),
        (r"\^[{ ]*(?:\\[a-z]+[{ ]*)?(?:th|st|nd|rd)[} ]*\$|\$:th\b", "$$-th"),
        (r"\bi\.e\.", "that is"),
        (r"\be\.g\.", "such as"),
        (r"\bwon['’]t\b", "will not"),
        (r"\b(can)(?:['’]|no)t\b|n['’]t\b", "$1 not"),
        (r"\\verb\+([^+\n]*)\+|\\verb\|([^|\n]*)\||\\verb!([^!\n]*)!", "\u{1}$1$2$3\u{2}"),
        (
            r"\\(?:texttt|mathtt|t|code)\s*\{((?:[^{}]|\{[^{}]*\})*)\}|\{\\tt\s+([^{}]*)\}",
            "\u{1}$1$2\u{2}",
        ),
        (r#"`([^`\n]{1,80})`|"([^"\n]{1,40})"|[“«‘]([^\n]{1,40}?)[”»’]"#, "\u{1}$1$2$3\u{2}"),
        (r"(^|[\s(,={-])'([^\s']{1,20}| )'", "$1\u{1}$2\u{2}"),
    ])
});

fn rewritten(text: String, rewrites: &Rewrites) -> String {
    rewrites.iter().fold(text, |text, (pattern, new)| pattern.replace_all(&text, *new).into_owned())
}

fn start_of(text: &str) -> &str {
    let end = (0..=LONGEST_TEXT.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    &text[..end.unwrap_or(0)]
}

fn plain(source: &str) -> String {
    let has = |marks: &[&str]| marks.iter().any(|mark| source.contains(mark));
    let mut text = source
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(|c: char| QUOTES.contains(&c) || c.is_whitespace() && !c.is_ascii(), " ");
    if has(&["</p>", "</div>", "</li>", "</html>", "</P>", "</HTML>"])
        && !has(&["\n## ", "\\section"])
    {
        return rewritten(start_of(&html::text(&text)).into(), &OF_LINES);
    }
    text.truncate(start_of(&text).len());
    if has(&["\\section", "\\begin{problem}", "\\InputFile", "\\problemname"]) {
        let macros = MACRO
            .captures_iter(start_of(source))
            .take(MOST_MACROS)
            .map(|found| (found[1].to_owned(), found[2].to_owned()));
        text = MACRO.replace_all(&text, "").into_owned();
        // The longest first, since one name may start another.
        for (name, body) in macros
            .filter(|(_, body)| body.contains(|c: char| c.is_ascii_digit()))
            .sorted_by_key(|(name, _)| Reverse(name.len()))
        {
            text = if text.len() < 2 * LONGEST_TEXT { text.replace(&name, &body) } else { text };
        }
        text = rewritten(text, &OF_LATEX);
    } else {
        let tags = [
            ("<sub>", "_{"),
            ("<sup>", "^{"),
            ("</sub>", "}"),
            ("</sup>", "}"),
            ("&lt;", "<"),
            ("&le;", "≤"),
        ];
        text = tags
            .iter()
            .fold(rewritten(text, &OF_PASTED), |text, (old, new)| text.replace(old, new));
        if !text.contains(['^', '$', '\\']) && text.contains('≤') {
            let restored = |line: &str| {
                if line.contains('≤') || line.contains("exceed") {
                    rewritten(line.into(), &OF_FLATTENED)
                } else {
                    line.into()
                }
            };
            text = text.split_inclusive('\n').map(restored).collect();
        }
    }
    rewritten(text, &OF_LINES)
}

fn title_of(line: &str) -> String {
    line.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()
}

fn heading(line: &str) -> Option<Section> {
    let title = title_of(line);
    // The end of a sentence may be alone on its line too.
    let is_set_off = !line.trim_end().ends_with(['.', ','])
        && !line.trim_start().starts_with(char::is_lowercase);
    let words = title.split(' ').collect_vec();
    if is_set_off && words.len() <= 5 && words.iter().any(|word| word.starts_with("explanation")) {
        return Some(Section::Examples);
    }
    let known = HEADINGS.iter().find(|(_, titles)| titles.split(", ").any(|own| own == title));
    known.filter(|_| is_set_off || line.trim() == title).map(|(section, _)| *section)
}

#[derive(Default)]
pub(super) struct Sections([String; 6]);

impl Sections {
    pub(super) fn of(source: &str) -> Self {
        let (mut all, mut section) = (Self::default(), Section::Legend);
        let mut have_text = [false; 6];
        for line in plain(source).lines() {
            let is_seen = |own: Section| have_text[own as usize];
            match heading(line) {
                // An example has an input and an output of its own.
                Some(own @ (Section::Input | Section::Output))
                    if is_seen(own) && is_seen(Section::Output) =>
                {
                    section = Section::Examples;
                }
                Some(Section::Scoring) if section == Section::Scoring => {}
                Some(own) => section = own,
                None => {}
            }
            let is_kept =
                heading(line).is_none() || matches!(section, Section::Examples | Section::Scoring);
            have_text[section as usize] |= is_kept && !line.trim().is_empty();
            all.0[section as usize].extend([if is_kept { line } else { "" }, "\n"]);
        }
        for section in (0..all.0.len()).filter(|&own| own != Section::Examples as usize) {
            all.0[section] = rewritten(std::mem::take(&mut all.0[section]), &OF_PROSE);
        }
        if all.get(Section::Input).trim().is_empty() {
            let legend = &mut all.0[Section::Legend as usize];
            let mention = ["first line", "he input", "nput c"]
                .iter()
                .filter_map(|words| legend.find(words))
                .min();
            let start = mention.map(|at| legend[..at].rfind(['\n', '.']).map_or(0, |end| end + 1));
            all.0[Section::Input as usize] = legend.split_off(start.unwrap_or(legend.len()));
        }
        all
    }

    pub(super) fn get(&self, section: Section) -> &str {
        &self.0[section as usize]
    }

    pub(super) fn all(&self) -> String {
        self.0.concat()
    }

    /// The inputs of its examples, without empty lines.
    pub(super) fn samples(&self) -> Vec<Vec<u8>> {
        let (mut samples, mut is_open) = (Vec::<Vec<u8>>::new(), false);
        for line in
            self.get(Section::Examples).lines().map(str::trim).filter(|line| !line.is_empty())
        {
            if heading(line).is_some() {
                is_open = title_of(line).ends_with("input") && !line.contains("xplanation");
                samples.extend(is_open.then(Vec::new));
            } else if let Some(sample) = samples.last_mut().filter(|_| is_open) {
                sample.extend(line.bytes().chain([b'\n']));
            }
        }
        samples.retain(|sample| !sample.is_empty());
        samples
    }
}
