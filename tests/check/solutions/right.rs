// Definition for a binary tree node.
// pub struct TreeNode {
//     pub val: i32,
//     pub left: Option<Rc<RefCell<TreeNode>>>,
//     pub right: Option<Rc<RefCell<TreeNode>>>,
// }
use std::cell::RefCell;
use std::rc::Rc;
impl Solution {
    pub fn btree_game_winning_move(root: Option<Rc<RefCell<TreeNode>>>, n: i32, x: i32) -> bool {
        let mut sides = Vec::new();
        // EXTRA
        Self::size(root, x, &mut sides);
        let best = sides[0].max(sides[1]).max(n - 1 - sides[0] - sides[1]);
        best > n / 2
    }

    fn size(node: Option<Rc<RefCell<TreeNode>>>, x: i32, sides: &mut Vec<i32>) -> i32 {
        let Some(node) = node else { return 0 };
        let TreeNode { val, left, right } = Rc::into_inner(node).unwrap().into_inner();
        let (left, right) = (Self::size(left, x, sides), Self::size(right, x, sides));
        if val == x {
            sides.extend([left, right]);
        }
        left + right + 1
    }
}
