//! The choices that make an input what it is, at any size: a star or a path, sorted or all equal.

use itertools::Itertools;
use strum::VariantArray;

use super::Drawer;
use super::guide::Role;
use crate::model::Random;
use crate::shape::{FieldId, ROOT, Rule, SMALL_SIZE};
use crate::solvers::FULL_SIZE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// No size is more than this above its least.
    Small(u32),
    /// The largest sizes are this part of their limits, and the others may reach theirs.
    Part(f64),
}

/// Where a size lies within what is allowed.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub(super) enum Extent {
    Most,
    Least,
    /// So that a product of two is as large as either may be.
    Root,
    Half,
    Few,
    Any,
}

/// How one field's numbers are spread. The extremes come first.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub(super) enum Spread {
    Uniform,
    Highest,
    Lowest,
    Rising,
    Falling,
    /// Neighbours from the lowest on.
    Steps,
    /// Three values, so many are equal.
    Tiny,
    Extremes,
    Alternating,
    NearHighest,
    Middle,
    Same,
    Small,
    /// Every number of digits is as likely.
    AnyMagnitude,
    Primes,
    /// Powers and squares, and their neighbours.
    Round,
    /// They fall into one bucket of the usual hash tables.
    Colliding,
    /// The constants of the sources, and their neighbours.
    Landmarks,
    /// Near one value.
    Cluster,
    /// Made from earlier values: the same, a sum, a multiple.
    Echo,
    /// Each value has a spread of its own.
    Mixed,
}

/// How one field's words are spelt.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub(super) enum Texture {
    Any,
    OneLetter,
    Mostly,
    Periodic,
    /// In a grid: one corridor that winds through all rows.
    Snake,
    TwoLetters,
    /// All the letters in order, each as often.
    Rising,
    Runs,
    Palindrome,
    FewLetters,
    Landmarks,
    /// An earlier word, with at most a few changes.
    Echo,
}

#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub(super) enum Structure {
    /// Pairs of indices are drawn like other numbers, unless they must be a graph.
    Loose,
    Path,
    Star,
    Caterpillar,
    Balanced,
    /// A path with a star at its end.
    Broom,
    Deep,
    Random,
}

