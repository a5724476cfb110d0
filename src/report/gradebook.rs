//! A row for each person, and a column for each problem.

use std::io::Write;

use anyhow::Result;

use super::csv::as_text;

use crate::grading::{Class, Grade, Student, Unknown};
use crate::model::text;

const LAST_COLUMNS: [&str; 3] = ["total", "notes", "id"];

fn remarks(grade: &Grade) -> Vec<String> {
    let mut remarks = Vec::new();
    match (&grade.points, grade.run) {
        (Err(Unknown { reason, detail: Some(detail) }), _) => {
            remarks.push(format!("{reason} ({detail})"))
        }
        (Err(Unknown { reason, .. }), _) => remarks.push(reason.clone()),
        (Ok(_), None) => remarks.push("nothing handed in".into()),
        (Ok(_), Some(run)) if run.is_unbuilt() => remarks.push("does not compile".into()),
        (Ok(_), Some(_)) => {}
    }
    if let Some(run) = grade.run {
        remarks.extend(run.handed_in.late.then(|| "late".into()));
        remarks.extend(run.reuse_note());
        if grade.attempts > 1 {
            remarks.push(format!("{} counts, of {} attempts", run.file_name(), grade.attempts));
        }
    }
    remarks
}

fn notes(student: &Student) -> String {
    let mut notes = Vec::from_iter(student.is_stranger.then(|| "not on the roster".to_owned()));
    let all: Vec<_> = student.grades.iter().map(remarks).collect();
    if all.len() > 1 && all.iter().all(|own| *own == all[0]) {
        notes.extend_from_slice(&all[0]);
    } else {
        let own = student.grades.iter().zip(all).filter(|(_, own)| !own.is_empty());
        notes.extend(own.map(|(grade, own)| format!("{}: {}", grade.problem, own.join(", "))));
    }
    for (what, paths) in
        [("ignored", student.ignored_files()), ("not counted", student.other_work())]
    {
        let names: Vec<_> = paths.iter().filter_map(|path| path.rsplit('/').next()).collect();
        if !names.is_empty() {
            notes.push(format!("{what}: {}", text::some_of(&names, 3)));
        }
    }
    for file in student.work.files.iter().filter(|file| file.needs_attention) {
        if student.grades.iter().all(|grade| grade.waits_for != Some(file)) {
            notes.push(format!("{} was not judged, since {}", file.path, file.reason));
        }
    }
    notes.join(" | ")
}

pub(super) fn write(class: &Class, out: &mut dyn Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let headings = class.problems.iter().map(|&name| {
        let is_taken = name == "contestant" || LAST_COLUMNS.contains(&name);
        if is_taken { format!("{name} (problem)") } else { as_text(name) }
    });
    let first = std::iter::once("contestant".to_owned());
    table.write_record(first.chain(headings).chain(LAST_COLUMNS.map(String::from)))?;
    let number = |points: Option<f64>| points.map(|points| text::score(points, None));
    for student in &class.students {
        let mut row = vec![Some(student.name.clone())];
        row.extend(student.grades.iter().map(|grade| number(grade.points.clone().ok())));
        row.extend([number(student.total()), Some(notes(student)), student.id.map(Into::into)]);
        table.write_record(row.iter().map(|cell| as_text(cell.as_deref().unwrap_or_default())))?;
    }
    Ok(table.flush()?)
}
