#include "snapshots/translator.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

bool may_refer(const Schema& schema) noexcept {
  return std::ranges::any_of(std::array{Kind::entity, Kind::shared, Kind::keyed, Kind::opaque},
                             [&](Kind kind) { return schema.contains(kind); });
}

Translator::Translator(IBlockSource& source, const EntityTable& own, std::span<const Entity> targets,
                       OutsideRule outside, std::uint64_t first_dead, std::uint32_t shared_offset, Budget& budget)
    : BlockFilter(source),
      paid_({budget}),
      own_(own),
      targets_(targets),
      outside_(std::move(outside)),
      first_dead_(first_dead),
      shared_offset_(shared_offset) {}

Result<void> Translator::begin_world(const Catalog& catalog) {
  catalog_ = &catalog;
  return next().begin_world(catalog);
}

Result<void> Translator::put(Block& block) {
  const std::uint32_t section_number = block.place.section;
  return pass_on(block).map_error([&](const Error& error) { return error.within(catalog_->name(section_number)); });
}

Result<void> Translator::finish() {
  if (first_dead_ + dead_.size() >= Entity::null_index)
    return fail(ErrorCode::limit, "the world has no slots left for the copy");
  return next().finish();
}

Result<void> Translator::pass_on(Block& block) {
  const PoolInfo* pool = catalog_->pool(block.place.section);
  const Schema& schema = pool != nullptr ? pool->schema : shared_schema_;
  if (block.place.section < section::shared || !may_refer(schema)) return next().put(block);
  if (!in_.begin(block, schema.layout().fixed_size)) return failure(in_.take_error());
  out_.begin(block.place);
  out_.block.owners().lend(block.owners().view());
  Scanner scanner(schema, in_);
  for (std::uint32_t row = 0; row < block.place.rows; ++row) {
    if (!scanner.copy_row(out_)) return failure(in_.take_error());
    for (const Scanner::Reference& reference : scanner.references())
      if (!translate(reference)) return failure(paid_.take_error());
  }
  return next().put(out_.end());
}

bool Translator::translate(const Scanner::Reference& reference) {
  const auto first = load<std::uint32_t>(reference.at);
  if (reference.kind == Kind::shared) {
    store(reference.at, first == 0 ? 0 : first + shared_offset_);
    return true;
  }
  const Entity from{first, load<std::uint32_t>(reference.at + 4)};
  if (!from) return true;
  Entity to;
  if (const Entity member = own_.resolve(from)) {
    to = targets_[member.index];
  } else if (const std::optional<Entity> chosen = outside_(from)) {
    to = *chosen;
  } else {
    ++dead_references;
    const auto [entry, added] = dead_.try_emplace(from, static_cast<std::uint32_t>(first_dead_ + dead_.size()));
    if (!paid_.charge(Cost::work, added ? work_cost::new_dead_reference : work_cost::known_dead_reference))
      return false;
    if (added && !(paid_.charge(Cost::entities, 1) && paid_.charge(Cost::memory_bytes, memory_cost::dead_reference)))
      return false;
    to = {entry->second, 0};
  }
  store(reference.at, to.index);
  store(reference.at + 4, to && from.generation == Entity::any_generation ? from.generation : to.generation);
  return true;
}

}  // namespace ecsnap::detail
