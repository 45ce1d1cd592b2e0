// Usage: random-configs START SEED COUNT
// Prints, as a line of JSON each, configurations that a search from START might try. See
// scripts/oracle/check_tuning.py.
#include <cstdio>

#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "sim/config/config.hpp"
#include "sim/tune/proposals.hpp"
#include "whole_space.hpp"

int main(int argc, char** argv) {
  using namespace koord;
  using namespace sim::tuning;
  if (argc != 4) return 2;
  kube::Notes notes;
  const sim::Config start = sim::decode_config(doc::read_file(argv[1]).root(), {}, notes);
  const SearchSpace space =
      whole_space(start, {"NodeResourcesFit", "NodeResourcesBalancedAllocation", "TaintToleration", "NodeAffinity",
                          "PodTopologySpread", "InterPodAffinity", "ImageLocality", "VolumeBinding"});
  Proposals proposals(space, std::stoul(argv[2]));
  const std::vector<Settings> remedies = proposals.usual_remedies();
  Settings settings = remedies[proposals.below(remedies.size())];
  for (std::size_t at = 0; at < std::stoul(argv[3]); ++at) {
    const doc::Document written = with_settings(start, space, settings);
    std::puts(doc::json_text([&](doc::Writer& out) { out.value(written.root().value()); }).c_str());
    settings = at % 4 == 3 ? proposals.mixture(proposals.at_random(), settings) : proposals.near(settings);
  }
  return 0;
}
