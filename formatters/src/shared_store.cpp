#include "ecsnap/formatters/detail/shared_store.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {
namespace {

bool can_point(const Pool& pool) {
  return pool.kept && (pool.kept->info.schema.contains(Kind::shared) || pool.kept->info.schema.contains(Kind::keyed));
}

/// Finds the places in records that hold the number of an object.
class PointerFinder {
 public:
  Result<void> scan(Record& record, const KeptData& kept) {
    open_record(record, kept, in_);
    copy_.begin({});
    Scanner scanner(kept.info.schema, in_);
    if (!scanner.copy_row(copy_)) return failure(in_.take_error());
    // The scanner points into its copy. A record starts with the same fixed part, and ends with the same side.
    auto* const bytes = reinterpret_cast<std::byte*>(record.bytes.data());
    const ByteSpan fixed = copy_.block.fixed().view();
    for (const Scanner::Reference& reference : scanner.references()) {
      if (reference.kind != Kind::shared || load<std::uint32_t>(reference.at) == 0) continue;
      const auto offset =
          reinterpret_cast<std::uintptr_t>(reference.at) - reinterpret_cast<std::uintptr_t>(fixed.data());
      places.push_back(offset < fixed.size() ? bytes + offset
                                             : bytes + record.bytes.size() - (copy_.side.end() - reference.at));
    }
    return {};
  }

  std::vector<std::byte*> places;

 private:
  Budget unlimited_{no_limits};  // The records were charged for when they came.
  ValueReader in_{{unlimited_}};
  ValueWriter copy_{{unlimited_}};
};

}  // namespace

SharedStore::SharedStore(const Limits& limits)
    : rows{.info = {.id = "shared objects", .schema = keyed_schema()}, .limits = limits} {}

Result<void> SharedStore::collect(const PoolSet& pools) {
  std::size_t roots = 0;
  for (const auto& pool : pools.all()) roots += can_point(*pool) ? pool->size() : 0;
  if (objects.size() <= 2 * survivors_ + roots) return {};

  PointerFinder finder;
  for (const auto& pool : pools.all()) {
    if (!can_point(*pool)) continue;
    for (std::size_t row = 0; row < pool->size(); ++row)
      ECSNAP_TRY(finder.scan(*static_cast<Record*>(pool->at(row)), *pool->kept));
  }
  // The record of an object that is typed counts too, since it stands in once that object has gone.
  std::vector<std::uint32_t> numbers(objects.size());
  for (std::size_t i = 0; i < finder.places.size(); ++i) {
    const std::size_t index = load<std::uint32_t>(finder.places[i]) - 1;
    if (index >= objects.size()) return fail(ErrorCode::corrupt, "shared object ", index + 1, " is missing");
    if (std::exchange(numbers[index], 1) == 0) ECSNAP_TRY(finder.scan(objects[index].record, rows));
  }

  std::uint32_t count = 0;
  for (std::uint32_t& number : numbers)
    if (number != 0) number = ++count;
  for (std::byte* place : finder.places) store(place, numbers[load<std::uint32_t>(place) - 1]);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    if (numbers[i] != 0 && numbers[i] - 1 != i) objects[numbers[i] - 1] = std::move(objects[i]);
  objects.resize(count);
  survivors_ = count;
  return {};
}

}  // namespace ecsnap::detail
