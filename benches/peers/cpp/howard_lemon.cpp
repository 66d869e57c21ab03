// The maximum cycle mean by LEMON, which minimises, so the weights are negated.
#define LEMON_ONLY_TEMPLATES
#include <lemon/howard_mmc.h>
#include <lemon/static_graph.h>

#include "peer.hpp"

// LEMON's default. Its own definition is in a library that needs LP solvers.
double lemon::Tolerance<double>::def_epsilon = 1e-10;

int main() {
  using Graph = lemon::StaticDigraph;
  const peer::Message input = peer::receive();
  const auto &from = input[1], &to = input[2], &weights = input[3];

  std::vector<std::pair<int, int>> arcs;
  for (std::size_t arc = 0; arc < from.size(); ++arc) arcs.emplace_back(from[arc], to[arc]);
  Graph graph;
  graph.build(input[0][0], arcs.begin(), arcs.end());
  Graph::ArcMap<double> costs(graph);
  for (std::size_t arc = 0; arc < from.size(); ++arc) costs[graph.arc(arc)] = -weights[arc];

  double mean = 0;
  peer::serve(
      [&] {
        lemon::HowardMmc<Graph, Graph::ArcMap<double>> howard(graph, costs);
        howard.run();
        mean = -howard.cycleMean();
      },
      [&] { return peer::Message{{mean}}; });
}
