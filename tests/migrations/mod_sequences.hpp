// Random sequences of what happens to mods. After every step, the newest game with the newest mods loads the world, and
// must find every value that was made and not destroyed, with each migration once.
#pragma once

#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "migrations/mods.hpp"

namespace ecsnap::test::mods {

template <class Ecs>
class ModSequence {
 public:
  explicit ModSequence(std::uint64_t seed) : random_(seed) {
    setup_ = {0, version_up_to(2), version_up_to(2)};
    newest_ = setup_;
    snap_ = start<Ecs>(setup_);
    if (random_.one_in(2)) {
      merge(setup_);
    } else {
      Setup maker{0, version_up_to(setup_.a), version_up_to(setup_.b)};
      std::set<int> serials;
      must(snap_.load(*store_, make_prefab(maker, serials, true), keep_classes));
      alive_ = serials;
    }
    note_met(setup_);
    check();
  }

  void step() {
    const char mod = random_.one_in(2) ? 'a' : 'b';
    switch (random_.below(11)) {
      case 0: restart(); break;
      case 1: switch_mod(mod); break;
      case 2: unload_and_leave_world(mod); break;
      case 3: roll_back(); break;
      case 4: destroy(); break;
      case 5:
      case 6: add_pet(mod); break;
      case 7: merge_into_another_world(); break;
      case 8: leave_one_out(); break;
      default: merge({version_up_to(setup_.game), version_up_to(last_version), version_up_to(last_version)});
    }
    check();
  }

 private:
  struct Found {
    Entity entity;
    char kind;  ///< 'g' for gold, 'm' for a brain, or a pet's mod.
    std::string had;
  };

  int version_up_to(int most) { return static_cast<int>(random_.below(static_cast<std::uint64_t>(most) + 1)); }
  static std::string id_of(char mod) { return std::string("mod.") + mod; }
  void say(const std::string& text) { story_ += text + "; "; }
  static std::string text_of(const Setup& setup) { return setup.gold().had; }

  // A mod never goes back to before a version that the world has met.
  int next_version(char mod) {
    int& newest = newest_.mod(mod);
    if (newest == 0 || (newest < last_version && random_.one_in(2))) ++newest;
    return newest;
  }

  void note_met(Setup setup) {
    for (const char mod : {'a', 'b'}) newest_.mod(mod) = std::max(newest_.mod(mod), setup.mod(mod));
  }

  template <class Adder, class Store>
  static void give_pet(Store& store, Entity entity, char mod, int version, int serial) {
    const Log log{serial, names(mod, version)};
    if (mod == 'a' && version < 3) Adder::add(store, entity, Pet<'a'>{log});
    if (mod == 'b' && version < 3) Adder::add(store, entity, Pet<'b'>{log});
    if (mod == 'a' && version == 3) Adder::add(store, entity, NamedPet<'a'>{"Rex", log});
    if (mod == 'b' && version == 3) Adder::add(store, entity, NamedPet<'b'>{"Tom", log});
  }

  Snapshot make_prefab(Setup maker, std::set<int>& serials, bool with_resource) {
    const auto serial = [&] { return *serials.insert(++serials_).first; };
    World world;
    if (with_resource) world.set_resource(Gold{maker.gold(serial())});
    if (with_resource && maker.a != 0) world.set_resource(Brain{maker.gold(serial()), std::make_unique<Trader>()});
    for (int i = version_up_to(2); i >= 0; --i) {
      const Entity entity = world.create();
      world.add(entity, Gold{maker.gold(serial())});
      Brain& brain = *world.add(entity, Brain{maker.gold(serial()), nullptr});
      if (maker.a != 0 && random_.one_in(2)) brain.ai = std::make_unique<Trader>();
      for (const char mod : {'a', 'b'})
        if (maker.mod(mod) != 0 && random_.one_in(3)) give_pet<InWorld>(world, entity, mod, maker.mod(mod), serial());
    }
    return must(start(maker).capture(world));
  }

  void merge(Setup maker) {
    for (const char mod : {'a', 'b'})
      if (setup_.mod(mod) != 0) maker.mod(mod) = std::min(maker.mod(mod), setup_.mod(mod));
    say("merge " + text_of(maker));
    std::set<int> serials;
    const auto merged = snap_.merge(*store_, make_prefab(maker, serials, false), keep_classes);
    if (!merged) {
      // The one thing that cannot be merged: an absent mod's component in two forms.
      REQUIRE_ERROR(merged, ErrorCode::incompatible, "different versions", "plugin 'mod.");
      return;
    }
    alive_.merge(serials);
    note_met(maker);
  }

  void restart() {
    const std::string file = save_of({});
    start_anew();
    must(snap_.load(*store_, MemoryBackend{as_bytes(file)}, keep_classes));
  }

  void start_anew() {
    setup_.game = std::min(last_version, setup_.game + (random_.one_in(3) ? 1 : 0));
    for (const char mod : {'a', 'b'}) setup_.mod(mod) = random_.one_in(2) ? next_version(mod) : 0;
    say("restart with " + text_of(setup_));
    store_ = std::make_unique<typename Ecs::Store>();
    snap_ = start<Ecs>(setup_);
  }

  // Unlike a prefab, the world may have values with different pasts.
  void merge_into_another_world() {
    const std::string file = save_of({});
    start_anew();
    std::erase_if(alive_, [&](int serial) { return !found_.at(serial).entity; });
    if (!random_.one_in(3)) {
      const Setup maker{version_up_to(setup_.game), version_up_to(newest_.a), version_up_to(newest_.b)};
      say("load " + text_of(maker));
      World other;
      other.add(other.create(), Gold{maker.gold(*alive_.insert(++serials_).first)});
      must(snap_.load(*store_, must(start(maker).capture(other))));
    }
    say("merge the old world");
    must(snap_.merge(*store_, MemoryBackend{as_bytes(file)}, keep_classes));
  }

