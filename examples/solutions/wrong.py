class Solution:
    def btreeGameWinningMove(self, root: Optional[TreeNode], n: int, x: int) -> bool:
        def size(node: Optional[TreeNode]) -> int:
            if not node:
                return 0
            left, right = size(node.left), size(node.right)
            if node.val == x:
                self.branches = [left, right, n - left - right]
            return left + right + 1

        size(root)
        return n > 1 and max(self.branches) > n // 2
