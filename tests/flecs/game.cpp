#include "game.hpp"

#include <sstream>

namespace ecsnap::test::ships {
namespace {

bool is_below(flecs::entity entity, flecs::entity ancestor) {
  for (; entity; entity = entity.parent())
    if (entity == ancestor) return true;
  return false;
}

bool is_free(flecs::entity parent, const char* name) {
  return name == nullptr || ecs_lookup_child(parent.world(), parent, name) == 0;
}

// flecs keeps deleted children in the list of a parent that had children before it had that list.
bool can_keep_order(flecs::entity parent) {
  const ecs_component_record_t* record = flecs_components_get(parent.world(), ecs_childof(parent.id()));
  ecs_table_cache_iter_t tables;
  return record == nullptr || flecs_adapter::keeps_order(parent.world(), parent) ||
         !flecs_component_iter(record, &tables);
}

// flecs asserts in some deletions of a whole tree whose entities are each other's targets.
void destroy_upwards(flecs::entity entity) {
  for (const ecs_entity_t child : flecs_adapter::sources_of(entity.world(), EcsChildOf, entity))
    destroy_upwards(flecs::entity(entity.world(), child));
  entity.destruct();
}

}  // namespace

void register_types(ComponentRegistry& components) {
  components.bind_each<flecs::world>()
      .add<Position, Label, Aim, Hull, Cargo>("position.v1", "label.v1", "aim.v1", "hull.v1", "cargo.v1")
      .add<Burning, Shield, Owes, Orbits, Clock>("burning.v1", "shield.v1", "owes.v1", "orbits.v1", "clock.v1")
      .add<Enemy, Marked, Likes, Sees>("enemy.v1", "marked.v1", "likes.v1", "sees.v1")
      .add<Docked, Allied, Start, Stance>("docked.v1", "allied.v1", "start.v1", "stance.v1")
      .transient<Sprite>();
}

Game::Game(int more_systems) {
  register_types(snap.components());
  std::vector<std::function<void()>> start_up = {
      [&] { world.component<Position>(); },
      [&] { world.component<Label>(); },
      [&] { world.component<Aim>(); },
      [&] { world.component<Hull>().add(flecs::OnInstantiate, flecs::Inherit); },
      [&] { world.component<Cargo>().add(flecs::Sparse); },
      [&] { world.component<Burning>().add(flecs::DontFragment); },
      [&] { world.component<Marked>().add(flecs::DontFragment); },
      [&] { world.component<Shield>().add(flecs::CanToggle); },
      [&] { world.component<Owes>(); },
      [&] { world.component<Orbits>().add(flecs::DontFragment).add(flecs::Exclusive); },
      [&] { world.component<Clock>().add(flecs::Singleton); },
      [&] { world.component<Sprite>(); },
      [&] { world.component<Enemy>(); },
      [&] { world.component<Likes>(); },
      [&] { world.component<Sees>().add(flecs::DontFragment); },
      [&] { world.component<Docked>().add(flecs::Exclusive); },
      [&] { world.component<Allied>().add(flecs::Symmetric); },
      [&] { world.component<Start>(); },
      [&] { world.component<Stance>(); },
      [&] { mark_as_program(world, faction = world.entity("Pirates")); },
  };
  if (more_systems != 0) std::ranges::reverse(start_up);
  for (int i = 0; i < more_systems; ++i)
    world.system(("more::System" + std::to_string(i)).c_str()).run([](flecs::iter&) {});
  for (const auto& one : start_up) one();
  world.system<Position>("Move").each([](Position& position) { position.x += 1; });
  mark_as_program(world, station = world.prefab("Station").set(Hull{900}));
  world.prefab("Dock").child_of(station).set(Position{1, 1});
  const ecs_entities_t all = ecs_get_entities(world);
  own_.insert(all.ids, all.ids + all.alive_count);
}

// Likewise when a world ends.
Game::~Game() {
  if (const Result<Snapshot> nothing = snap.capture(World())) (void)snap.load(world, *nothing);
}

std::vector<flecs::entity> Game::entities() const {
  const ecs_entities_t all = ecs_get_entities(world);
  std::vector<flecs::entity> found;
  for (const ecs_entity_t id : std::span(all.ids, all.ids + all.alive_count))
    if (!own_.contains(id) && id > EcsFirstUserEntityId && !ecs_has_id(world, id, EcsNotQueryable))
      found.emplace_back(world, id);
  std::ranges::sort(found, {}, &flecs::entity::id);
  return found;
}

void Game::make_prefab(std::mt19937& random) {
  const auto number = static_cast<int>(random() % 100);
  const flecs::entity prefab =
      world.prefab().set(Hull{number}).set(Position{2, 3}).set(Label{"made " + std::to_string(number)});
  if (random() % 3 == 0) prefab.auto_override<Hull>();
  if (random() % 3 == 0) prefab.set(Cargo{{number}});
  if (random() % 3 == 0) prefab.add<Likes>(faction);
  const unsigned kind = random() % 4;
  if (kind == 1) world.prefab().child_of(prefab).set_name("turret").set(Position{4, 5}).slot_of(prefab);
  if (kind == 2) world.prefab().child_of(world.prefab().child_of(prefab).set_name("wing")).add<Enemy>();
  // Its first instance moves such a prefab to another table, and a load moves it back. So it has nothing to inherit,
  // and its tables to itself.
  if (kind == 3) world.entity(flecs::Parent{prefab.remove<Hull>().add<Docked>(prefab)}, "engine").set(Shield{number});
}

void Game::step(std::mt19937& random) {
  std::vector<flecs::entity> all = entities();
  std::vector<flecs::entity> prefabs = {station};
  std::ranges::copy_if(all, std::back_inserter(prefabs),
                       [](flecs::entity one) { return one.has(flecs::Prefab) && !one.parent(); });
  std::erase_if(all, [](flecs::entity one) { return one.has(flecs::Prefab); });
  if (all.size() < 3) {
    world.entity();
    return;
  }
  const flecs::entity one = all[random() % all.size()];
  const flecs::entity other = all[random() % all.size()];
  const auto number = static_cast<int>(random() % 1000);
  const std::string name = "n" + std::to_string(number % 7) + (number % 2 == 0 ? "" : ".x");
  const bool can_move =
      !is_below(other, one) && is_free(other, ecs_get_name(world, one)) && !one.has(flecs::IsA, flecs::Wildcard);
  switch (random() % 38) {
    case 0: world.entity(); break;
    case 1: world.entity().set(Position{static_cast<float>(number) * 1e-12F, -0.0F}); break;
    case 2: world.entity().child_of(one).set(Position{1, 2}); break;
    case 3:
      if (can_keep_order(one)) world.entity(flecs::Parent{one}).add<Enemy>();
      break;
    case 4:
    case 5: destroy_upwards(one); break;
    case 6: one.set(Position{static_cast<float>(number), 1}); break;
    case 7: one.remove<Position>(); break;
    case 8: one.set(Label{std::string(static_cast<std::size_t>(number % 40), 'l')}); break;
    case 9:
      one.set(Aim{number % 5 == 0 ? world.lookup("Move") : number % 5 == 1 ? station.lookup("Dock") : other});
      break;
    case 10: one.set(Hull{number}); break;
    case 11: one.set(Cargo{{number, 2}}); break;
    case 12: one.set(Burning{number}); break;
    case 13: one.remove<Burning>().remove<Cargo>(); break;
    case 14: ecs_enable_id(world, one.set(Shield{number}), world.id<Shield>(), number % 2 == 0); break;
    case 15: one.set<Owes>(other, {number}); break;
    case 16: one.set<Orbits>(other, {number}); break;
    case 17: one.add<Enemy>().add<Marked>(); break;
    case 18: one.add<Likes>(number % 3 == 0 ? faction : other); break;
    case 19: one.add<Sees>(other); break;
    case 20: one.add<Docked>(other); break;
    case 21: one.add<Allied>(other); break;
    case 22: one.set<Start, Position>({static_cast<float>(number), 7}); break;
    case 23: one.add(static_cast<Stance>(number % 3)); break;
    case 24: one.add(number % 2 == 0 ? faction : other); break;
    case 25:
      if (!other.has<flecs::Parent>()) one.add(other, all[0]);
      break;
    case 26: ecs_enable(world, one, number % 3 != 0); break;
    case 27:
      if (ecs_lookup_child(world, one.parent(), name.c_str()) == 0) ecs_set_name(world, one, name.c_str());
      break;
    case 28:
      // flecs 4.1.5 may assert when an entity is given the parent that it has.
      if (can_move && !one.has<flecs::Parent>() && one.parent() != other) one.child_of(other);
      break;
    case 29:
      if (can_move && can_keep_order(other) && one.has<flecs::Parent>()) one.set(flecs::Parent{other});
      break;
    case 30: {
      if (!can_keep_order(one)) break;
      std::vector<ecs_entity_t> children;
      one.add(flecs::OrderedChildren).children([&](flecs::entity child) { children.push_back(child); });
      std::ranges::reverse(children);
      if (!children.empty()) one.set_child_order(children.data(), static_cast<std::int32_t>(children.size()));
      break;
    }
    case 31: make_prefab(random); break;
    case 32:
    case 33:
      if (instantiates) world.entity().is_a(prefabs[random() % prefabs.size()]);
      break;
    case 34: one.remove<Hull>().remove<Label>(); break;
    case 35: world.set(Clock{number}); break;
    case 36: world.add(static_cast<Stance>(number % 3)); break;
    default: world.progress(); break;
  }
}

void Game::play(unsigned seed, int steps) {
  std::mt19937 random(seed);
  for (int i = 0; i < steps; ++i) step(random);
}

std::vector<std::string> Game::content(const std::function<ecs_entity_t(ecs_entity_t)>& names) const {
  const auto text_of = [&](ecs_entity_t id) -> std::string {
    if (id == 0 || !ecs_is_alive(world, id)) return "none";
    return own_.contains(id) ? flecs::entity(world, id).path().c_str() : std::to_string(names(id));
  };
  const std::vector<flecs::entity> all = entities();
  std::vector<std::string> lines;
  for (const flecs::entity entity : all) {
    std::vector<std::string> parts;
    const auto add = [&](const auto&... words) {
      std::ostringstream text;
      ((text << std::hexfloat << words << ' '), ...);
      parts.push_back(text.str());
    };
    for (const ecs_id_t id : flecs_adapter::ids_of(ecs_get_table(world, entity))) {
      if (id == ecs_id(EcsTreeSpawner) || id == world.id<Sprite>()) continue;
      if ((id & ECS_PAIR) == 0) add(id >> 60, text_of(id & ECS_COMPONENT_MASK));
      if ((id & ECS_PAIR) != 0)
        add(id >> 60, text_of(ecs_get_alive(world, ECS_PAIR_FIRST(id))),
            ECS_IS_VALUE_PAIR(id) ? std::to_string(ECS_PAIR_SECOND(id))
                                  : text_of(ecs_get_alive(world, ECS_PAIR_SECOND(id))));
    }
    add("parent", text_of(entity.parent()), "name", entity.name().c_str(), entity.has<Marked>());
    if (ecs_get_name(world, entity) != nullptr)
      add("found", ecs_lookup_child(world, entity.parent(), ecs_get_name(world, entity)) == entity);
    if (const auto* value = entity.try_get<Position>()) add("at", value->x, value->y);
    if (const auto* value = entity.try_get<Start, Position>()) add("from", value->x, value->y);
    if (const auto* value = entity.try_get<Label>()) add("label", value->text);
    if (const auto* value = entity.try_get<Aim>()) add("aim", text_of(value->target), value->target.is_alive());
    if (const auto* value = entity.try_get<Hull>()) add("hull", value->points);
    if (const auto* value = entity.try_get<Cargo>()) add("cargo", value->crates.size(), value->crates.at(0));
    if (const auto* value = entity.try_get<Burning>()) add("heat", value->heat);
    if (const auto* value = entity.try_get<Shield>()) add("shield", value->power, entity.enabled<Shield>());
    for (const flecs::entity other : all) {
      if (const auto* value = entity.try_get<Owes>(other)) add("owes", text_of(other), value->amount);
      if (const auto* value = entity.try_get<Orbits>(other)) add("orbits", text_of(other), value->radius);
      if (entity.has<Sees>(other)) add("sees", text_of(other));
      if (other.has(flecs::SlotOf, flecs::Wildcard) && entity.target(other))
        add("slot", text_of(other), text_of(entity.target(other)));
    }
    std::ranges::sort(parts);
    lines.push_back(text_of(entity) + ":");
    for (const std::string& part : parts) lines.back() += " " + part + "|";
  }
  std::ranges::sort(lines);
  const auto* clock = world.try_get<Clock>();
  lines.push_back("clock " + std::to_string(clock == nullptr ? -1 : clock->tick) + " " +
                  text_of(world.component<Stance>().target<Stance>()));
  return lines;
}

std::vector<std::string> Game::orders(Wildcards wildcards) const {
  std::vector<std::string> lines;
  for (const char* expression :
       {"Position", "Hull", "Enemy", "Cargo", "Burning", "Marked", "Shield", "Position, !Enemy", "(Likes, *)",
        "(Owes, *)", "(Orbits, *)", "(Sees, *)", "(ChildOf, *), Enemy", "Position(up)", "Prefab, Hull",
        "Disabled, Position", "flecs.core.Parent"}) {
    if (wildcards < Wildcards::all && (contains(expression, "Orbits") || contains(expression, "Sees"))) continue;
    if (wildcards < Wildcards::of_parents && contains(expression, "ChildOf")) continue;
    const ecs_entity_t scope = ecs_set_scope(world, world.component<Position>().parent());
    const flecs::query<> query = world.query_builder().expr(expression).build();
    ecs_set_scope(world, scope);
    lines.emplace_back(expression);
    query.each([&](flecs::entity entity) { lines.back() += " " + std::to_string(entity.id()); });
  }
  for (const flecs::entity parent : entities()) {
    lines.push_back("children of " + std::to_string(parent.id()));
    parent.children([&](flecs::entity child) { lines.back() += " " + std::to_string(child.id()); });
    for (const ecs_entity_t relation : {world.id<Orbits>().raw_id(), world.id<Sees>().raw_id()})
      for (const ecs_entity_t source : flecs_adapter::sources_of(world, relation, parent))
        lines.back() += ", " + std::to_string(source);
  }
  return lines;
}

bool Game::has_emptied_pairs() const {
  return std::ranges::any_of(entities(), [&](flecs::entity target) {
    const auto is_emptied = [&](ecs_entity_t relation) {
      return flecs_components_get(world, ecs_pair(relation, target.id())) != nullptr &&
             flecs_adapter::sources_of(world, relation, target).empty();
    };
    return is_emptied(world.id<Orbits>()) || is_emptied(world.id<Sees>());
  });
}

Snapshot Game::save() const {
  MemoryBackend file;
  must(snap.save(world, file));
  return must(snap.read(MemoryBackend{file.bytes()}));
}

}  // namespace ecsnap::test::ships
