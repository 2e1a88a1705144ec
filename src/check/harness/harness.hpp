// Runs a C++ solution as LeetCode would. `../language/mod.rs` describes the input and the output.

// What a solution may use without including it. <bits/stdc++.h> is GCC's alone, and slower.
#include <algorithm>
#include <array>
#include <bitset>
#include <cassert>
#include <cctype>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <deque>
#include <forward_list>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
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
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>
#if __has_include(<ranges>)
#include <bit>
#include <ranges>
#include <span>
#endif

#define TREEGAME_TREE_NODE(Name)                                                                   \
    struct Name {                                                                                  \
        int val;                                                                                   \
        Name *left, *right, *parent = nullptr;                                                     \
        Name(int value = 0, Name *left_child = nullptr, Name *right_child = nullptr)               \
            : val(value), left(left_child), right(right_child) {}                                  \
    };

#define TREEGAME_LIST_NODE                                                                         \
    struct ListNode {                                                                              \
        int val;                                                                                   \
        ListNode *next;                                                                            \
        ListNode(int value = 0, ListNode *rest = nullptr) : val(value), next(rest) {}              \
    };

// This comes before the solution, out of reach of its macros.
namespace treegame {

template <typename Link> struct Case {
    Link given_root, given_opponentMove;
    int given_n, given_x;
};

inline void say(const std::string &text) {
    std::cout.flush();
    std::fflush(stdout);
    std::fprintf(stderr, "\n@treegame %s\n", text.c_str());
}

// Of each pair of overloads, the one that takes an `int` is chosen wherever it compiles.
template <typename Node, typename Link>
auto set_parent(Node &node, Link parent, int) -> decltype(void(node.parent = parent)) {
    node.parent = parent;
}
template <typename Node, typename Link> void set_parent(Node &, Link, long) {}

template <typename Node> auto set_value(Node &node, int value, int) -> decltype(void(node.val = 0)) {
    node.val = value;
}
template <typename Node> void set_value(Node &, int, long) {}

template <typename Node> Node *make(int value) {
    using Link = decltype(Node::left);
    Node *node;
    if constexpr (std::is_constructible_v<Node, int>) {
        node = new Node(value);
    } else if constexpr (std::is_constructible_v<Node, int, Link>) {
        node = new Node(value, Link());
    } else if constexpr (std::is_constructible_v<Node, int, Link, Link>) {
        node = new Node(value, Link(), Link());
    } else if constexpr (std::is_constructible_v<Node, int, Link, Link, Link>) {
        node = new Node(value, Link(), Link(), Link());
    } else {
        node = new Node();
    }
    set_value(*node, value, 0);
    return node;
}

template <typename Answer, typename Link>
std::string show(const Answer &answer, const std::vector<Link> &nodes) {
    if constexpr (std::is_arithmetic_v<Answer>) {
        return answer ? "true" : "false";
    } else {
        std::size_t value = std::find(nodes.begin(), nodes.end(), answer) - nodes.begin();
        if (value == nodes.size()) return "a node of another tree";
        return value == 0 ? "null" : std::to_string(value);
    }
}

// Does nothing unless this is the function to check.
template <typename Node, typename Solve> void answer_all(const std::string &function, Solve solve) {
    using Link = decltype(Node::left);
    if (function != std::getenv("TREEGAME_FUNCTION")) return;
    // So that a crash does not lose the lines printed before it.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    std::ifstream cases("cases");
    say("ready");
    for (std::string line; std::getline(cases, line);) {
        int n = static_cast<int>(std::count(line.begin(), line.end(), ' ')) / 3;
        // The nodes are never freed, since a solution may relink or delete them.
        std::vector<Link> nodes(1);
        for (int value = 1; value <= n; ++value) nodes.emplace_back(make<Node>(value));
        std::istringstream numbers(line);
        int root = 0, x = 0;
        numbers >> root >> x;
        for (int value = 1, left, right, parent; numbers >> left >> right >> parent; ++value) {
            nodes[value]->left = nodes[left];
            nodes[value]->right = nodes[right];
            set_parent(*nodes[value], nodes[parent], 0);
        }
        say(show(solve(Case<Link>{nodes[root], nodes[x], n, x}), nodes));
    }
}

} // namespace treegame
