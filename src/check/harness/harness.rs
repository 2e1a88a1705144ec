//! Runs a Rust solution as LeetCode would. `../language/mod.rs` describes the input and the output.

use std::{
    cell::RefCell,
    env, fs,
    rc::{Rc, Weak},
};

type Link<N> = Option<Rc<RefCell<N>>>;

/// What a solution may use without defining it.
pub mod stock {
    pub use std::{cell::RefCell, rc::Rc};

    pub use super::Pass as _;

    pub struct Solution;

    #[derive(Debug, PartialEq, Eq)]
    pub struct TreeNode {
        pub val: i32,
        pub left: super::Link<Self>,
        pub right: super::Link<Self>,
    }

    impl TreeNode {
        pub fn new(val: i32) -> Self {
            Self { val, left: None, right: None }
        }
    }
}

pub struct Case<N> {
    pub root: Link<N>,
    pub n: usize,
    pub x: usize,
    pub opponent_move: Link<N>,
}

/// Turns a link into the type that a parameter or a field has.
pub trait Pass<T> {
    fn pass(self) -> T;
}

impl<N> Pass<Link<N>> for Link<N> {
    fn pass(self) -> Self {
        self
    }
}

impl<N> Pass<Rc<RefCell<N>>> for Link<N> {
    fn pass(self) -> Rc<RefCell<N>> {
        self.expect("the root and the opponent's move are nodes")
    }
}

impl<N> Pass<Option<Weak<RefCell<N>>>> for Link<N> {
    fn pass(self) -> Option<Weak<RefCell<N>>> {
        self.as_ref().map(Rc::downgrade)
    }
}

impl<N> Pass<Weak<RefCell<N>>> for Link<N> {
    fn pass(self) -> Weak<RefCell<N>> {
        self.as_ref().map(Rc::downgrade).unwrap_or_default()
    }
}

pub trait Answer<N> {
    fn show(self, nodes: &[Link<N>]) -> String;
}

impl<N> Answer<N> for bool {
    fn show(self, _: &[Link<N>]) -> String {
        self.to_string()
    }
}

impl<N> Answer<N> for Link<N> {
    fn show(self, nodes: &[Link<N>]) -> String {
        let Some(answer) = self else { return "null".into() };
        let place = nodes.iter().flatten().position(|node| Rc::ptr_eq(node, &answer));
        place.map_or("a node of another tree".into(), |place| (place + 1).to_string())
    }
}

/// Does nothing unless this is the function to check.
pub fn answer_all<N, A: Answer<N>>(
    function: &str,
    new: impl Fn(usize) -> N,
    link: impl Fn(&mut N, [Link<N>; 3]),
    solve: impl Fn(Case<N>) -> A,
) {
    if env::var("TREEGAME_FUNCTION").as_deref() != Ok(function) {
        return;
    }
    let is_leetcode = env::var("TREEGAME_ARGUMENTS").as_deref() == Ok("root n x");
    let cases = fs::read_to_string("cases").expect("the cases are there");
    println!("\n@treegame ready");
    for line in cases.lines() {
        let numbers: Vec<usize> = line.split(' ').flat_map(str::parse).collect();
        let (root, x, n) = (numbers[0], numbers[1], numbers.len() / 3);
        let mut nodes = vec![None];
        nodes.extend((1..=n).map(|value| Some(Rc::new(RefCell::new(new(value))))));
        for (node, links) in nodes.iter().flatten().zip(numbers[2..].chunks(3)) {
            link(&mut node.borrow_mut(), [0, 1, 2].map(|side| nodes[links[side]].clone()));
        }
        let mut case = Case { root: nodes[root].clone(), n, x, opponent_move: nodes[x].clone() };
        if is_leetcode {
            // There the function is the tree's only owner, and may take it apart.
            nodes.clear();
            case.opponent_move = None;
        }
        let answer = solve(case).show(&nodes);
        println!("\n@treegame {answer}");
    }
}
