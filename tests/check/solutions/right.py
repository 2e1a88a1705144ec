# Definition for a binary tree node.
# class TreeNode:
#     def __init__(self, val=0, left=None, right=None):
#         self.val = val
#         self.left = left
#         self.right = right
class Solution:
    def btreeGameWinningMove(self, root: Optional[TreeNode], n: int, x: int) -> bool:
        sides: List[int] = []

        @cache
        def size(node: TreeNode) -> int:
            if not node:
                return 0
            left, right = size(node.left), size(node.right)
            if node.val == x:
                sides.extend(deque([left, right]))
            return left + right + 1

        size(root)
        # EXTRA
        best = functools.reduce(max, [*sides, n - 1 - sum(sides)], -inf)
        return best > math.floor(n / 2)
