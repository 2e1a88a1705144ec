//! Three players or more: what one of them, the hero, can force against all the others together.
//!
//! Once all have a node, that is the value of one [`Siege`]. A first claim is worth the least that
//! those who claim later can leave of it. Each of them does best next to the hero, which cuts off a
//! whole branch, so it is enough to try every set of contested branches, topped up with the heaviest
//! safe ones. Openings have no contested branch, and are all rated in O(n).

mod effort;
mod route;
mod siege;

use std::ops::RangeInclusive;

use self::{
    effort::Effort,
    route::Route,
    siege::{Front, Memo, Siege},
};
use super::{
    position::{Player, Position},
    rating::{Rating, Shortlist},
};
use crate::{
    Error,
    meter::Meter,
    tree::{NodeId, NodeIndex, Weight},
};

/// How many may play.
pub(crate) const PLAYERS: RangeInclusive<usize> = 2..=8;
const MOST_OPPONENTS: usize = *PLAYERS.end() - 1;
/// What it costs to lay out one opponent's part of a siege.
const STEPS_PER_FRONT: u64 = 4;

/// What the players of a position can force.
pub(crate) struct Guarantees {
    /// Moves with the scores that they guarantee, best first.
    pub(crate) moves: Vec<(NodeId, Weight)>,
    /// One a player. While first claims are being made, only the player to move has one.
    pub(crate) scores: Vec<Option<Weight>>,
}

impl Guarantees {
    /// Lists the best move, and more up to `max_moves`. Fails rather than search for over `max_work`
    /// steps. The caller has announced the tree's index.
    pub(crate) fn at(
        position: &Position,
        max_moves: usize,
        max_work: u64,
        meter: &dyn Meter,
    ) -> Result<Self, Error> {
        let (tree, players) = (position.tree, 0..position.players());
        let Some(mover) = position.to_move() else {
            let scores = players.map(|player| Some(position.score(player))).collect();
            return Ok(Self { moves: Vec::new(), scores });
        };
        let trails = trails(position, meter)?;
        let effort = Effort::new(max_work, meter);
        let mut crowd = Crowd { position, mover, trails: &trails, memo: Memo::default(), effort };

        let mut list = Shortlist::new(max_moves.max(1), |a: &Rating, b| a.rank(b, tree));
        let offer = |node, score, touches_opponent| {
            list.offer(Rating { node, score, opponent_score: 0, touches_opponent });
        };
        match position.is_placing() {
            true => crowd.rate_first_claims(offer)?,
            false => crowd.rate_steps(offer)?,
        }
        let moves: Vec<_> = list.finish().iter().map(|it| (tree.id(it.node), it.score)).collect();
        let score = |player| match player == mover {
            true => Ok(Some(moves[0].1)),
            false if position.is_placing() => Ok(None),
            false => crowd.hold(player, &crowd.fronts(player), 0).map(Some),
        };
        Ok(Self { scores: players.map(score).collect::<Result<_, _>>()?, moves })
    }
}

/// The path to each player's first claim, from the earliest claim in its component.
fn trails(position: &Position, meter: &dyn Meter) -> Result<Vec<Vec<NodeIndex>>, Error> {
    let tree = position.tree;
    let firsts = &position.claims()[..position.claims().len().min(position.players())];
    let trail = |&claim: &NodeIndex| {
        let origin = *firsts.iter().find(|&&it| tree.connects(it, claim)).unwrap_or(&claim);
        // The caller's allowance for one path covers this one until its length is known.
        let trail = tree.path(origin, claim);
        meter.pass(trail.capacity(), size_of::<NodeIndex>()).map(|()| trail)
    };
    firsts.iter().map(trail).collect()
}

struct Crowd<'a> {
    position: &'a Position<'a>,
    mover: Player,
    trails: &'a [Vec<NodeIndex>],
    memo: Memo,
    effort: Effort<'a>,
}

impl<'a> Crowd<'a> {
    /// Rates the moves of a player who has a node. All that lead toward no opponent share one value.
    fn rate_steps(&mut self, mut visit: impl FnMut(NodeIndex, Weight, bool)) -> Result<(), Error> {
        let fronts = self.fronts(self.mover);
        let mut quiet = None;
        for node in self.position.frontier(self.mover) {
            let leads_on = |front: &Front| front.route.node(front.start) == node;
            let is_quiet = !fronts.iter().any(leads_on);
            if let Some(score) = quiet.filter(|_| is_quiet) {
                visit(node, score, false);
                continue;
            }
            let step =
                |it: &Front<'a>| Front { start: it.start + usize::from(leads_on(it)), ..*it };
            let score = self.hold(self.mover, &fronts.iter().map(step).collect::<Vec<_>>(), 1)?;
            quiet = quiet.or(is_quiet.then_some(score));
            visit(node, score, fronts.iter().any(|it| leads_on(it) && it.end == it.start + 1));
        }
        Ok(())
    }

    /// What a hero who has a node ends with, having used `turns` already.
    fn hold(&mut self, hero: Player, fronts: &[Front], turns: usize) -> Result<Weight, Error> {
        let tree = self.position.tree;
        let mut siege = Siege::new(tree, fronts, &mut self.memo, &mut self.effort)?;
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

    fn rate_first_claims(
        &mut self,
        mut visit: impl FnMut(NodeIndex, Weight, bool),
    ) -> Result<(), Error> {
        let (position, trails, tree) = (self.position, self.trails, self.position.tree);
        let opponents = |node| position.claims().iter().filter(move |&&it| tree.connects(it, node));
        let free_nodes = || tree.nodes().filter(|&node| position.is_free(node));
        self.effort.meter.spend(2 * tree.len())?;
        let all_fronts: usize = free_nodes().map(|node| opponents(node).count()).sum();
        self.effort.foresee(all_fronts as u64 * STEPS_PER_FRONT)?;

        for node in free_nodes().filter(|&node| opponents(node).next().is_none()) {
            visit(node, self.first_claim(node, &[])?, false);
        }
        let mut outcome = Ok(());
        for origin in trails.iter().filter(|trail| trail.len() == 1) {
            self.effort.meter.spend(tree.len())?;
            tree.walk(origin[0], |trail| {
                let node = trail[trail.len() - 1];
                if outcome.is_ok() && position.is_free(node) {
                    let routes = trails.iter().filter_map(|theirs| Route::between(trail, theirs));
                    let front =
                        |route| Front { route, start: 1, end: route.len() - 1, moves_first: true };
                    let fronts: Vec<_> = routes.map(front).collect();
                    let touches = fronts.iter().any(|front| front.end == 1);
                    outcome = self.first_claim(node, &fronts).map(|it| visit(node, it, touches));
                }
            });
            outcome.clone()?;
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
            let mut siege = Siege::new(tree, fronts, &mut self.memo, &mut self.effort)?;
            for cut in siege.gates().subsets().filter(|cut| cut.len() <= later) {
                let rest = siege.least_loss(siege.gates().without(cut), 0)?;
                loss = loss.max(siege.weight(cut) + safe_loss(cut.len()) + rest);
            }
        }
        Ok(tree.component_weight(node) - loss)
    }
}
