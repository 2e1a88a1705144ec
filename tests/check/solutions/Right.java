/**
 * Definition for a binary tree node.
 * public class TreeNode {
 *     int val;
 *     TreeNode left;
 *     TreeNode right;
 *     TreeNode(int val) { this.val = val; }
 * }
 */
class Solution {
    private final List<Integer> sides = new ArrayList<>();

    public boolean btreeGameWinningMove(TreeNode root, int n, int x) {
        size(root, x);
        // EXTRA
        Pair<Integer, Integer> below = new Pair<>(Collections.max(sides), sum());
        int best = IntStream.of(below.getKey(), n - 1 - below.getValue()).max().getAsInt();
        return best > n / 2;
    }

    private int sum() {
        return sides.stream().collect(Collectors.summingInt(side -> side));
    }

    private int size(TreeNode node, int x) {
        if (node == null) return 0;
        int left = size(node.left, x), right = size(node.right, x);
        if (node.val == x) sides.addAll(Arrays.asList(left, right));
        return left + right + 1;
    }
}
