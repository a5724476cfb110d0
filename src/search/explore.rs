//! Searches small inputs: drawn from a shape, and edited from the samples and from earlier inputs.
//!
//! Inputs are sorted by the kind of their answer, and each kind is edited as often as any other. So a
//! rare `Yes` is tried as much as the likely `No`. They are made in rounds, each from the answers of
//! the earlier ones, so that nothing depends on the number of workers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;
use parking_lot::Mutex;

use super::driver::{self, Miss, Source, Sweep, size_of_input};
use super::input_tester::Tester;
use super::{Basis, Description, Failure};
use crate::model::Random;
use crate::shape::{Drawer, Landmarks, SMALL_SIZE, Shape};

const ROUND: usize = 48;
/// After so many tries in a row that give nothing new, there is probably no other input.
const TRIES: usize = 1500;
/// A larger case is not edited.
const LARGEST_MODEL: usize = 4 << 10;
const MODELS_OF_A_KIND: usize = 24;
const MOST_KINDS: usize = 40;

pub(super) struct Candidate {
    pub input: Vec<u8>,
    /// Which drawer made it.
    drawer: usize,
    size: u32,
    has_large_values: bool,
}

pub(super) struct Explorer {
    drawers: Vec<Drawer>,
    seed: u64,
    made: u64,
    samples: Vec<Vec<u8>>,
    /// By the kind of their answer.
    models: BTreeMap<String, Vec<(usize, Vec<u8>)>>,
    /// The largest size that the reference is quick enough for.
    ceiling: u32,
    /// How often large values have made it too slow.
    slow_values: usize,
    /// Why the latest input could not be made.
    failure: Option<anyhow::Error>,
}

/// What was tried before, in any search.
pub(super) type Seen = HashSet<blake3::Hash>;

/// Its words, and of its numbers only the sign, or whether they are 0 or 1.
pub(super) fn kind_of(answer: &[u8]) -> String {
    let text = String::from_utf8_lossy(&answer[..answer.len().min(400)]);
    let class = |token: &'_ str| match token.parse::<f64>() {
        Ok(0.0 | 1.0 | -1.0) => token.to_owned(),
        Ok(number) => if number < 0.0 { "-" } else { "+" }.into(),
        Err(_) if token.len() <= 12 && token.starts_with(char::is_uppercase) => token.to_owned(),
        Err(_) => "word".into(),
    };
    text.split_whitespace().map(class).sorted().dedup().take(4).join(" ")
}

/// The shapes to search one after another, the surest first, and those whose inputs may well be invalid.
pub(super) fn stages(tester: &Tester, description: &Description) -> (Vec<Vec<Shape>>, Vec<Shape>) {
    let shape = description.shape.clone();
    let doubts =
        if matches!(description.basis, Basis::Stated) { Vec::new() } else { shape.doubts() };
    if tester.is_validated() {
        // A validator settles the doubts, so they are searched like the shape itself.
        let others = doubts.into_iter().flat_map(|doubt| [shape.clone(), doubt]);
        (vec![[shape.clone()].into_iter().chain(others).collect()], Vec::new())
    } else if description.rests_on_few_samples() {
        let sure = shape.shown_by(&description.texts()).map(|own| vec![own]);
        // Each breaks as little as it can, so that the doubt which is named is the one that matters.
        let nearest =
            doubts.iter().take(1).map(|doubt| doubt.shown_by(&description.texts())[1].clone());
        (sure.into(), nearest.chain([shape]).chain(doubts.clone()).collect())
    } else {
        (vec![vec![shape]], doubts)
    }
}

impl Source for Vec<Candidate> {
    fn input(&self, index: u64) -> Result<Vec<u8>, Miss> {
        Ok(self[index as usize].input.clone())
    }
}

impl Explorer {
    /// Its inputs have each of `shapes` in turn.
    pub(super) fn new(
        shapes: &[&Shape],
        description: &Description,
        landmarks: &Landmarks,
        seed: u64,
    ) -> Self {
        let is_model =
            |input: &&Vec<u8>| input.len() <= LARGEST_MODEL && shapes[0].read(input).is_ok();
        Self {
            drawers: shapes.iter().map(|shape| Drawer::new(shape, landmarks)).collect(),
            seed,
            made: 0,
            samples: description
                .inputs
                .iter()
                .filter(is_model)
                .take(MODELS_OF_A_KIND)
                .cloned()
                .collect(),
            models: BTreeMap::new(),
            ceiling: SMALL_SIZE,
            slow_values: 0,
            failure: None,
        }
    }

    /// For a search that does not try the samples themselves.
    pub(super) fn with_samples_as_models(mut self) -> Self {
        for sample in std::mem::take(&mut self.samples) {
            self.models.entry(String::new()).or_default().push((0, sample));
        }
        self
    }

