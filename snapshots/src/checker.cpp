#include "snapshots/checker.hpp"

#include <algorithm>

#include "ecsnap/core/detail/tags.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "ecsnap/snapshots/verify.hpp"
#include "snapshots/attachments.hpp"
#include "snapshots/entity_reader.hpp"
#include "snapshots/sources.hpp"
#include "snapshots/staging_costs.hpp"

namespace ecsnap {
namespace detail {
namespace {

class Checker final : public IBlockSink {
 public:
  Checker(Budget& budget, const LoadedSizeTable* sizes, ParentCycles cycles)
      : budget_(budget), sizes_(sizes), cycles_(cycles), in_({budget}) {}

  Result<void> begin(const Manifest& manifest) override {
    manifest_ = &manifest;
    for (const AttachmentInfo& one : manifest.attachments) ECSNAP_TRY(budget_.charge(Cost::memory_bytes, one.size));
    return {};
  }

  Result<void> begin_world(const Catalog& catalog) override {
    ECSNAP_TRY(end_world());
    catalog_ = &catalog;
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog)));
    entity_reader_.begin(catalog, entities_, false);
    last_section_.assign(catalog.slot_count, 0);
    parents_.clear();
    objects_ = 0;
    highest_object_ = 0;
    for (std::uint32_t i = 0; i < catalog.pools.size(); ++i) {
      const PoolInfo& pool = catalog.pools[i];
      const auto paid = budget_.charge(Cost::memory_bytes, pool_cost(catalog, pool, sizes_of(i).row));
      if (!paid) return in_this_world(failure(paid.error().within(name_of(pool))));
    }
    return {};
  }

  Result<void> put(Block& block) override {
    const BlockPlace& place = block.place;
    if (place.world == manifest_->worlds.size()) {
      ECSNAP_TRY(attachment_part(manifest_->attachments[place.section], block));
      return {};
    }
    if (place.section < section::shared) return entity_reader_.put(block);
    if (place.section == section::shared) return check_shared(block);
    return in_this_world(check_pool(block));
  }

  Result<void> finish() override { return end_world(); }

 private:
  [[nodiscard]] LoadedSizes sizes_of(std::uint32_t pool) const noexcept {
    return sizes_ != nullptr ? (*sizes_)[catalog_->world][pool] : LoadedSizes{.row = sizeof(Record)};
  }

  [[nodiscard]] Result<void> in_this_world(Result<void> outcome) const {
    return in_world(std::move(outcome), manifest_->worlds[catalog_->world].name, manifest_->worlds.size());
  }

  Result<void> check_shared(Block& block) {
    const std::uint32_t rows = block.place.rows;
    bool whole = (block.owners().size() == 0 || in_.malformed()) && in_.begin(block, 0) &&
                 in_.charge(Cost::memory_bytes, rows * memory_cost::shared_object) &&
                 in_.charge(Cost::work, rows * (work_cost::shared_object + work_cost::record));
    Scanner scanner(shared_schema_, in_);
    // The same bytes are passed over again for their form, and are charged only once.
    Budget again(budget_.limits());
    ValueReader form({again});
    Scanner form_scanner(shared_schema_, form);
    for (std::uint32_t row = 0; whole && row < rows; ++row) {
      form.look_ahead_of(in_);
      whole = check_row(scanner, 0, true);
      if (whole && !skip_shared_object(form_scanner, form))
        return fail(ErrorCode::corrupt, "a shared object is malformed");
    }
    if (!whole || !in_.end()) return failure(in_.take_error());
    objects_ += rows;
    return {};
  }

  Result<void> check_pool(Block& block) {
    ECSNAP_TRY(entity_reader_.settle());
    const PoolInfo& pool = *catalog_->pool(block.place.section);
    if (block.owners().size() != (pool.resource ? 0 : std::size_t{4} * block.place.rows)) return wrong_lanes();
    if (!in_.begin(block, pool.schema.layout().fixed_size)) return failure(in_.take_error());
    const std::uint64_t elements_before = budget_.used(Cost::elements);
    ECSNAP_TRY(check_values(block, pool));
    if (!pool.resource) ECSNAP_TRY(check_owners(block));
    if (!in_.end()) return failure(in_.take_error());
    if (cycles_ == ParentCycles::refuse && is_built_in(pool, BuiltIn::parent)) note_parents(block);
    const std::uint64_t items = budget_.used(Cost::elements) - elements_before;
    const std::uint64_t item_size = sizes_of(block.place.section - section::first_pool).item;
    return budget_.charge(Cost::memory_bytes, saturating_product(items, item_size));
  }

