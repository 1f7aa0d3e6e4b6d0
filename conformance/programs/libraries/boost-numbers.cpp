// Boost's graphs, intervals and long numbers, whose functions are often `always_inline`.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/graph/topological_sort.hpp>
#include <boost/icl/interval_map.hpp>
#include <boost/multiprecision/cpp_int.hpp>

namespace mp = boost::multiprecision;
using Weight = boost::property<boost::edge_weight_t, int>;
using Graph = boost::adjacency_list<boost::listS, boost::vecS, boost::bidirectionalS, std::string, Weight>;

std::string measure(Graph graph) {
  std::vector<int> distances(num_vertices(graph)), components = distances;
  std::vector<std::size_t> order;
  add_edge(add_vertex("new", graph), 0, 3, graph);
  boost::dijkstra_shortest_paths(graph, 0, boost::distance_map(distances.data()));
  if (boost::strong_components(graph, components.data()) > 1) boost::topological_sort(graph, back_inserter(order));

  boost::icl::interval_map<int, std::set<std::string>> reach;
  mp::cpp_int product = 1;
  for (std::size_t vertex : order) {
    reach += std::pair(boost::icl::interval<int>::closed(0, distances[vertex]), std::set{graph[vertex]});
    product = powm(mp::cpp_int(product * distances[vertex] + 1), 3, mp::cpp_int("1000000007"));
    product += gcd(product, mp::cpp_int(sqrt(product)));
  }
  return (mp::cpp_rational(product, reach.iterative_size()) / 3).convert_to<mp::cpp_rational>().str();
}