    fn candidate(&mut self) -> Option<Candidate> {
        let (index, mut random) = (self.made, Random::new(self.seed, self.made));
        self.made += 1;
        let mut drawer = index as usize % self.drawers.len();
        let size = size_of_input(self.seed, index, self.ceiling);
        let kind = self
            .models
            .values()
            .nth(random.below(self.models.len()))
            .filter(|_| random.percent(45));
        let (made, has_large_values) = if let Some(models) = kind {
            let (own, model) = random.pick(models);
            drawer = drawer.max(*own);
            (self.drawers[drawer].edit(model, &mut random), true)
        } else {
            let design = self.drawers[drawer].small(&mut random, size);
            (self.drawers[drawer].draw(&design), design.has_large_values())
        };
        let is_shunned = has_large_values && random.below(1 + self.slow_values.pow(3)) > 0;
        let input =
            made.map_err(|error| self.failure = Some(error)).ok().filter(|_| !is_shunned)?;
        Some(Candidate { input, drawer, size, has_large_values })
    }

    pub(super) fn round(
        &mut self,
        most: usize,
        seen: &mut Seen,
        deadline: Option<Instant>,
    ) -> Vec<Candidate> {
        let (mut round, mut tries) = (Vec::new(), 0);
        while round.len() < most
            && tries < TRIES
            && deadline.is_none_or(|deadline| Instant::now() < deadline)
        {
            let new = self.candidate().filter(|own| seen.insert(blake3::hash(&own.input)));
            tries = if new.is_some() { 0 } else { tries + 1 };
            round.extend(new);
        }
        round
    }

    /// `kind` is none if the reference was too slow for it.
    pub(super) fn learn(
        &mut self,
        Candidate { input, drawer, size, has_large_values }: Candidate,
        kind: Option<String>,
    ) {
        match kind {
            None if has_large_values => self.slow_values += 1,
            None => self.ceiling = self.ceiling.min(size * 2 / 3).max(3),
            Some(kind) if self.models.len() < MOST_KINDS || self.models.contains_key(&kind) => {
                let models = self.models.entry(kind).or_default();
                // The samples come first, and stay.
                if models.len() == MODELS_OF_A_KIND {
                    models.remove(MODELS_OF_A_KIND / 4);
                }
                models.push((drawer, input));
            }
            Some(_) => {}
        }
    }

    /// Tries up to `most` inputs that are not among those `seen`.
    pub(super) fn find(
        mut self,
        tester: &Tester,
        seen: &mut Seen,
        most: u64,
        deadline: Instant,
    ) -> Result<Sweep<Failure>> {
        let _activity = tester.engine.begin("trying inputs", None);
        let as_candidate =
            |input| Candidate { input, drawer: 0, size: SMALL_SIZE, has_large_values: true };
        let mut round =
            std::mem::take(&mut self.samples).into_iter().map(as_candidate).collect_vec();
        seen.extend(round.iter().map(|sample| blake3::hash(&sample.input)));
        let mut all = Sweep::default();
        while all.end.is_none() && all.tried < most && !tester.engine.cancel().is_requested() {
            let room = (most - all.tried).min(ROUND as u64).min(8 + all.tried) as usize;
            round.truncate(room);
            round.extend(self.round(room - round.len(), seen, Some(deadline)));
            if round.is_empty() || Instant::now() >= deadline {
                break;
            }
            let kinds = Mutex::new(HashMap::new());
            let test = |input: Vec<u8>| {
                let (start, answer) = (Instant::now(), tester.answer(&input));
                let kind = answer
                    .as_ref()
                    .ok()
                    .map(|(answer, _)| kind_of(answer.as_deref().unwrap_or_default()));
                if kind.is_some() || tester.has_run_out(start) {
                    kinds.lock().insert(blake3::hash(&input), kind);
                }
                tester.test_with(input, Some(answer.map_err(Miss::Unusable)?))
            };
            all.add(driver::find(tester.engine, &round, 0..round.len() as u64, deadline, test));
            let mut kinds = kinds.into_inner();
            for candidate in std::mem::take(&mut round) {
                kinds
                    .remove(&blake3::hash(&candidate.input))
                    .into_iter()
                    .zip([candidate])
                    .for_each(|(kind, own)| self.learn(own, kind));
            }
        }
        let at = format!("on input {} of seed {}", all.tried, self.seed);
        all.end = all.end.map(|end| end.map_err(|error| error.context(at)));
        match self.failure {
            Some(error) if seen.is_empty() => Err(error),
            _ => Ok(all),
        }
    }
}

/// Gives `take` up to `count` inputs of the kinds that `stress` tries: small ones, and every fifth at the limits.
pub(crate) fn as_stress_would(
    description: &Description,
    landmarks: &Landmarks,
    seed: u64,
    count: usize,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let [shown, _] = description.shape.shown_by(&description.texts());
    let shape = if description.rests_on_few_samples() { &shown } else { &description.shape };
    let mut explorer =
        Explorer::new(&[shape], description, landmarks, seed).with_samples_as_models();
    let mut seen = Seen::new();
    let drawer = description.at_the_limits(landmarks);
    let mut large = drawer.iter().flat_map(|own| {
        own.extremes(seed).take(4 * count).filter_map(|design| own.draw(&design).ok())
    });
    for place in 1..=count {
        let at_the_limits = (place % 5 == 0).then(|| large.next()).flatten();
        let new = at_the_limits.filter(|input| seen.insert(blake3::hash(input)));
        match (
            new.or_else(|| Some(explorer.round(1, &mut seen, None).pop()?.input)),
            explorer.failure.take(),
        ) {
            (Some(input), _) => take(&input)?,
            (None, Some(error)) if place == 1 => return Err(error),
            (None, _) => break,
        }
    }
    Ok(())
}
