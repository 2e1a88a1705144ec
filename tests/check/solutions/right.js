/**
 * Definition for a binary tree node.
 * function TreeNode(val, left, right) {
 *     this.val = val;
 *     this.left = left ?? null;
 *     this.right = right ?? null;
 * }
 */
// biome-ignore lint: this is how LeetCode starts a solution.
var btreeGameWinningMove = function (root, n, x) {
  const sides = [];
  const size = (node) => {
    if (node === null) return 0;
    const [left, right] = [size(node.left), size(node.right)];
    if (node.val === x) sides.push(left, right);
    return left + right + 1;
  };
  size(root);
  // EXTRA
  const best = Math.max(...sides, n - 1 - sides.reduce((a, b) => a + b));
  return best > n / 2;
};
