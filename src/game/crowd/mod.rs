//! Three players or more: what one of them, the hero, can force against all the others together.
//!
//! Once all have a node, that is the value of one [`Siege`]. A first claim is worth the least that
//! those who claim later can leave of it. Each of them does best next to the hero, which cuts off a
//! whole branch, so it is enough to try every set of contested branches, topped up with the heaviest
//! safe ones. Openings have no contested branch, and are all rated in O(n).

mod effort;
mod route;
mod siege;

use self::{
    effort::Effort,
    route::Route,
    siege::{Front, Memo, Siege},
};
use super::{
    MOST_PLAYERS,
    position::{Player, Position},
    rating::Rating,
    steps::Steps,
};
use crate::{
    Error,
    meter::Meter,
    tree::{NodeIndex, Weight},
};

const MOST_OPPONENTS: usize = MOST_PLAYERS - 1;
/// What it costs to lay out one opponent's part of a siege.
const STEPS_PER_FRONT: u64 = 4;

/// What the searches in the positions of one game share, the work limit included.
pub(super) struct Search<'m> {
    /// The path to each player's first claim, from the earliest claim in its component.
    trails: Vec<Vec<NodeIndex>>,
    memo: Memo,
    effort: Effort<'m>,
}

impl<'m> Search<'m> {
    pub(super) fn new(max_work: u64, meter: &'m dyn Meter) -> Self {
        Self { trails: Vec::new(), memo: Memo::default(), effort: Effort::new(max_work, meter) }
    }

    /// Takes up a position in which somebody can move, and which is no earlier than the last one.
    /// The caller has announced the tree's index.
    pub(super) fn at<'a>(&'a mut self, position: &'a Position) -> Result<Crowd<'a, 'm>, Error> {
        let tree = position.tree;
        let firsts = &position.claims()[..position.claims().len().min(position.players())];
        for &claim in &firsts[self.trails.len()..] {
            let origin = *firsts.iter().find(|&&it| tree.connects(it, claim)).unwrap_or(&claim);
            // The caller's allowance for one path covers this one until its length is known.
            let trail = tree.path(origin, claim);
            self.effort.meter.pass(trail.capacity(), size_of::<NodeIndex>())?;
            self.trails.push(trail);
        }
        Ok(Crowd {
            position,
            mover: position.to_move().expect("the game is not over"),
            trails: &self.trails,
            memo: &mut self.memo,
            effort: &mut self.effort,
        })
    }
}

/// The search in one position.
pub(super) struct Crowd<'a, 'm> {
    position: &'a Position<'a>,
    mover: Player,
    trails: &'a [Vec<NodeIndex>],
    memo: &'a mut Memo,
    effort: &'a mut Effort<'m>,
}

