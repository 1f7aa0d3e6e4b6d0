// Boost's containers and sum types.
#include <boost/any.hpp>
#include <boost/bimap.hpp>
#include <boost/circular_buffer.hpp>
#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>
#include <boost/container/stable_vector.hpp>
#include <boost/dynamic_bitset.hpp>
#include <boost/optional.hpp>
#include <boost/ptr_container/ptr_vector.hpp>
#include <boost/unordered_map.hpp>
#include <boost/variant.hpp>
#include <boost/variant2/variant.hpp>
#include <string>

using Text = std::string;
using Tree = boost::make_recursive_variant<int, Text, std::vector<boost::recursive_variant_>>::type;

template class boost::circular_buffer<Text>;
template class boost::container::stable_vector<Text>;
template class boost::container::flat_map<Text, Text>;
template class boost::dynamic_bitset<>;

boost::optional<Text> index(Tree tree, boost::any extra, boost::variant2::variant<int, Text> choice) {
  boost::bimap<Text, int> numbers;
  boost::unordered_map<Text, Tree> trees{{"root", tree}};
  boost::container::small_vector<Text, 2> names{"a", "b", "c"};
  boost::ptr_vector<Text> owned;
  for (const Text &name : names) {
    numbers.insert({name, int(numbers.size())});
    trees[name] = name;
    owned.push_back(new Text(name));
  }
  auto copy = trees;
  copy.merge(trees);
  names.insert(names.begin(), 2, *owned.pop_back());
  tree.swap(copy.at("root"));
  choice = boost::any_cast<Text>(extra);
  if (auto *text = boost::get<Text>(&tree)) return *text + numbers.right.at(1);
  return boost::none;
}
