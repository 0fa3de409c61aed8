// Migrations that reach some values later than the rest.
#include "migrations/mods.hpp"

namespace ecsnap::test::mods {
namespace {

struct Bank : std::enable_shared_from_this<Bank> {
  int gold = 0;
  std::vector<int> deposits;
  std::shared_ptr<Bank> branch;
  std::shared_ptr<Ai> clerk;
};
ECSNAP_FIELDS(Bank, gold, deposits, branch, clerk);

struct Member {
  std::shared_ptr<Bank> bank;
  std::unique_ptr<Ai> ai;
};
ECSNAP_FIELDS(Member, bank, ai);

struct Vault {
  std::shared_ptr<Bank> bank;
};
ECSNAP_FIELDS(Vault, bank);

constexpr Entity plain{0, 0};
constexpr Entity trading{1, 0};

std::shared_ptr<Bank> bank_with(int gold) {
  auto bank = std::make_shared<Bank>();
  bank->gold = gold;
  return bank;
}

void double_banks(World& world) {
  std::set<const Bank*> seen;
  world.each<Member>([&](Entity, Member& member) {
    for (Bank* bank = member.bank.get(); bank != nullptr && seen.insert(bank).second; bank = bank->branch.get()) {
      bank->gold *= 2;
      bank->deposits.push_back(bank->gold);
    }
  });
}

void register_riches(PluginHost& host) { host.migrations().add("double", 1, &double_banks); }

/// Two entities with a brain, and a brain as a resource. All but `plain` have a trader.
struct Late {
  Late() {
    world.add(world.create(), Brain{{1, "a1 "}, nullptr});
    world.add(world.create(), Brain{{100, "a1 "}, std::make_unique<Trader>()});
    world.set_resource(Brain{{9, "a1 "}, std::make_unique<Trader>()});
  }

  [[nodiscard]] Snapshotter with(const Setup& setup) const {
    Snapshotter snap = start(setup);
    snap.components().add<Member, Vault>("member", "vault").add_derived<Ai, Ai>("ai");
    if (more) more(snap);
    return snap;
  }
  void save() { file = save_bytes(with({.a = 1}), world); }
  LoadResult play(const Setup& setup, const LoadOptions& options = keep_classes) {
    const Snapshotter snap = with(setup);
    // The cycles of the world that goes are the game's to break.
    world.each<Member>([](Entity, Member& member) {
      if (member.bank) member.bank->branch.reset();
    });
    LoadResult loaded = must(load_bytes(snap, world, file, options));
    file = save_bytes(snap, world);
    CHECK(must(snap.hash(world)) == must(snap.hash(MemoryBackend{as_bytes(file)})));
    return loaded;
  }
  /// Gives the game a migration, which runs first while the traders are held, and then on them.
  std::vector<std::string> migrate_late(const std::function<void(World&)>& migration) {
    save();
    more = [migration](Snapshotter& snap) { snap.migrations().add("late", 1, migration); };
    std::vector<std::string> warnings = play({}).warnings;
    std::ranges::move(play({.a = 1}).warnings, std::back_inserter(warnings));
    return warnings;
  }

