// Every member of the containers, for elements that need destroying.
#include <algorithm>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <queue>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <valarray>
#include <vector>

using Text = std::string;
using Shared = std::shared_ptr<Text>;

template class std::vector<Text>;
template class std::vector<Shared>;
template class std::vector<bool>;
template class std::deque<Text>;
template class std::list<Text>;
template class std::forward_list<Shared>;
template class std::map<Text, std::vector<Text>>;
template class std::multiset<Text>;
template class std::unordered_map<Text, Shared>;
template class std::unordered_multiset<Text>;
template class std::priority_queue<Text>;

std::vector<Text> arrange(std::vector<Text> words, const std::deque<Text> &known) {
  std::stable_sort(words.begin(), words.end());
  std::nth_element(words.begin(), words.begin() + 2, words.end(), [stop = Text("the")](Text a, Text b) {
    return a != stop && a < b;
  });
  std::inplace_merge(words.begin(), words.begin() + 2, words.end());
  std::stable_partition(words.begin(), words.end(), [known](const Text &word) { return word < known[0]; });
  std::vector<Text> both;
  std::set_union(words.begin(), words.end(), known.begin(), known.end(), std::back_inserter(both));
  return both;
}

double spread(const std::valarray<double> &all) {
  std::valarray<double> centred = all - all.sum() / all.size();
  return std::sqrt((centred * centred.cshift(1)).sum());
}
