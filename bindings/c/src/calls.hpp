// What the functions of the C interface share.
#pragma once

#include <map>
#include <mutex>

#include "ecsnap/core/errors.hpp"
#include "ecsnap/ecsnap.h"
#include "ecsnap/interchange.hpp"

namespace ecsnap::c {

using errors::concat;
using errors::fail;
using errors::quote;

struct Shape;

/// The shapes of the keyed pools that have been streamed. A consumer may ask for one stream several times.
struct KnownShapes {
  std::mutex mutex;
  std::map<std::pair<std::size_t, std::size_t>, std::shared_ptr<const Shape>> by_pool;
};

/// Keeps the message for `ecsnap_last_error`.
[[nodiscard]] ecsnap_code report(const Result<void>& outcome) noexcept;

/// Runs the body of a function, unless one of its pointers is null.
template <class Body>
ecsnap_code call(std::initializer_list<const void*> needed, Body body) noexcept {
  return report(errors::guarded([&]() -> Result<void> {
    if (std::ranges::count(needed, nullptr) != 0) return fail(ErrorCode::invalid_argument, "an argument is NULL");
    return body();
  }));
}

// An `ecsnap_value` is never defined: a pointer to one points to a `Value`.
[[nodiscard]] const Value& value_of(const ecsnap_value* handle) noexcept;
[[nodiscard]] Result<void> give(Result<Value> value, ecsnap_value** out);
[[nodiscard]] Result<void> give(Result<SnapshotView> view, ecsnap_save** out);

[[nodiscard]] inline Entity entity_of(ecsnap_entity entity) noexcept {
  return entity.slot == ECSNAP_NO_SLOT ? Entity() : Entity{entity.slot, entity.generation};
}
[[nodiscard]] std::filesystem::path path_of(std::string_view text);
[[nodiscard]] Limits limits_of(const ecsnap_limits* given) noexcept;
[[nodiscard]] Result<WorldView> world_at(const SnapshotView& save, std::size_t world);
[[nodiscard]] Result<StoredPool> pool_at(const SnapshotView& save, std::size_t world, std::size_t pool);

/// Makes values of many stored ones, within one set of limits.
class ValueMaker {
 public:
  explicit ValueMaker(const Limits& limits) noexcept : left_(limits) {}
  [[nodiscard]] Result<Value> make(const ValueView& stored);
  /// Counts a value that was made otherwise.
  [[nodiscard]] Result<void> charge(const Value& value);

 private:
  Limits left_;
};

}  // namespace ecsnap::c

// NOLINTNEXTLINE(readability-identifier-naming): C names it
struct ecsnap_save {
  ecsnap::SnapshotView view;
  std::shared_ptr<ecsnap::c::KnownShapes> shapes = std::make_shared<ecsnap::c::KnownShapes>();
};
