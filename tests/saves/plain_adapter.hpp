#pragma once

#include "support/test.hpp"

namespace ecsnap::test {

/// Has only what an adapter of release 1.0 has.
struct PlainAdapter final : IWorldAdapter {
  explicit PlainAdapter(World& world) : inner(&world) {}
  Result<const EntityTable*> entities(EntityTable& room) override { return inner.entities(room); }
  Result<void> pools(const ComponentRegistry& all, std::vector<PoolView>& out) override {
    return inner.pools(all, out);
  }
  void* find(const ComponentRegistry& all, const PoolRef& pool, Entity one) override {
    return inner.find(all, pool, one);
  }
  bool holds(const ComponentRegistry& /*all*/, const PoolRef& /*pool*/) override { return true; }
  Result<void> commit(World& staged, const Commit& how) override { return inner.commit(staged, how); }
  World& annex() override { return inner.annex(); }
  Context native() override { return inner.native(); }
  detail::WorldAdapter inner;
};

}  // namespace ecsnap::test
