#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/world.hpp"

namespace ecsnap {

/// Rows of a pool that lie together in memory.
struct RowSpan {
  std::span<const std::uint32_t> owners;  ///< The slot of each row.
  const void* values = nullptr;           ///< An array of the pool's type, which stays as it is until the save ends.
  bool owners_last = false;               ///< The owners stay that long too, and not only until the next span.
};

/// One pool of a world that is being saved.
struct PoolView {
  std::optional<TypeId> type;  ///< Empty where the ECS cannot tell.
  std::size_t size = 0;
  /// At least one row, starting with `first`. Rows are asked for in order, perhaps more than once.
  std::function<RowSpan(std::size_t first)> rows = {};
  std::string_view instance = {};
  bool resource = false;
  std::span<const std::uint32_t> holes = {};
  std::string_view name = {};  ///< For the error, where there is no `type`.
  const detail::KeptData* kept = nullptr;
};

/// How a staged world becomes the live one.
struct Commit {
  enum class Mode : std::uint8_t {
    load,     ///< Replace everything.
    restore,  ///< Replace everything but the transient components of entities that are alive on both sides.
  };
  Mode mode;
  const ComponentRegistry& components;
};

/// What ecsnap needs of an entity-component system. An adapter serves one call at a time, on the calling thread.
class IWorldAdapter {
 public:
  virtual ~IWorldAdapter() = default;

  /// The table stays as it is until the next call of this function or of `commit`.
  virtual Result<const EntityTable*> entities() = 0;
  /// Appends every pool that has rows or holes, registered or not.
  virtual Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) = 0;
  /// Moves `staged` in. Everything in it is valid.
  virtual Result<void> commit(World& staged, const Commit& how) = 0;
  /// A world that holds what this ECS has no place for.
  virtual World* annex() = 0;
};

namespace detail {

class WorldAdapter final : public IWorldAdapter {
 public:
  explicit WorldAdapter(World* world) noexcept : world_(world) {}

  Result<const EntityTable*> entities() override { return &world_->entities(); }
  Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) override;
  Result<void> commit(World& staged, const Commit& how) override;
  World* annex() override { return world_; }

 private:
  World* world_;
};

}  // namespace detail
}  // namespace ecsnap
