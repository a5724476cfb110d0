//! Changes that are made to every text of a report.

use super::{BaselineMark, Evidence, Report, Run, Sample};
use crate::model::{LeftOut, Sender, SourceText, text};

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Line,
    Excerpt,
    /// Of a sample, which is shown in full.
    Whole,
}

fn make_visible(content: &mut String, shape: Shape) {
    match shape {
        Shape::Line => {
            if content.len() > 4096 || !content.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
                *content = text::clipped(&*content, 4096);
            }
        }
        Shape::Excerpt => {
            let lines = content.lines().take(100).map(|line| text::clipped(line, 2048));
            *content = lines.collect::<Vec<_>>().join("\n");
        }
        // Escapes may have made it several times as long as it was.
        Shape::Whole => *content = text::whole(content.as_bytes(), 8 * text::LARGEST_WHOLE),
    }
}

impl Run {
    /// Edits what judge, a compiler or the program has said.
    pub(super) fn edit_messages(&mut self, edit: &dyn Fn(&mut String, Shape)) {
        let line = |content| edit(content, Shape::Line);
        let excerpt = |content| edit(content, Shape::Excerpt);
        self.message.iter_mut().chain(&mut self.points.score_error).for_each(excerpt);
        self.points.groups.iter_mut().flat_map(|group| &mut group.message).for_each(line);
        for case in &mut self.cases {
            case.message.iter_mut().for_each(line);
            let Some(found) = case.evidence.as_deref_mut() else { continue };
            found.sample_output.iter_mut().for_each(|content| edit(content, Shape::Whole));
            let Evidence { input_file, cause, cause_file, .. } = found;
            [input_file, cause, cause_file].into_iter().flatten().for_each(line);
            let Evidence { input, output, diff, stderr, dialogue, .. } = found;
            [input, output, diff, stderr, dialogue].into_iter().flatten().for_each(excerpt);
            let Evidence { explanation, diagnosis, discreet_diagnosis, .. } = found;
            [explanation, diagnosis, discreet_diagnosis].into_iter().flatten().for_each(excerpt);
        }
    }
}

impl Report {
    /// Escapes and bounds every text, since a saved report may come from anywhere.
    pub(crate) fn make_visible(&mut self) {
        fn line(content: &mut String) {
            make_visible(content, Shape::Line);
        }
        fn of_sender(sender: Option<&mut Sender>) {
            if let Some(Sender { name, id, .. }) = sender {
                id.iter_mut().chain([name]).for_each(line);
            }
        }
        self.warnings.iter_mut().for_each(line);
        line(&mut self.folder);
        for (mut header, mut tests) in std::mem::take(&mut self.coverage) {
            tests.iter_mut().chain([&mut header]).for_each(line);
            self.coverage.insert(header, tests);
        }
        for LeftOut { path, reason, problem, contestant, sender, .. } in &mut self.left_out {
            of_sender(sender.as_mut());
            [problem, contestant].into_iter().flatten().chain([path, reason]).for_each(line);
        }
        if let Some(BaselineMark { path, gone, fails_on: _ }) = &mut self.baseline {
            gone.iter_mut().flatten().chain([path]).for_each(line);
        }
        for problem in &mut self.problems {
            line(&mut problem.name);
            problem.sample_names.iter_mut().flatten().for_each(line);
            for Sample { name, input, answer } in &mut problem.samples {
                line(name);
                input.iter_mut().chain(answer).for_each(|text| make_visible(text, Shape::Whole));
            }
        }
        for run in &mut self.runs {
            let Run { contestant, language, time_limit_origin: origin, rerun, shrink, .. } = run;
            [contestant, language, origin, rerun, shrink].into_iter().flatten().for_each(line);
            [&mut run.problem, &mut run.submission].into_iter().for_each(line);
            run.points.groups.iter_mut().for_each(|group| line(&mut group.name));
            run.cases.iter_mut().for_each(|case| line(&mut case.name));
            of_sender(run.handed_in.sender.as_deref_mut());
            run.handed_in.contestant_id.iter_mut().for_each(line);
            for SourceText { name, text } in &mut run.handed_in.sources {
                line(name);
                make_visible(text, Shape::Whole);
            }
            run.edit_messages(&make_visible);
        }
    }
}
