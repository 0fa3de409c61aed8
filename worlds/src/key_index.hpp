// Finds entities by key. The index holds no keys, only their hashes, and checks each hit against the world. So it need
// not hear of what is destroyed, and can never give a wrong entity.
#pragma once

#include "key_field.hpp"

namespace ecsnap::detail {

/// What a world's annex keeps from call to call.
class KeyIndex {
 public:
  struct Entry {
    Entity entity;
    std::uint32_t hash = 0;
    bool has_twins = false;  ///< Other entities had the same key, and are not listed.
  };

  std::uint64_t type = 0;  ///< With `field`, the key that it is for.
  std::string field;
  std::vector<Entry> entries;  ///< Open addressing, a power of two long. Empty while it has to be built.
  std::size_t used = 0;
};

/// One world's index, for one call. It borrows all that it is given.
class KeySearch {
 public:
  KeySearch(IWorldAdapter& world, const ComponentRegistry& components, const KeyField& field) noexcept
      : world_(world), components_(components), field_(field) {}

  enum class Rebuild : std::uint8_t { if_told, unless_followed, always };
  /// Takes in what the adapter says has changed. It comes before `find`.
  [[nodiscard]] Result<void> update(Rebuild rebuild);
  [[nodiscard]] Result<Entity> find(const Link& key);

 private:
  Result<void> build();
  void add(const Link& key, Entity entity);
  [[nodiscard]] std::uint32_t hash(const Link& key) const noexcept;

  IWorldAdapter& world_;
  const ComponentRegistry& components_;
  const KeyField& field_;
  std::shared_ptr<KeyIndex> index_;
};

}  // namespace ecsnap::detail