  Result<void> check_values(Block& block, const PoolInfo& pool) {
    const std::uint32_t rows = block.place.rows;
    const std::size_t fixed_size = pool.schema.layout().fixed_size;
    const bool may_point = pool.schema.contains(Kind::shared) || pool.schema.contains(Kind::keyed);
    Scanner scanner(pool.schema, in_);
    std::uint32_t row = 0;
    if (in_.charge(Cost::work, rows * work_cost::record)) {
      while (row < rows && check_row(scanner, fixed_size, may_point) && check_objects_came()) ++row;
    }
    if (in_.ok()) return {};
    const Error error = in_.take_error();
    if (pool.resource || owner_of(block, row) >= entities_.slot_count()) return failure(error);
    return failure(error.within("entity " + to_string(entities_.at(owner_of(block, row)))));
  }

  bool check_row(Scanner& scanner, std::size_t fixed_size, bool may_point) {
    const std::size_t left = in_.shape.left() + in_.side.left();
    points_ = false;
    if (may_point) {
      if (!scanner.pass_row()) return false;
      for (const auto [kind, at] : scanner.references()) {
        if (kind != Kind::shared || load<std::uint32_t>(at) == 0) continue;
        highest_object_ = std::max(highest_object_, load<std::uint32_t>(at));
        points_ = true;
      }
    } else if (!scanner.skip(0, in_.fixed.take(fixed_size).data())) {
      return false;
    }
    return in_.charge(Cost::memory_bytes, record_cost(fixed_size + left - in_.shape.left() - in_.side.left()));
  }

  // A row that points to an object needs all that the objects so far point to.
  bool check_objects_came() { return !points_ || highest_object_ <= objects_ || in_.fail(missing_object()); }

  [[nodiscard]] Error missing_object() const {
    return {ErrorCode::corrupt, concat("shared object ", highest_object_, " is missing")};
  }

  Result<void> check_owners(Block& block) {
    for (std::uint32_t row = 0; row < block.place.rows; ++row) {
      const std::uint32_t owner = owner_of(block, row);
      if (!entities_.occupied(owner))
        return fail(ErrorCode::corrupt, "a row belongs to entity ", owner, ", which is not alive");
      if (std::exchange(last_section_[owner], block.place.section) == block.place.section)
        return fail(ErrorCode::corrupt, "entity ", owner, " has two rows");
    }
    return {};
  }

  void note_parents(Block& block) {
    parents_.resize(entities_.slot_count(), Entity::null_index);
    const std::size_t size = built_in_pool(BuiltIn::parent).schema.layout().fixed_size;
    for (std::uint32_t row = 0; row < block.place.rows; ++row) {
      const std::byte* const stored = &block.fixed().view()[size * row];
      const Entity parent{load<std::uint32_t>(stored), load<std::uint32_t>(stored + 4)};
      parents_[owner_of(block, row)] = entities_.resolve(parent).index;
    }
  }

  Result<void> end_world() {
    if (catalog_ == nullptr) return {};
    ECSNAP_TRY(entity_reader_.settle());
    if (highest_object_ > objects_) return failure(missing_object());
    last_section_.assign(parents_.size(), Entity::null_index);
    return in_this_world(check_no_cycle(
        parents_, last_section_, [&](std::uint32_t slot) { return entities_.at(slot); }, ErrorCode::corrupt));
  }

  static std::uint32_t owner_of(Block& block, std::uint32_t row) noexcept {
    return load<std::uint32_t>(&block.owners().view()[std::size_t{4} * row]);
  }

  Budget& budget_;
  const LoadedSizeTable* sizes_;
  ParentCycles cycles_;
  const Schema shared_schema_ = keyed_schema();
  const Manifest* manifest_ = nullptr;
  const Catalog* catalog_ = nullptr;
  EntityTable entities_;
  EntityReader entity_reader_;
  std::vector<std::uint32_t> last_section_;  // For each slot, the last pool that had a row for it.
  std::vector<std::uint32_t> parents_;       // Empty until the built-in parents come.
  std::uint64_t objects_ = 0;
  std::uint32_t highest_object_ = 0;
  bool points_ = false;  // The last row points to a shared object.
  ValueReader in_;
};

}  // namespace

Result<void> check_by_schema(IBlockSource& source, Budget& budget, const LoadedSizeTable* sizes, ParentCycles cycles) {
  Checker checker(budget, sizes, cycles);
  return source.send(checker);
}

bool skip_shared_object(Scanner& scanner, ValueReader& in) {
  std::uint64_t first = in.shape.varint();
  if (first == static_cast<std::uint64_t>(tag::hint) && in.shape.varint(in.keys.size()) != 0) first = in.shape.varint();
  if (first != static_cast<std::uint64_t>(tag::object) || in.shape.varint(in.keys.size()) == 0) return in.malformed();
  return in.nested([&] { return scanner.skip(0, nullptr); }) && (in.shape.varint() == 0 || in.malformed());
}

}  // namespace detail

Result<void> verify(const LoadSource& source, const Limits& limits, ParentCycles cycles) noexcept {
  return detail::public_call(source.path(), [&] {
    detail::Budget budget(limits);
    return check_by_schema(detail::OpenedSource(source, budget, {}).blocks(), budget, nullptr, cycles);
  });
}

}  // namespace ecsnap