  World world;
  std::string file;
  std::function<void(Snapshotter&)> more;
};

}  // namespace

TEST_CASE_METHOD(Late, "A row that returns while a migration's mod is absent has the migration later") {
  save();
  play({.b = 2});
  if (GENERATE(false, true)) {
    play({.a = 1});
  } else {
    play({}, {.unknown_classes = UnknownPools::skip});
  }
  CHECK(world.get<Brain>(trading)->log.had == "a1 ");
  CHECK(world.unknown_pools().empty());
  MemoryBackend old;
  REQUIRE_ERROR(with({.a = 1}).save(world, old, {.format = Format::v1_0}), ErrorCode::incompatible, "'brain'", "'b1'");
  // The rows may be held again, with the migration's mod or without it.
  if (const int b = GENERATE(-1, 0, 2); b >= 0) play({.b = b});

  play({.a = 1, .b = 2});
  CHECK(world.get<Brain>(plain)->log.had == "a1 b1 b2 ");
  CHECK(world.get<Brain>(trading)->log.had == "a1 b1 b2 ");
  CHECK(world.resource<Brain>()->log.had == "a1 b1 b2 ");
  CHECK(play({.a = 1, .b = 2}).migrations.empty());
  CHECK_FALSE(save_bytes(with({.a = 1, .b = 2}), world, {.format = Format::v1_0}).empty());
}

TEST_CASE_METHOD(Late, "What a row owes follows an upgrade and a rename") {
  save();
  play({.b = 1});
  const bool marked_first = GENERATE(false, true);
  if (marked_first) play({.a = 1});
  more = [](Snapshotter& snap) {
    snap.migrations().upgrade<Brain, Gold>(1, [](const Brain& old) { return Gold{old.log}; });
  };
  if (GENERATE(false, true)) play({});
  play({.a = 1});

  Snapshotter renamed;
  renamed.components().add<Gold>("coins").formerly("gold");
  must(load_bytes(renamed, world, file, {.allow_newer_migrations = true}));
  must(load_bytes(Snapshotter(), world, save_bytes(renamed, world), {.allow_newer_migrations = true}));
  file = save_bytes(Snapshotter(), world);
  renamed.components().add<Brain>("brain");
  install(renamed, 'b', 1);
  must(load_bytes(renamed, world, file, {.allow_newer_migrations = true}));
  CHECK(world.get<Gold>(plain)->log.had == "a1 b1 ");
  CHECK(world.get<Gold>(trading)->log.had == "a1 b1 ");
  CHECK(world.resource<Gold>()->log.had == "a1 b1 ");
}

TEST_CASE_METHOD(Late, "What a row owes ends with the row, and a merge does not list it") {
  save();
  play({.b = 1});
  play({.a = 1});
  const Snapshotter snap = with({.a = 1});
  World other;
  CHECK(must(snap.merge(other, MemoryBackend{as_bytes(file)})).skipped_resources == std::vector<std::string>{"brain"});
  world.remove<Brain>(trading);
  world.remove_resource<Brain>();
  file = save_bytes(snap, world);
  play({.a = 1});
  CHECK_FALSE(save_bytes(snap, world, {.format = Format::v1_0}).empty());
}

TEST_CASE_METHOD(Late, "An object that a held row shares has a migration once") {
  const auto bank = bank_with(100);
  bank->branch = bank_with(10);
  bank->branch->branch = bank;
  bank->clerk = std::make_shared<Ai>();
  const auto own = bank_with(7);
  own->branch = bank;
  world.add(plain, Member{bank, nullptr});
  world.add(trading, Member{own, std::make_unique<Trader>()});
  const std::vector<std::string> warnings = migrate_late(&double_banks);

  const std::shared_ptr<Bank> shared = world.get<Member>(plain)->bank;
  CHECK(world.get<Member>(trading)->bank->gold == 14);
  CHECK(world.get<Member>(trading)->bank->branch == shared);
  CHECK(shared->gold == 200);
  CHECK(shared->deposits == std::vector{200});
  CHECK(shared->clerk != nullptr);
  CHECK(shared->shared_from_this() == shared);
  CHECK(shared->branch->gold == 20);
  CHECK(shared->branch->branch == shared);
  REQUIRE(warnings.size() == 2);
  for (const char* part : {"'late'", "Bank", "gold: 200", "gold: 400", "'member'", "undone"})
    CHECK(contains(warnings[0], part));
  shared->branch.reset();
}

TEST_CASE_METHOD(Late, "An object that is shared with a type which the migration does not read has it late") {
  const auto bank = bank_with(100);
  world.add(plain, Vault{bank});
  world.add(trading, Member{bank, std::make_unique<Trader>()});
  const std::vector<std::string> warnings = migrate_late(&double_banks);
  CHECK(world.get<Vault>(plain)->bank->gold == 200);
  REQUIRE(warnings.size() == 1);
  CHECK(contains(warnings[0], "'vault'; the change was kept"));
}

TEST_CASE_METHOD(Late, "An object that entities with different pasts share has a migration once") {
  static const EcsnapPlugin riches = linked<&register_riches>("riches");
  const Snapshotter game = with({});
  Snapshotter modded = with({});
  must(modded.load_plugin(riches));
  World rich;
  rich.add(rich.create(), Member{bank_with(200), nullptr});
  World poor;
  poor.add(poor.create(), Member{bank_with(5), nullptr});
  const bool rich_first = GENERATE(false, true);
  const std::array snapshots{must(game.capture(poor)), must(modded.capture(rich))};
  must(game.load(world, snapshots[rich_first ? 1 : 0]));
  must(game.merge(world, snapshots[rich_first ? 0 : 1]));
  const Entity had = rich_first ? plain : trading;
  const Entity lacks = rich_first ? trading : plain;
  world.get<Member>(lacks)->bank->branch = world.get<Member>(had)->bank;

  must(modded.load(world, must(game.capture(world))));
  CHECK(world.get<Member>(had)->bank->gold == 200);
  CHECK(world.get<Member>(lacks)->bank->gold == 10);
  CHECK(world.get<Member>(lacks)->bank->branch == world.get<Member>(had)->bank);
}

TEST_CASE_METHOD(Late, "A value that a late migration cannot add is given in a warning") {
  world.add(trading, Gold{{1, ""}});
  world.set_resource(Gold{{2, ""}});
  const std::vector<std::string> warnings = migrate_late([](World& staged) {
    staged.each<Brain>([&](Entity entity, Brain& brain) {
      Gold* gold = staged.has<Gold>(entity) ? staged.get<Gold>(entity) : staged.add(entity, Gold{});
      gold->log.serial += std::exchange(brain.log.serial, 0);
    });
    if (staged.resource<Gold>() == nullptr) staged.set_resource(Gold{{55, ""}});
  });
  CHECK(world.get<Gold>(trading)->log.serial == 1);
  CHECK(world.resource<Gold>()->log.serial == 2);
  const auto warns = [&](const std::string& what, const std::string& value) {
    return std::ranges::any_of(warnings, [&](const auto& one) { return contains(one, what) && contains(one, value); });
  };
  CHECK(warns("migration 'late' added component 'gold' to entity 1", "serial: 100"));
  CHECK(warns("migration 'late' added resource 'gold' to the world", "serial: 55"));
}

TEST_CASE_METHOD(Late, "A late migration that looks for a hidden component is named in a warning") {
  const bool has_gold = GENERATE(false, true);
  world.add(has_gold ? trading : plain, Gold{});
  const std::vector<std::string> warnings = migrate_late([](World& staged) {
    staged.each<Brain>([&](Entity entity, const Brain& brain) {
      if (Gold* gold = staged.get<Gold>(entity)) gold->log = brain.log;
    });
  });
  REQUIRE(warnings.size() == (has_gold ? 1 : 0));
  if (has_gold) CHECK(contains(warnings[0], "looked for component 'gold'"));
}

TEST_CASE_METHOD(Late, "A component that a late migration adds reaches the game") {
  const auto pay_out = [](World& staged) {
    staged.each<Brain>([&](Entity entity, const Brain& brain) { staged.add(entity, Gold{brain.log}); });
  };
  CHECK(migrate_late(pay_out).empty());
  CHECK(world.get<Gold>(trading)->log.serial == 100);
}

TEST_CASE_METHOD(Late, "A migration does not replace a row that is held") {
  const std::vector<std::string> warnings = migrate_late([](World& staged) {
    staged.each_entity([&](Entity entity) {
      if (!staged.has<Brain>(entity)) staged.add(entity, Brain{{-1, ""}, nullptr});
    });
  });
  CHECK(world.get<Brain>(trading)->log.serial == 100);
  REQUIRE(warnings.size() == 1);
  CHECK(contains(warnings[0], "'brain' to entity 1"));
  CHECK(contains(warnings[0], "serial: -1"));
}

}  // namespace ecsnap::test::mods