  void leave_one_out() {
    const Entity left = any_entity();
    if (!left) return;
    const Subset rest = Subset{}.where([left](Entity entity) { return entity != left; });
    const bool at_save = random_.one_in(2);
    say("leave out " + to_string(left) + (at_save ? " in a save" : " in a load"));
    const std::string file = save_of(at_save ? rest : Subset{});
    must(snap_.load(*store_, MemoryBackend{as_bytes(file)},
                    {.subset = at_save ? Subset{} : rest, .unknown_classes = UnknownPools::keep}));
    std::erase_if(alive_, [&](int serial) { return found_.at(serial).entity == left; });
  }

  // In a running game.
  void switch_mod(char mod) {
    if (setup_.mod(mod) != 0) {
      say("unload " + id_of(mod) + " from the world");
      must(snap_.unload_plugin(id_of(mod), *store_, keep_classes));
      setup_.mod(mod) = 0;
      return;
    }
    setup_.mod(mod) = next_version(mod);
    say("install " + names(mod, setup_.mod(mod)));
    install<Ecs>(snap_, mod, setup_.mod(mod));
  }

  void unload_and_leave_world(char mod) {
    const Setup before = setup_;
    const int version = std::exchange(setup_.mod(mod), 0);
    if (version == 0) return;
    say("unload " + id_of(mod));
    REQUIRE_OK(snap_.unload_plugin(id_of(mod)));
    if (random_.one_in(2)) merge({before.game, version_up_to(before.a), version_up_to(before.b)});
    if (snap_.capture(*store_)) return restart();
    say("install it again");
    setup_ = before;
    install<Ecs>(snap_, mod, version);
  }

  void roll_back() {
    say("roll back");
    History history(snap_, *store_);
    REQUIRE_OK(history.capture(0));
    REQUIRE_OK(history.restore(0));
    REQUIRE_OK(history.restore(0));
  }

  Entity any_entity() {
    const auto found = std::next(found_.begin(), found_.empty() ? 0 : random_.below(found_.size()));
    return found == found_.end() ? Entity{} : found->second.entity;
  }

  void destroy() {
    const Entity entity = any_entity();
    if (!entity) return;
    say("destroy " + to_string(entity));
    Ecs::destroy(*store_, entity);
    std::erase_if(alive_, [&](int serial) { return found_.at(serial).entity == entity; });
  }

  void add_pet(char mod) {
    const Entity entity = any_entity();
    if (!entity || setup_.mod(mod) == 0) return;
    say("give " + to_string(entity) + " a pet of " + id_of(mod));
    std::erase_if(alive_,
                  [&](int serial) { return found_.at(serial).entity == entity && found_.at(serial).kind == mod; });
    give_pet<Ecs>(*store_, entity, mod, setup_.mod(mod), *alive_.insert(++serials_).first);
  }

  std::string save_of(const Subset& subset) {
    MemoryBackend file;
    must(snap_.save(*store_, file, {.codec = Codec::none, .subset = subset}));
    return {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()};
  }

  static std::multiset<std::string> words(const std::string& text) {
    std::istringstream in(text);
    return {std::istream_iterator<std::string>(in), {}};
  }

  void check() {
    CAPTURE(story_);
    World world;
    must(judge_.load(world, must(snap_.capture(*store_)), {.unknown = UnknownPools::fail}));
    found_.clear();
    const auto note = [&](char kind) {
      return [this, kind](Entity entity, const auto& value) {
        found_[value.log.serial] = {entity, kind, value.log.had};
      };
    };
    world.each<Gold>(note('g'));
    world.each<Brain>(note('m'));
    world.each<NamedPet<'a'>>(note('a'));
    world.each<NamedPet<'b'>>(note('b'));
    if (const Gold* treasury = world.resource<Gold>()) note('g')(Entity{}, *treasury);
    if (const Brain* director = world.resource<Brain>()) note('m')(Entity{}, *director);

    std::set<int> serials;
    std::string wrong;
    for (const auto& [serial, value] : found_) {
      serials.insert(serial);
      const std::string all =
          value.kind == 'g' || value.kind == 'm' ? final_setup.gold().had : names(value.kind, last_version);
      if (words(value.had) != words(all))
        wrong += value.kind + (" of " + to_string(value.entity)) + ": " + value.had + '\n';
    }
    REQUIRE(wrong == "");
    REQUIRE(serials == alive_);
    // With every owner there, nothing is left to mark or to set aside.
    REQUIRE(std::ranges::none_of(detail::state_of(world).pools.all(),
                                 [](const auto& pool) { return pool->kept != nullptr; }));
  }

  static constexpr Setup final_setup{last_version, last_version, last_version};

  Random random_;
  Setup setup_;
  Setup newest_;
  Snapshotter judge_ = start(final_setup);
  Snapshotter snap_;
  std::unique_ptr<typename Ecs::Store> store_ = std::make_unique<typename Ecs::Store>();
  int serials_ = 0;
  std::set<int> alive_;
  std::map<int, Found> found_;
  std::string story_;
};

template <class Ecs>
void play_sequences(std::uint64_t seeds) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    ModSequence<Ecs> sequence(seed);
    for (int step = 0; step < 25; ++step) sequence.step();
  }
}

}  // namespace ecsnap::test::mods
