#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "ecsnap/snapshots/snapshot_view.hpp"

namespace ecsnap {

/// One place where two saves differ. What does not apply is empty. A difference borrows its names, its pool and its
/// stored values, which last only until the callback returns.
struct Difference {
  /// What differs. Later releases may add subjects at the end.
  enum class Subject : std::uint8_t {
    entity,      ///< An entity is alive in one save only, or has another generation.
    component,   ///< A field of a component, or all of it.
    resource,    ///< A field of a resource, or all of it.
    shared,      ///< A field of the shared object whose number is `name`, or all of it.
    storage,     ///< `count` rows are equal, but have other keyed kinds or another order of keys. This is the first.
    schema,      ///< The property of a pool that `field` names, such as "type" or "version".
    order,       ///< The order of the entities, or of a pool's rows, that both saves have.
    holes,       ///< The holes of a pool.
    slot_table,  ///< The free list, the number of slots, or the generation of a slot that is not alive.
    world,       ///< A world is in one save only, or the only worlds have other names.
    migration,   ///< A world has had a migration in one save only, or under another number.
    metadata,    ///< The value of a key.
    plugin,      ///< The version of a plugin.
    attachment,  ///< The size or the bytes of an attachment.
    hash,        ///< The hashes differ, and nothing above says why.
  };

  /// What one save has at the place:
  /// - nothing, if only the other save has the place;
  /// - a stored value, for `component`, `resource`, `shared` and `storage`;
  /// - a plain value, for a fact such as a generation, a version, or 8 ids from `offset` on;
  /// - the bytes from `offset` to the last that differs, for a hand-written record or an attachment.
  using Side = std::variant<std::monostate, ValueView, Value, std::span<const std::byte>>;

  Subject subject = Subject::entity;
  /// Empty if each save has just one world.
  std::optional<std::string_view> world = {};
  /// The slot of the entity.
  std::optional<std::uint32_t> entity = {};
  const PoolInfo* pool = nullptr;
  /// A key of the metadata, or the name of a world, a plugin, an attachment, a migration or a shared object.
  std::optional<std::string_view> name = {};
  FieldPath field = {};
  /// Where the sides start: in bytes, or in a list of ids.
  std::optional<std::size_t> offset = {};
  std::optional<std::size_t> count = {};
  Side a = {};
  Side b = {};

  [[nodiscard]] bool in_a() const noexcept { return !std::holds_alternative<std::monostate>(a); }
  [[nodiscard]] bool in_b() const noexcept { return !std::holds_alternative<std::monostate>(b); }
};

/// The enumerator's name, such as "component".
[[nodiscard]] std::string_view to_string(Difference::Subject subject) noexcept;

/// Later releases add members only at the end.
struct DiffOptions {
  /// Leaves out metadata, plugins, attachments and the name of an only world, none of which is in the hash.
  bool ignore_metadata = false;
  /// Bounds the work of the whole comparison. Unset, these are the limits of the first view.
  std::optional<Limits> limits = {};
};

/// Gives `visit` each difference between two saves, and returns how many it gave. `visit` returns false to stop.
///
/// The same state in two formats or codecs has no difference, and saves whose hashes differ have at least one. Values
/// compare exactly, whatever kind they are stored as. One world of each save is in memory at a time.
///
/// Fails as the views do, with `limit` if the work is too much, and with `exception` if `visit` throws. `visit` may
/// have been given some differences by then.
[[nodiscard]] Result<std::uint64_t> diff_saves(const SnapshotView& a, const SnapshotView& b,
                                               const std::function<bool(const Difference&)>& visit,
                                               const DiffOptions& options = {}) noexcept;

}  // namespace ecsnap
