// Definition for a binary tree node.
// type TreeNode struct {
//     Val int
//     Left *TreeNode
//     Right *TreeNode
// }

func btreeGameWinningMove(root *TreeNode, n int, x int) bool {
	var sides []int
	var size func(node *TreeNode) int
	size = func(node *TreeNode) int {
		if node == nil {
			return 0
		}
		left, right := size(node.Left), size(node.Right)
		if node.Val == x {
			sides = append(sides, left, right)
		}
		return left + right + 1
	}
	size(root)
	// EXTRA
	sort.Ints(sides)
	best := max(math.MinInt, sides[1], n-1-sides[0]-sides[1])
	return best > n/2
}
