// Runs a C++ solution as LeetCode would. `../program.rs` describes the input and the output.

// What a solution may use without including it. <bits/stdc++.h> is GCC's alone, and slower.
#include <algorithm>
#include <array>
#include <bitset>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <stack>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>
#if __has_include(<ranges>)
#include <ranges>
#endif

#ifndef SOLUTION_HAS_TREE_NODE
struct TreeNode {
    int val;
    TreeNode *left;
    TreeNode *right;
    TreeNode(int value = 0, TreeNode *left_child = nullptr, TreeNode *right_child = nullptr)
        : val(value), left(left_child), right(right_child) {}
};
#endif

// This comes before the solution, out of reach of its macros.
namespace treegame {

void say(const char *text) {
    std::cout.flush();
    std::fflush(stdout);
    std::fprintf(stderr, "\n@treegame %s\n", text);
}

// The nodes are never freed, since a solution may relink or delete them.
template <typename Node> Node *build(std::istream &values) {
    int value = 0;
    values >> value;
    std::vector<Node *> nodes{new Node(value)};
    for (std::size_t place = 0; values >> value; ++place) {
        if (value != 0) {
            Node *parent = nodes[place / 2];
            nodes.push_back(new Node(value));
            (place % 2 ? parent->right : parent->left) = nodes.back();
        }
    }
    return nodes[0];
}

template <typename Solution, typename Node> void answer_all() {
    // So that a crash does not lose the lines printed before it.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    std::ifstream cases("cases");
    say("ready");
    for (std::string line; std::getline(cases, line);) {
        std::istringstream numbers(line);
        int n = 0, x = 0;
        numbers >> n >> x;
        Node *root = build<Node>(numbers);
        say(Solution().btreeGameWinningMove(root, n, x) ? "true" : "false");
    }
}

} // namespace treegame

using namespace std;

#define main main_of_the_solution
#include "solution.cpp"
#undef main
#undef int

int main() { treegame::answer_all<Solution, TreeNode>(); }
