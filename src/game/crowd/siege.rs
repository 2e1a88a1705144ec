//! The hero against opponents who all have a node.
//!
//! One path joins each opponent to the hero, and an opponent can do no better than to march down
//! it. So each node on those paths has a deadline, and the hero has a schedule to make. Where the
//! hero stops on a path, all that lies behind the next node is lost. Everything else is safe.
//!
//! The paths are cut into segments at their forks. Deadlines fall along a segment, so nothing is
//! gained by leaving one and coming back. That leaves the order of the segments and where to stop
//! on each, and a state of the search is a set of open segments and a count of turns used. With
//! paths of length D that is O(D) for two opponents, and for more O(D²) times the number of sets,
//! which is a few hundred at most. Bounds spare nearly all of it.
//!
//! The search recurses once for each segment, of which there are 13 at most.

use super::{STEPS_PER_FRONT, effort::Effort, route::Route};
use crate::{
    Error,
    tree::{HashMap, NodeIndex, Tree, Weight},
};

/// What it costs to remember a state.
const STEPS_PER_MEMO_ENTRY: u64 = 4;
/// Clearing this many of the memo's slots takes as long as one step.
const SLOTS_CLEARED_PER_STEP: u64 = 512;
const LEAST_MEMO_CAPACITY: usize = 28;

/// The route from the hero's first claim to an opponent's.
#[derive(Clone, Copy)]
pub(super) struct Front<'a> {
    pub(super) route: Route<'a>,
    /// The first place on it that is not the hero's.
    pub(super) start: usize,
    /// The first that is the opponent's.
    pub(super) end: usize,
    /// Whether the opponent has a turn before the hero's next.
    pub(super) moves_first: bool,
}

/// Segments or fronts, a bit each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Set(u16);

impl Set {
    fn of(member: usize) -> Self {
        Self(1 << member)
    }

    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn members(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            if self.0 == 0 {
                return None;
            }
            let member = self.0.trailing_zeros() as usize;
            self.0 &= self.0 - 1;
            Some(member)
        })
    }

    fn filter(self, keep: impl Fn(usize) -> bool) -> Self {
        self.members().filter(|&member| keep(member)).map(Self::of).fold(Self(0), Self::with)
    }

    pub(super) fn subsets(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |set| Some(Self(set.0.checked_sub(1)? & self.0)))
    }
}

/// A stretch of a route that ends with a fork, or with an opponent's node.
#[derive(Clone, Copy)]
struct Segment<'a> {
    route: &'a Route<'a>,
    start: usize,
    len: usize,
    /// The last of the hero's turns, counted from 1, on which its first node is still free.
    deadline: usize,
    /// Its own and that of all behind it.
    weight: Weight,
    /// What taking all of it opens.
    beyond: Set,
}

impl Segment<'_> {
    /// How many nodes a hero who has used `turns` can take. An opponent's is never among them.
    fn reach(&self, turns: usize) -> usize {
        self.deadline.saturating_sub(turns).div_ceil(2).min(self.len)
    }

    /// What stopping short after `taken` nodes gives up.
    fn loss(&self, tree: &Tree, taken: usize) -> Weight {
        let place = self.start + taken;
        tree.branch_weight(self.route.node(place - 1), self.route.node(place))
    }
}

/// What is known of a state's least loss: the value, or that it is this much or more.
#[derive(Clone, Copy)]
struct Known {
    loss: Weight,
    is_exact: bool,
}

/// Lent to one siege after another, so that its memory is reserved once.
#[derive(Default)]
pub(super) struct Memo(HashMap<u64, Known>);

pub(super) struct Siege<'a, 'm> {
    tree: &'a Tree,
    segments: Vec<Segment<'a>>,
    gates: Set,
    memo: &'a mut Memo,
    effort: &'a mut Effort<'m>,
}

