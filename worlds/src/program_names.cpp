#include "program_names.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"

namespace ecsnap::detail {

Result<OutsideTable> outside_table_of(const World& staged, Budget& budget) {
  const Pool* pool = state_of(staged).pools.find_kept({outside_id, {}, true});
  if (pool == nullptr || pool->size() == 0) return OutsideTable();
  ValueReader in({budget});
  open_record(*static_cast<const Record*>(pool->at(0)), *pool->kept, in);
  return read_outside(pool->kept->info, in);
}

bool ProgramNames::resolves(const OutsideEntity& outside) const {
  return !outside.program.empty() && world_.capabilities().has_program_entities;
}

Entity ProgramNames::find(const OutsideEntity& outside) {
  const auto [known, added] = found_.try_emplace(outside.program);
  if (added) known->second = world_.find_program_entity(components_, outside.program);
  return known->second;
}

Result<void> ProgramNames::report(std::vector<std::string>& warnings) const {
  for (const auto& [name, entity] : found_) {
    if (entity) continue;
    if (options_.outside != Outside::null) {
      return fail(ErrorCode::not_found, "it refers to ", quote(name), ", which this program does not have; make that ",
                  "entity first, or set LoadOptions::outside to null, which loses the references");
    }
    warnings.push_back(concat("this program does not have ", quote(name), ", so references to it are null"));
  }
  return {};
}

}  // namespace ecsnap::detail
