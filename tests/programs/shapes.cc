// SPDX-License-Identifier: GPL-2.0-or-later
// Templates, lambdas and deep inlining, for their names and lines. It is built, not run.
#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>

namespace geometry
{
template <typename T> struct Box {
	T width, height;

	__attribute__((noinline)) T area() const
	{
		return width * height;
	}
};

// The linker discards this with --gc-sections, but keeps its debug information.
long unused(std::vector<long> &values)
{
	std::stable_sort(values.begin(), values.end());
	return values[0];
}

#ifdef MANY_TYPES
template <typename T> T commonest(std::vector<T> &values)
{
	std::map<T, int> counts;

	std::stable_sort(values.begin(), values.end());
	for (const T &value : values)
		counts[value]++;
	return std::max_element(counts.begin(), counts.end(),
				[](const auto &a, const auto &b) { return a.second < b.second; })
		->first;
}

template float commonest(std::vector<float> &);
template std::pair<int, char> commonest(std::vector<std::pair<int, char>> &);
#endif
} // namespace geometry

int main(int argc, char **argv)
{
	std::vector<geometry::Box<int>> boxes;
	std::map<int, int> counts;

	for (int i = 0; i < argc * 100; i++)
		boxes.push_back({ i % 7, i % 11 });
	std::sort(boxes.begin(), boxes.end(),
		  [](const auto &a, const auto &b) { return a.area() < b.area(); });
	for (const auto &box : boxes)
		counts[box.area()]++;
	std::printf("%zu\n", counts.size());
}
