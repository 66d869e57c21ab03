// The maximum cycle ratio by the Boost Graph Library.
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/howard_cycle_ratio.hpp>

#include "peer.hpp"

struct Arc {
  double weight, tokens;
};

// The default tolerance of 0.005 stops short of the best circuit.
struct Precise : boost::mcr_float<> {
  static double epsilon() { return -1e-9; }
};

int main() {
  using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Arc,
                                                   boost::no_property, unsigned, unsigned>;
  const peer::Message input = peer::receive();
  const auto &from = input[1], &to = input[2], &weights = input[3], &tokens = input[4];

  std::vector<std::pair<unsigned, unsigned>> ends;
  std::vector<Arc> arcs;
  for (std::size_t arc = 0; arc < from.size(); ++arc) {
    ends.emplace_back(from[arc], to[arc]);
    arcs.push_back({weights[arc], tokens[arc]});
  }
  const Graph graph(boost::edges_are_sorted, ends.begin(), ends.end(), arcs.begin(), input[0][0]);

  double ratio = 0;
  peer::serve(
      [&] {
        std::vector<Graph::edge_descriptor> circuit;
        ratio = boost::maximum_cycle_ratio(graph, get(boost::vertex_index, graph),
                                           get(&Arc::weight, graph), get(&Arc::tokens, graph),
                                           &circuit, Precise());
      },
      [&] { return peer::Message{{ratio}}; });
}
