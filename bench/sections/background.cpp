#include <cstring>

#include "ours.hpp"
#include "sections/stores.hpp"
#include "suite.hpp"
#include "temporary_file.hpp"

namespace bench {
namespace {

template <class Store>
void run_background_row(Suite& suite, const std::string& name) {
  using namespace workload;
  if (!suite.options.selects(name) || !suite.options.ours) return;
  if constexpr (std::is_same_v<Store, entt::registry>) check_registry_holds(suite.options.entities);
  ecsnap::Snapshotter snap;
  register_workload(snap, std::type_identity<Store>());
  Store store;
  populate(store, suite.options.entities);
  for (const auto entity : entities_of(store)) {
    store.template remove<Label>(entity);
    store.template remove<Inventory>(entity);
  }

  const auto captured = snap.capture(store).map(&ecsnap::Snapshot::size_bytes);
  require(captured);
  std::vector<std::byte> from(*captured, std::byte{1});
  std::vector<std::byte> to(from.size());
  const TemporaryFile file;
  std::vector<double> pauses, totals, copies;
  for (std::size_t round = 0; round <= suite.options.repeats; ++round) {
    if (round == 1) pauses = totals = copies = {};
    ecsnap::Result<ecsnap::Background<ecsnap::SaveResult>> saving;
    totals.push_back(milliseconds([&] {
      pauses.push_back(milliseconds([&] { saving = snap.save_in_background(store, file.path); }));
      require(saving);
      while (!saving->wait_for(std::chrono::seconds(1))) continue;  // `wait` might do the work on this thread.
    }));
    require(saving->wait());
    from[round % from.size()] = static_cast<std::byte>(round);
    copies.push_back(milliseconds([&] { std::memcpy(to.data(), from.data(), from.size()); }));
    if (to != from) throw std::runtime_error(name + ": the copy differs");
  }

  const auto reading = snap.read_in_background(file.path);
  require(reading);
  const auto snapshot = reading->wait();
  require(snapshot);
  std::vector<double> commits;
  for (std::size_t round = 0; round < suite.options.repeats; ++round) {
    Store loaded;
    commits.push_back(milliseconds([&] { require(snap.load(loaded, *snapshot)); }));
    if (const std::string difference = first_difference(store, loaded, Components<Store>{}); !difference.empty())
      throw std::runtime_error(std::string(name).append(": a wrong world was loaded: ").append(difference));
  }
  suite.report.add_ratio(name, "pause ms", median(pauses), median(copies), 2);
  suite.report.add_ratio("", "total ms", median(totals), {});
  suite.report.add_ratio("", "commit ms", median(commits), {});
}

}  // namespace

void run_background_section(Suite& suite) {
  suite.report.begin_section(
      "Background saves of the workload's fixed-size components to a file, from the second on, and the load of what\n"
      "was read in the background. Peer: a warm memcpy of as many bytes as were captured.");
  run_background_row<ecsnap::World>(suite, "background/world");
  run_background_row<entt::registry>(suite, "background/entt");
}

}  // namespace bench