/// Which forms the lines of a list have, if there are several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Forms {
    Any,
    Mostly(usize),
    /// This one in the first half, and the others after it.
    FirstHalf(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Manner {
    pub extent: Extent,
    /// In the place of `extent`: from 0 for the least size to 1 for the greatest, by equal factors.
    pub position: Option<f64>,
    pub spread: Spread,
    pub texture: Texture,
    /// Which of its letters or listed words comes first.
    pub favourite: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Design {
    pub(crate) scale: Scale,
    pub(super) seed: u64,
    /// One for each field.
    pub(super) manners: Vec<Manner>,
    pub(super) structure: Structure,
    /// Vertices get other names, and edges another order.
    pub(super) shuffles: bool,
    /// Edges come from the leaves towards the root.
    pub(super) is_reversed: bool,
    pub(super) forms: Forms,
    /// The rows share a sum equally. Otherwise the first take all that they can.
    pub(super) shares_evenly: bool,
}

/// One way in which a design differs from another.
#[derive(Clone)]
enum Change {
    Extent(FieldId, Extent),
    Spread(Vec<FieldId>, Spread),
    Texture(Vec<FieldId>, Texture, usize),
    Structure(Structure, bool, bool),
    Forms(Forms),
    Greed,
}

impl Design {
    pub(crate) fn at(&self, scale: Scale) -> Self {
        Self { scale, ..self.clone() }
    }

    /// Whether a value may be far above the sizes. A brute force may then take too long.
    pub(crate) fn has_large_values(&self) -> bool {
        let is_modest = |manner: &Manner| MODEST.contains(&manner.spread);
        !self.manners.iter().all(is_modest)
    }

    fn with(mut self, change: &Change) -> Self {
        match change {
            &Change::Extent(field, extent) => {
                self.manners[field] = Manner { extent, position: None, ..self.manners[field] };
            }
            Change::Spread(fields, spread) => {
                fields.iter().for_each(|&field| self.manners[field].spread = *spread);
            }
            Change::Texture(fields, texture, favourite) => fields.iter().for_each(|&field| {
                let manner = &mut self.manners[field];
                (manner.texture, manner.favourite) = (*texture, *favourite);
            }),
            &Change::Structure(structure, shuffles, is_reversed) => {
                (self.structure, self.shuffles, self.is_reversed) =
                    (structure, shuffles, is_reversed);
            }
            Change::Forms(forms) => self.forms = *forms,
            Change::Greed => self.shares_evenly ^= true,
        }
        self
    }
}

const MODEST: &[Spread] = &[Spread::Tiny, Spread::Small, Spread::Steps, Spread::Lowest];

impl Drawer {
    fn fields_where(&self, is_wanted: impl Fn(FieldId, Role) -> bool) -> Vec<FieldId> {
        (0..self.guides.len()).filter(|&field| is_wanted(field, self.guides[field].role)).collect()
    }

    /// A small input. Most have small values too, where mistakes show soonest and read best.
    pub(crate) fn small(&self, random: &mut Random, size: u32) -> Design {
        use Spread::{Echo, Extremes, Landmarks, Mixed, Small, Tiny, Uniform};
        let usual = [Tiny, Small, Small, Uniform, Mixed, Mixed, Extremes, Landmarks, Echo];
        let is_modest = size < 3 && random.percent(70) || random.percent(35);
        let spread = |random: &mut Random| match random.below(4) {
            _ if is_modest => *random.pick(&[Tiny, Small, Small]),
            0 => *random.pick(Spread::VARIANTS),
            _ => *random.pick(&usual),
        };
        // Fields often belong together, as two lists or the two ends of a range do.
        let shared = random.percent(45).then(|| spread(random));
        let favourite = |random: &mut Random| random.below(2) * random.below(64);
        let shared_favourite = favourite(random);
        let textures = [
            Texture::TwoLetters,
            Texture::FewLetters,
            Texture::Any,
            Texture::Echo,
            Texture::Landmarks,
        ];
        let manner = |role: Role| Manner {
            extent: match random.below(10) {
                0..5 if role == Role::Tests => Extent::Least,
                0 => Extent::Least,
                1..4 => Extent::Most,
                _ => Extent::Any,
            },
            position: None,
            spread: shared.unwrap_or_else(|| spread(random)),
            texture: *(if random.percent(50) {
                random.pick(&textures)
            } else {
                random.pick(Texture::VARIANTS)
            }),
            favourite: if random.percent(80) { shared_favourite } else { favourite(random) },
        };
        Design {
            scale: Scale::Small(size),
            manners: self.guides.iter().map(|guide| guide.role).map(manner).collect(),
            seed: random.seed(),
            structure: if random.percent(60) {
                Structure::Loose
            } else {
                *random.pick(Structure::VARIANTS)
            },
            shuffles: random.percent(65),
            is_reversed: random.percent(20),
            forms: match random.below(6) {
                0 => Forms::FirstHalf(random.below(8)),
                _ => Forms::Any,
            },
            shares_evenly: random.percent(70),
        }
    }

    /// As `judge gen` asks for it: small up to [`SMALL_SIZE`], and at the limits at [`FULL_SIZE`].
    pub(crate) fn of_size(&self, random: &mut Random, size: u32) -> Design {
        if size <= SMALL_SIZE {
            return self.small(random, size);
        }
        let part = (size..FULL_SIZE).fold(1.0, |part, _| part * 0.7);
        let design = self.plain(0).at(Scale::Part(part));
        self.varied(&design, random)
    }

    /// One test, every size at its limit, and values of any kind.
    fn plain(&self, seed: u64) -> Design {
        let shape = &self.shape;
        // The first of two sizes with a bounded product leaves room for the second.
        let starts_product = |field: FieldId| {
            let mut others = (field + 1..self.guides.len()).filter(|&other| shape.is_count(other));
            others.any(|other| {
                shape.rules_of(other).any(|rule| match rule {
                    Rule::Compare { claim, .. } => {
                        [&claim.left, &claim.right].iter().any(|side| side.multiplies(field))
                    }
                    Rule::Sum { term, .. } => term.multiplies(field),
                    _ => false,
                })
            })
        };
        let manner = |field: FieldId| Manner {
            extent: match self.guides[field].role {
                Role::Tests if self.lead != Some(field) => Extent::Least,
                _ if starts_product(field) => Extent::Root,
                _ => Extent::Most,
            },
            position: None,
            spread: if shape.list_of(field) == ROOT || self.guides[field].scales {
                Spread::Highest
            } else {
                Spread::Uniform
            },
            texture: Texture::Any,
            favourite: 0,
        };
        Design {
            scale: Scale::Part(1.0),
            seed,
            manners: (0..self.guides.len()).map(manner).collect(),
            structure: Structure::Loose,
            shuffles: true,
            is_reversed: false,
            forms: Forms::Any,
            shares_evenly: true,
        }
    }

    /// Lists of changes of one kind, each with the likeliest to matter first.
    fn changes(&self) -> Vec<Vec<Change>> {
        let shape = &self.shape;
        let numbers = self.fields_where(|field, role| {
            matches!(role, Role::Number | Role::Range) && !shape.is_exact(field)
        });
        let words = self.fields_where(|_, role| role == Role::Word);
        let sizes = self.fields_where(|field, role| role != Role::Number && !shape.is_exact(field));
        // All the fields together, and then each alone.
        let sets = |all: &[FieldId]| {
            let alone = all.iter().map(|&field| vec![field]);
            [all.to_vec()]
                .into_iter()
                .chain(alone)
                .unique()
                .filter(|set| !set.is_empty())
                .collect_vec()
        };
        let mut all: Vec<Vec<Change>> = Vec::new();
        if shape.index_pairs().next().is_some() {
            let orders = [(false, false), (true, false), (false, true)].into_iter();
            let kinds = orders.cartesian_product(&Structure::VARIANTS[1..]);
            all.push(
                kinds
                    .map(|((shuffles, back), kind)| Change::Structure(*kind, shuffles, back))
                    .collect(),
            );
        }
        for set in sets(&numbers) {
            let spreads = Spread::VARIANTS.iter().cycle().skip(1).take(Spread::VARIANTS.len());
            all.push(spreads.map(|spread| Change::Spread(set.clone(), *spread)).collect());
        }
        for set in sets(&words) {
            let letters =
                set.iter().map(|&field| self.guides[field].letters.len()).max().unwrap_or(0);
            let favourites = [0, 1, letters.saturating_sub(1)].into_iter().unique().collect_vec();
            let kinds = Texture::VARIANTS[1..].iter().cartesian_product(favourites);
            all.push(
                kinds.map(|(kind, first)| Change::Texture(set.clone(), *kind, first)).collect(),
            );
        }
        for field in sizes {
            let mut extents = Extent::VARIANTS.to_vec();
            extents.rotate_left(usize::from(self.guides[field].role != Role::Tests));
            all.push(extents.into_iter().map(|extent| Change::Extent(field, extent)).collect());
        }
        let forms =
            shape.lists.iter().map(|list| list.forms.len()).max().filter(|forms| *forms > 1);
        if let Some(forms) = forms {
            let kinds = (0..forms).map(Forms::FirstHalf).chain((0..forms).map(Forms::Mostly));
            all.push(kinds.map(Change::Forms).collect());
        }
        all.extend((!self.budgets.is_empty()).then(|| vec![Change::Greed]));
        all
    }

    /// Inputs at the limits: a plain one, each single extreme in turn, and among them mixtures.
    pub(crate) fn extremes(&self, seed: u64) -> impl Iterator<Item = Design> {
        let (plain, changes) = (self.plain(seed), self.changes());
        let longest = changes.iter().map(Vec::len).max().unwrap_or(0);
        let by_rank =
            (0..longest).flat_map(|rank| changes.iter().filter_map(move |own| own.get(rank)));
        let mut first = by_rank
            .map(|change| plain.clone().with(change))
            .filter(|own| *own != plain)
            .collect_vec();
        let later = first.split_off(first.len().min(3 * changes.len()));
        let (start, mut random) = (plain.clone(), Random::new(seed, u64::MAX));
        let mixtures = std::iter::repeat_with(move || {
            let own = changes.iter().filter(|_| random.percent(60)).collect_vec();
            let design = own.into_iter().fold(start.clone(), |design, own| {
                let first = random.below(own.len());
                design.with(&own[random.below(first + 1)])
            });
            Design { seed: random.seed(), ..design }
        });
        [plain].into_iter().chain(first).chain(later.into_iter().interleave(mixtures))
    }

    /// With one of its sizes somewhat larger or smaller. The worst may lie between the extremes.
    pub(crate) fn nudged(&self, design: &Design, random: &mut Random) -> Design {
        let sizes =
            self.fields_where(|field, role| role != Role::Number && !self.shape.is_exact(field));
        let mut design = design.clone();
        if let Some(&field) = sizes.get(random.below(sizes.len())) {
            let manner = &mut design.manners[field];
            let position = manner.position.unwrap_or(match manner.extent {
                Extent::Most | Extent::Half | Extent::Any => 1.0,
                Extent::Root => 0.5,
                Extent::Least | Extent::Few => 0.0,
            });
            let step = random.below(300) as f64 / 1000.0 * random.pick(&[1.0, 0.3, -0.3, -1.0]);
            manner.position = Some((position + step).clamp(0.0, 1.0));
        }
        design
    }

    /// With a few of its choices made anew.
    pub(crate) fn varied(&self, design: &Design, random: &mut Random) -> Design {
        let (changes, mut design) = (self.changes(), design.clone());
        for _ in 0..random.below(3).min(changes.len())
            + usize::from(random.percent(60) && !changes.is_empty())
        {
            let own = random.pick(&changes);
            design = design.with(random.pick(own));
        }
        Design { seed: random.seed(), ..design }
    }
}