impl<'a, 'm> Siege<'a, 'm> {
    pub(super) fn new(
        tree: &'a Tree,
        fronts: &'a [Front<'a>],
        memo: &'a mut Memo,
        effort: &'a mut Effort<'m>,
    ) -> Result<Self, Error> {
        let clearing =
            if memo.0.is_empty() { 0 } else { memo.0.capacity() as u64 / SLOTS_CLEARED_PER_STEP };
        effort.spend(fronts.len() as u64 * STEPS_PER_FRONT + clearing)?;
        memo.0.clear();
        let segments = Vec::with_capacity(2 * fronts.len());
        let mut siege = Self { tree, segments, gates: Set(0), memo, effort };
        siege.gates = siege.lay_out(fronts, Set((1 << fronts.len()) - 1), 0);
        Ok(siege)
    }

    /// The segments that touch the hero.
    pub(super) fn gates(&self) -> Set {
        self.gates
    }

    /// What giving up these segments loses.
    pub(super) fn weight(&self, segments: Set) -> Weight {
        segments.members().map(|index| self.segments[index].weight).sum()
    }

    /// The least that a hero who has used `turns` must give up of the `open` segments.
    pub(super) fn least_loss(&mut self, open: Set, turns: usize) -> Result<Weight, Error> {
        self.search(open, turns, Weight::MAX)
    }

    /// Adds the segments of the `group` of fronts from `place` on, and returns the first ones.
    fn lay_out(&mut self, fronts: &'a [Front<'a>], mut group: Set, place: usize) -> Set {
        let mut firsts = Set(0);
        let first_node = |front: &Front| -> NodeIndex { front.route.node(place.max(front.start)) };
        while let Some(lead) = group.members().map(|it| &fronts[it]).min_by_key(|it| it.end) {
            let together = group.filter(|it| first_node(&fronts[it]) == first_node(lead));
            group = group.without(together);
            let (start, mut end, mut arrival) = (place.max(lead.start), lead.end + 1, lead.end);
            for front in together.members().map(|it| &fronts[it]) {
                arrival = arrival.min(front.end - usize::from(front.moves_first));
                if !std::ptr::eq(front, lead) {
                    end = end.min(lead.route.shared(&front.route));
                }
            }
            // Opponents behind another opponent's node are out of the fight.
            let beyond = if end > lead.end { Set(0) } else { self.lay_out(fronts, together, end) };
            let (route, deadline) = (&lead.route, arrival.saturating_sub(start));
            let segment = Segment { route, start, len: end - start, deadline, weight: 0, beyond };
            firsts = firsts.with(Set::of(self.segments.len()));
            self.segments.push(Segment { weight: segment.loss(self.tree, 0), ..segment });
        }
        firsts
    }

    /// The least loss if that is under `cap`. Otherwise a lower bound on it, of `cap` or more.
    fn search(&mut self, open: Set, turns: usize, cap: Weight) -> Result<Weight, Error> {
        self.effort.spend(1)?;
        let lost = open.filter(|index| self.segments[index].deadline <= turns);
        let (open, lost) = (open.without(lost), self.weight(lost));
        let cap = cap - lost;
        if open.len() < 2 {
            let Some(segment) = open.members().next().map(|index| self.segments[index]) else {
                return Ok(lost);
            };
            let reach = segment.reach(turns);
            if reach < segment.len {
                return Ok(lost + segment.loss(self.tree, reach));
            }
            return Ok(lost + self.search(segment.beyond, turns + reach, cap)?);
        }

        let key = (turns as u64) << 16 | u64::from(open.0);
        let floor = match self.memo.0.get(&key) {
            Some(known) if known.is_exact => return Ok(lost + known.loss),
            Some(known) => known.loss,
            None => self.floor(open, turns)?,
        };
        if floor >= cap {
            return Ok(lost + floor);
        }
        let mut best = cap.min(self.weight(open));
        for index in open.members() {
            if best > floor {
                best = self.begin_with(index, open.without(Set::of(index)), turns, best)?;
            }
        }
        self.remember(key, Known { loss: best, is_exact: best < cap })?;
        Ok(lost + best)
    }

    /// The loss if the hero could advance on every segment at once.
    fn floor(&mut self, open: Set, turns: usize) -> Result<Weight, Error> {
        self.effort.spend(open.len() as u64)?;
        let mut floor = 0;
        for index in open.members() {
            let segment = self.segments[index];
            let reach = segment.reach(turns);
            floor += if reach < segment.len {
                segment.loss(self.tree, reach)
            } else {
                self.floor(segment.beyond, turns + reach)?
            };
        }
        Ok(floor)
    }

    /// Lowers `best` to the least loss of the schedules that take up one segment before the `rest`.
    fn begin_with(
        &mut self,
        index: usize,
        rest: Set,
        turns: usize,
        mut best: Weight,
    ) -> Result<Weight, Error> {
        let segment = self.segments[index];
        let mut reach = segment.reach(turns);
        if reach == segment.len {
            best = best.min(self.search(rest.with(segment.beyond), turns + reach, best)?);
            reach -= 1;
        }
        // Each further node lowers the loss here and can only raise it elsewhere. So no stop in a
        // range does better than its last does here plus its first does elsewhere.
        let mut ranges = if reach > 0 { vec![(1, reach)] } else { Vec::new() };
        while let Some((first, last)) = ranges.pop() {
            let cap = best - segment.loss(self.tree, last);
            let elsewhere = self.search(rest, turns + first, cap)?;
            if elsewhere < cap {
                best = best.min(segment.loss(self.tree, first) + elsewhere);
                if first < last {
                    // Splitting at round counts of turns makes different schedules share states.
                    let round = ((turns + first) ^ (turns + last)).ilog2();
                    let middle = ((turns + last) >> round << round) - turns;
                    ranges.extend([(first, middle - 1), (middle, last)]);
                }
            }
        }
        Ok(best)
    }

    fn remember(&mut self, key: u64, known: Known) -> Result<(), Error> {
        let (len, memo) = (self.memo.0.len(), &mut self.memo.0);
        if len == memo.capacity() {
            // The table doubles, and keeps an eighth of its slots spare and a byte for each.
            let slots = (2 * len).max(LEAST_MEMO_CAPACITY) * 8 / 7;
            self.effort.meter.pass(slots, size_of::<(u64, Known)>() + 1)?;
            memo.reserve(len.max(LEAST_MEMO_CAPACITY));
        }
        memo.insert(key, known);
        self.effort.spend(STEPS_PER_MEMO_ENTRY)
    }
}
