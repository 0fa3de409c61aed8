#pragma once

#include <entt/entity/registry.hpp>
#include <entt/entity/snapshot.hpp>
#include <optional>
#include <string>

#include "contender.hpp"
#include "registry_access.hpp"
#include "workload/store.hpp"

namespace bench {

// What all peers share: EnTT's own snapshot and loader. They differ only in the archive.
template <class Components>
class SnapshotPeer;

template <class... Components>
class SnapshotPeer<workload::TypeList<Components...>> : public Contender {
 public:
  explicit SnapshotPeer(const entt::registry& source) : source_(source) {}

  std::string difference() const final {
    return workload::first_difference(source_, *loaded_, workload::TypeList<Components...>{});
  }
  void discard() final { loaded_.reset(); }

 protected:
  template <class Archive>
  void write_to(Archive& archive) const {
    const entt::snapshot snapshot{source_};
    snapshot.get<entt::entity>(archive);
    (snapshot.get<Components>(archive), ...);
  }

  template <class Archive>
  void read_from(Archive& archive) {
    entt::snapshot_loader loader{loaded_.emplace()};
    loader.get<entt::entity>(archive);
    (loader.get<Components>(archive), ...);
  }

 private:
  const entt::registry& source_;
  std::optional<entt::registry> loaded_;
};

}  // namespace bench