impl<'a> Crowd<'a, '_> {
    /// Rates the moves of the player to move, once all have a node.
    pub(super) fn steps(&mut self) -> Result<Steps, Error> {
        let fronts = self.fronts(self.mover);
        let mut steps = Steps::default();
        for node in fronts.iter().map(|front| front.route.node(front.start)) {
            if !self.position.is_free(node) || steps.is_advance(node) {
                continue;
            }
            let leads_on = |front: &Front| front.route.node(front.start) == node;
            let step =
                |it: &Front<'a>| Front { start: it.start + usize::from(leads_on(it)), ..*it };
            let score = self.hold(self.mover, &fronts.iter().map(step).collect::<Vec<_>>(), 1)?;
            let touches_opponent = fronts.iter().any(|it| leads_on(it) && it.end == it.start + 1);
            steps.add_advance(rating(node, score, touches_opponent));
        }
        if self.position.options(self.mover) > steps.advances().count() {
            steps.quiet = (self.hold(self.mover, &fronts, 1)?, 0);
        }
        Ok(steps)
    }

    /// What a player can force, once all have a node.
    pub(super) fn guarantee(&mut self, hero: Player) -> Result<Weight, Error> {
        self.hold(hero, &self.fronts(hero), 0)
    }

    /// What a hero who has a node ends with, having used `turns` already.
    fn hold(&mut self, hero: Player, fronts: &[Front], turns: usize) -> Result<Weight, Error> {
        let tree = self.position.tree;
        let mut siege = Siege::new(tree, fronts, self.memo, self.effort)?;
        let loss = siege.least_loss(siege.gates(), turns)?;
        Ok(tree.component_weight(self.position.claims()[hero]) - loss)
    }

    fn fronts(&self, hero: Player) -> Vec<Front<'a>> {
        let (position, trails) = (self.position, self.trails);
        let wait = |player| (player + position.players() - self.mover) % position.players();
        let front = |opponent: Player| {
            let route = Route::between(&trails[hero], &trails[opponent])?;
            Some(Front {
                route,
                start: route.partition_point(|node| position.owner(node) == Some(hero)),
                end: route.partition_point(|node| position.owner(node) != Some(opponent)),
                moves_first: wait(opponent) < wait(hero),
            })
        };
        (0..trails.len()).filter(|&player| player != hero).filter_map(front).collect()
    }

    pub(super) fn rate_first_claims(&mut self, mut visit: impl FnMut(Rating)) -> Result<(), Error> {
        let (position, trails, tree) = (self.position, self.trails, self.position.tree);
        let opponents = |node| position.claims().iter().filter(move |&&it| tree.connects(it, node));
        let free_nodes = || tree.nodes().filter(|&node| position.is_free(node));
        self.effort.meter.spend(2 * tree.len())?;
        let all_fronts: usize = free_nodes().map(|node| opponents(node).count()).sum();
        self.effort.check_limit(all_fronts as u64 * STEPS_PER_FRONT)?;

        for node in free_nodes().filter(|&node| opponents(node).next().is_none()) {
            visit(rating(node, self.first_claim(node, &[])?, false));
        }
        let mut result = Ok(());
        for origin in trails.iter().filter(|trail| trail.len() == 1) {
            self.effort.meter.spend(tree.len())?;
            tree.walk(origin[0], |trail| {
                let node = trail[trail.len() - 1];
                if result.is_err() || !position.is_free(node) {
                    return;
                }
                let routes = trails.iter().filter_map(|theirs| Route::between(trail, theirs));
                let front =
                    |route| Front { route, start: 1, end: route.len() - 1, moves_first: true };
                let fronts: Vec<_> = routes.map(front).collect();
                let touches = fronts.iter().any(|front| front.end == 1);
                let score = self.first_claim(node, &fronts);
                result = score.map(|score| visit(rating(node, score, touches)));
            });
            result.clone()?;
        }
        Ok(())
    }

    /// What claiming `node` guarantees, with those who claimed earlier at the ends of `fronts`.
    fn first_claim(&mut self, node: NodeIndex, fronts: &[Front]) -> Result<Weight, Error> {
        let tree = self.position.tree;
        let later = self.position.players() - self.mover - 1;
        let is_safe = |&neighbor: &NodeIndex| {
            !tree.is_blocked(neighbor) && fronts.iter().all(|it| it.route.node(1) != neighbor)
        };
        let mut heaviest = [0; MOST_OPPONENTS];
        for neighbor in tree.neighbors(node).filter(is_safe) {
            let mut weight = tree.branch_weight(node, neighbor);
            for kept in &mut heaviest[..later] {
                (*kept, weight) = (weight.max(*kept), weight.min(*kept));
            }
        }
        let safe_loss = |cuts: usize| heaviest[..later - cuts].iter().sum::<Weight>();
        let mut loss = safe_loss(0);
        if !fronts.is_empty() {
            let mut siege = Siege::new(tree, fronts, self.memo, self.effort)?;
            for cut in siege.gates().subsets().filter(|cut| cut.len() <= later) {
                let rest = siege.least_loss(siege.gates().without(cut), 0)?;
                loss = loss.max(siege.weight(cut) + safe_loss(cut.len()) + rest);
            }
        }
        Ok(tree.component_weight(node) - loss)
    }
}

fn rating(node: NodeIndex, score: Weight, touches_opponent: bool) -> Rating {
    Rating { node, score, opponent_score: 0, touches_opponent }
}
