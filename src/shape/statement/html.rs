//! Turns a saved page into text with LaTeX formulas, as the other forms of a statement are.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use crate::model::text::is_among;

const BLOCKS: &str = "p div section pre ul ol table tr h1 h2 h3 h4 h5 h6";
const EMPTY: &str = "area base br col embed hr img input link meta source track wbr";
const UNSEEN: &str = "head style script nav button select mrow svg";
/// Typeset formulas, whose source stands beside them; buttons; and AtCoder's second language.
const UNSEEN_CLASSES: &str = "katex-html MathJax MathJax_Preview MathJax_Display MJX_Assistive_MathML \
    lang-ja btn input-file output-file input-output-copier";

fn attribute(tag: &StartTag<()>, name: &str) -> String {
    let value = tag.attributes.get(name.as_bytes());
    value.map(|value| String::from_utf8_lossy(value).into_owned()).unwrap_or_default()
}

/// What stands for the start and the end of an element. Nothing does, if it is not to be read.
fn marks(name: &str, tag: &StartTag<()>) -> Option<[&'static str; 2]> {
    let class = attribute(tag, "class");
    let has_class = |list: &str| class.split(' ').any(|own| is_among(list, own));
    Some(match name {
        "script" if attribute(tag, "type").starts_with("math/tex") => ["$", "$"],
        _ if is_among(UNSEEN, name) || has_class(UNSEEN_CLASSES) => return None,
        _ if name == "var" || has_class("tex-span") => ["$", "$"],
        "annotation" => [" ", " "],
        _ if has_class("katex") => ["$", "$"],
        _ if is_among("code tt samp kbd", name) || has_class("tex-font-style-tt") => {
            ["\\texttt{", "}"]
        }
        _ if has_class("test-example-line") => ["", "\n"],
        "sub" => ["_{", "}"],
        "sup" => ["^{", "}"],
        "li" => ["\n- ", "\n"],
        "br" => ["\n", ""],
        "td" | "th" => [" & ", ""],
        _ if is_among(BLOCKS, name) => ["\n\n", "\n\n"],
        _ => ["", ""],
    })
}

pub(super) fn text(page: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    // Each open element, with what ends it if it is read.
    let (mut text, mut open) = (String::new(), Vec::<(String, Option<&str>)>::new());
    for token in Tokenizer::new_with_emitter(page, emitter).flatten() {
        let is_seen = open.last().is_none_or(|(_, end)| end.is_some());
        let nearest = || open.iter().rev().take(20);
        let is_preformatted = nearest().any(|(name, _)| name == "pre");
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name).into_owned();
                let is_inside = |mark: &str| nearest().any(|(_, end)| *end == Some(mark));
                let marks = marks(&name, &tag).filter(|_| is_seen).map(|marks| match marks {
                    ["$", _] if is_inside("$") => ["", ""],
                    ["\\texttt{", _] if is_preformatted => ["", ""],
                    ["\n\n", _] if is_inside("\n") => [" ", " "],
                    marks => marks,
                });
                text.extend(marks.map(|[start, _]| start));
                if !tag.self_closing && !is_among(EMPTY, &name) {
                    open.push((name, marks.map(|[_, end]| end)));
                }
            }
            Token::EndTag(tag) => {
                if let Some(depth) =
                    nearest().position(|(name, _)| name.as_bytes() == &tag.name[..])
                {
                    text.extend(
                        open.drain(open.len() - 1 - depth..).rev().filter_map(|(_, end)| end),
                    );
                }
            }
            Token::String(part) if is_seen => {
                let part = String::from_utf8_lossy(&part);
                text += &if is_preformatted { part } else { part.replace('\n', " ").into() };
            }
            _ => {}
        }
    }
    text
}
