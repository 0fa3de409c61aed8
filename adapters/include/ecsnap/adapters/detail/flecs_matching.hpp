// Start-up code makes entities of the game too, and holds their handles. Another build gives them other ids, so a load
// finds them in the file by their names.
#pragma once

#include <map>
#include <tuple>

#include "ecsnap/adapters/detail/flecs_program.hpp"

namespace ecsnap::flecs_adapter {

/// An entity of the game that one of the program's points to.
struct Need {
  ecs_entity_t user;
  ecs_entity_t entity;
  bool must_stay;  ///< The user could not outlive it.
};

[[nodiscard]] inline std::vector<Need> needs_of(const ecs_world_t* world, const Program& program) {
  std::vector<Need> needs;
  for (const ecs_entity_t user : program.all) {
    const auto use = [&](ecs_id_t id, bool must_stay) {
      const Column column = column_of(world, id);
      for (const Entity part : {column.first, column.second})
        if (part && !program.has(id_of(part))) needs.push_back({user, id_of(part), must_stay});
    };
    use(ecs_get_parent(world, user), true);
    for (const ecs_id_t id : ids_of(ecs_get_table(world, user))) {
      if (is_pair_of(id, user)) continue;
      const ecs_entity_t policy =
          ECS_IS_PAIR(id) ? ecs_get_target(world, ecs_pair_first(world, id), EcsOnDeleteTarget, 0) : 0;
      use(id, policy == EcsDelete || policy == EcsPanic);
    }
    const auto is_a = [&](ecs_entity_t kind) { return ecs_owns_id(world, user, ecs_pair(ecs_id(EcsPoly), kind)); };
    const ecs_query_t* query = is_a(EcsObserver) ? ecs_observer_get(world, user)->query
                               : is_a(EcsQuery)  ? ecs_query_get(world, user)
                                                 : nullptr;
    for (std::int32_t i = 0; query != nullptr && i < query->term_count; ++i) {
      const ecs_term_t& term = query->terms[i];
      use(term.id, true);
      use(term.trav, true);
      if ((term.src.id & EcsIsEntity) != 0) use(term.src.id & ~EcsTermRefFlags, true);
    }
  }
  return needs;
}

[[nodiscard]] inline Error unmet(const ecs_world_t* world, const Need& need, std::string_view why) {
  return {ErrorCode::conflict,
          concat(quote(label_of(world, need.user)), " of the program depends on ", quote(label_of(world, need.entity)),
                 ", which ", why, "; pass that entity to ecsnap::mark_as_program, or end the first before the load")};
}

/// It borrows all that it is given.
class Matching {
 public:
  Matching(const ecs_world_t* world, const Program& program, const World& staged,
           const std::function<Entity(Entity)>& in_program)
      : world_(world), program_(program), staged_(staged), in_program_(in_program) {}

  /// Fails if the program depends on an entity that cannot be told in the file.
  [[nodiscard]] Result<std::vector<SameEntity>> find() {
    const std::uint32_t shifted_from = first_shifted_slot();
    for (const ecs_entity_t entity : program_.all)
      if (program_.is_marked(entity)) match(entity);
    // With the same ids, a name that has passed to another entity must not take its handle along.
    if (shifted_from != slot_limit)
      for (const ecs_entity_t entity : game_entities(program_)) match(entity);
    const std::vector<Need> needs = needs_of(world_, program_);
    for (const Need& need : needs) match(need.entity);
    for (const Need& need : needs) {
      if (!need.must_stay || saved_as(need.entity) || !staged_.alive(entity_of(need.entity))) continue;
      // An observer of one entity is its child, and says nothing of what start-up code holds.
      if (ecs_get_parent(world_, need.user) == need.entity && ecs_get_name(world_, need.user) == nullptr) continue;
      if (slot_of(need.entity) < shifted_from && !matches_.contains(entity_of(need.entity))) continue;
      return failure(unmet(world_, need, "the file does not have under a name, and this build has other ids"));
    }
    std::vector<SameEntity> all;
    for (const auto& [saved, live] : matches_) all.push_back({saved, live});
    return all;
  }

 private:
  /// Gives the first slot from which this build's ids differ from the file's, or `slot_limit`.
  [[nodiscard]] std::uint32_t first_shifted_slot() {
    const EntityTable& table = staged_.entities();
    std::vector<bool> of_game(table.slot_count());
    for (const auto slots : {table.live(), table.free_slots()})
      for (const std::uint32_t slot : slots) of_game[slot] = true;
    // The file's slots that are not the game's were the program's, or flecs had skipped them. Fewer systems show in a
    // named entity that has as many of the game's slots before it as in the file, and a lower id.
    std::uint32_t saved = first_game_slot;
    std::uint32_t first_gap = slot_limit;
    for (std::uint32_t slot = first_game_slot; slot < table.slot_count(); ++slot) {
      if (program_.has(slot)) {
        if (table.occupied(slot)) return std::min(slot, first_gap);
        continue;
      }
      while (saved < table.slot_count() && !of_game[saved]) ++saved;
      if (saved > slot) {
        first_gap = std::min(first_gap, slot);
        if (ecs_get_alive(world_, slot) == slot && saved_as(slot) == Entity{saved, 0}) return first_gap;
      }
      ++saved;
    }
    return slot_limit;
  }

  void match(ecs_entity_t live) {
    if (const Entity saved = saved_as(live)) matches_.emplace(saved, entity_of(live));
  }

  /// Gives the staged entity that has the same name under the same parent, or null.
  [[nodiscard]] Entity saved_as(ecs_entity_t live) {
    const char* name = ecs_get_name(world_, live);
    if (name == nullptr) return {};
    if (names_.empty()) index_names();
    const ecs_entity_t parent = ecs_get_parent(world_, live);
    const Entity saved_parent = parent == 0 ? Entity() : saved_as(parent);
    const auto found =
        names_.find(saved_parent ? Place{saved_parent, true, name} : Place{entity_of(parent), false, name});
    return found == names_.end() ? Entity() : found->second;
  }

  void index_names() {
    staged_.each<SceneName>([&](Entity entity, const SceneName& name) {
      const auto* link = staged_.get<SceneParent>(entity);
      const Entity parent = link == nullptr ? Entity() : link->entity;
      const bool is_staged = staged_.alive(parent);
      names_.emplace(Place{is_staged || !parent ? parent : in_program_(parent), is_staged, name.text}, entity);
    });
  }

  /// A parent, whether that is a staged entity or the program's, and a name.
  using Place = std::tuple<Entity, bool, std::string_view>;

  const ecs_world_t* world_;
  const Program& program_;
  const World& staged_;
  const std::function<Entity(Entity)>& in_program_;
  std::map<Place, Entity> names_;
  std::map<Entity, Entity> matches_;  // From staged to live.
};

}  // namespace ecsnap::flecs_adapter
