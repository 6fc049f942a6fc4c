// The standard containers, algorithms and streams.
#include <algorithm>
#include <complex>
#include <deque>
#include <iomanip>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

static std::optional<int> parse(const std::string &text) {
    try {
        return std::stoi(text);
    } catch (const std::invalid_argument &) {
        return std::nullopt;
    }
}

int main() {
    std::istringstream input("the 3 quick brown 14 foxes jump over the 15 lazy dogs and the 92 foxes");
    std::map<std::string, int> counts;
    std::unordered_map<int, std::list<std::string>> by_length;
    std::vector<std::variant<int, std::string>> tokens;
    for (std::string word; input >> word;) {
        if (auto number = parse(word)) {
            tokens.emplace_back(*number);
        } else {
            tokens.emplace_back(word);
            ++counts[word];
            by_length[word.size()].push_front(word);
        }
    }
    for (const auto &[word, count] : counts) std::cout << std::setw(6) << word << '=' << count;
    for (const auto &token : tokens) std::visit([](const auto &value) { std::cout << value << ','; }, token);
    by_length[5].sort();
    std::cout << '\n' << by_length[5].back() << '\n';

    std::vector<unsigned> numbers(1000);
    std::generate(numbers.begin(), numbers.end(), [state = 1u]() mutable { return (state = state * 1664525 + 1013904223) >> 20; });
    std::sort(numbers.begin(), numbers.end(), std::greater<>());
    std::set<unsigned> distinct(numbers.begin(), numbers.end());
    std::deque<double> window;
    for (unsigned number : distinct) {
        window.push_back(number / 8.0);
        if (window.size() > 100) window.pop_front();
    }
    std::cout << distinct.size() << ' ' << std::hex << std::accumulate(numbers.begin(), numbers.end(), 0u) << ' '
              << std::fixed << std::setprecision(3) << std::accumulate(window.begin(), window.end(), 0.0) << ' '
              << std::complex<double>(1, 2) * std::complex<double>(window.front(), -4) << std::endl;
    std::cout << std::hexfloat << 0.1L * 3 << ' ' << std::numeric_limits<long double>::max() << std::endl;
}
