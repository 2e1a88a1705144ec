/**
 * Definition for a binary tree node.
 * struct TreeNode {
 *     int val;
 *     TreeNode *left;
 *     TreeNode *right;
 *     TreeNode(int x) : val(x), left(nullptr), right(nullptr) {}
 * };
 */
class Solution {
    vector<int> sides;

public:
    bool btreeGameWinningMove(TreeNode *root, int n, int x) {
        function<int(TreeNode *)> size = [&](TreeNode *node) {
            if (node == NULL) return 0;
            int left = size(node->left), right = size(node->right);
            if (node->val == x) sides.insert(sides.end(), {left, right});
            return left + right + 1;
        };
        size(root);
        // EXTRA
        int above = n - 1 - accumulate(sides.begin(), sides.end(), 0);
        int best = max({INT_MIN, above, *max_element(sides.begin(), sides.end())});
        return best > n / 2;
    }
};
