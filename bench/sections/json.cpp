// JSON to a snapshot and back, against a library that parses the same text into a tree and prints that.
#include <ecsnap/interchange.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "ours.hpp"
#include "suite.hpp"

namespace bench {
namespace {

struct Place {
  float x;
  float y;
};
ECSNAP_FIELDS(Place, x, y);

struct Vitals {
  std::int32_t hp = 0;

  void serialize(ecsnap::Serializer& s) { s("hp", hp); }
};

ecsnap::Result<ecsnap::Snapshot> described_and_keyed(std::size_t count) {
  ecsnap::Snapshotter snap;
  snap.components().add<Place>("place");
  snap.components().add<Vitals>("vitals");
  ecsnap::World world;
  std::mt19937 random(1);
  const auto coordinate = [&] { return static_cast<float>(random() % 1'000'000) / 1000; };
  for (std::size_t i = 0; i < count; ++i) {
    const ecsnap::Entity entity = world.create();
    world.add(entity, Place{coordinate(), coordinate()});
    world.add(entity, Vitals{static_cast<std::int32_t>(random() % 1000)});
  }
  return snap.capture(world);
}

}  // namespace

void run_json_section(Suite& suite) {
  if (!suite.options.ours || !suite.options.peers || !suite.options.selects("json")) return;
  const ecsnap::Snapshot source = described_and_keyed(suite.options.entities).value();
  std::array<std::vector<double>, 4> times;
  auto& [exports, imports, parses, prints] = times;
  std::string text;
  for (std::size_t round = 0; round < (suite.options.repeats + 1) / 2; ++round) {
    ecsnap::Snapshot back;
    exports.push_back(milliseconds([&] { text = ecsnap::interchange::to_json(source).value(); }));
    imports.push_back(milliseconds([&] { back = ecsnap::interchange::from_json(text).value(); }));
    if (ecsnap::Snapshotter().hash(back).value() != ecsnap::Snapshotter().hash(source).value())
      throw std::runtime_error("json: the imported world differs from its source");
    nlohmann::json tree;
    std::string printed;
    parses.push_back(milliseconds([&] { tree = nlohmann::json::parse(text); }));
    prints.push_back(milliseconds([&] { printed = tree.dump(); }));
  }
  suite.report.begin_section(std::to_string(suite.options.entities) + " entities as " +
                             std::to_string(text.size() / 1'000'000) +
                             " MB of JSON. Peer: nlohmann-json, between the text and its own tree.");
  suite.report.add_ratio("json", "import ms", median(imports), median(parses));
  suite.report.add_ratio("", "export ms", median(exports), median(prints));
}

}  // namespace bench
