#include <cstdlib>
#include <cstring>

#include "ecsnap/ecsnap.h"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Vitals {
  std::int32_t hp;
  Entity healer;
  std::string mood;
};
ECSNAP_FIELDS(Vitals, hp, healer, mood);

constexpr const char* vitals_id = "com.game.health.v1";
using Tree = std::unique_ptr<ecsnap_value, decltype([](ecsnap_value* value) { ecsnap_value_free(value); })>;

/// Ten entities, whose hp is ten times their slot.
struct Patients {
  Patients() {
    snap.components().add<Vitals>(vitals_id);
    for (int i = 0; i < 10; ++i) world.add(world.create(), Vitals{10 * i, i == 0 ? Entity() : Entity{0, 0}, "calm"});
    REQUIRE_OK(snap.save(world, path));
  }

  Snapshotter snap;
  World world;
  TempFolder folder;
  std::string path = (folder / "slot1.snap").string();
};

}  // namespace

TEST_CASE_METHOD(Patients, "a column in C outlives its batch, its stream and its save") {
  ecsnap_save* save = nullptr;
  std::size_t pool = 0;
  ArrowArrayStream stream = {};
  REQUIRE(ecsnap_open(path.c_str(), nullptr, &save) == ECSNAP_OK);
  REQUIRE(ecsnap_find_pool(save, 0, vitals_id, 0, &pool) == ECSNAP_OK);
  REQUIRE(ecsnap_stream(save, 0, pool, 0, &stream) == ECSNAP_OK);
  ecsnap_close(save);

  ArrowSchema schema = {};
  REQUIRE(stream.get_schema(&stream, &schema) == 0);
  REQUIRE(schema.n_children == 5);
  CHECK(std::string(schema.children[2]->name) + schema.children[2]->format == "hpi");
  schema.release(&schema);

  ArrowArray batch = {};
  REQUIRE(stream.get_next(&stream, &batch) == 0);
  CHECK(batch.children[3]->null_count == 1);
  ArrowArray hp = std::exchange(*batch.children[2], {});
  batch.release(&batch);
  REQUIRE(stream.get_next(&stream, &batch) == 0);
  CHECK(batch.release == nullptr);
  stream.release(&stream);
  REQUIRE(hp.length == 10);
  CHECK(static_cast<const std::int32_t*>(hp.buffers[1])[9] == 90);
  hp.release(&hp);
}

TEST_CASE_METHOD(Patients, "a failed call in C gives a code and a message, and fills nothing") {
  ecsnap_save* save = nullptr;
  ecsnap_value* value = nullptr;
  std::size_t pool = 77;
  CHECK(ecsnap_open(nullptr, nullptr, &save) == ECSNAP_INVALID_ARGUMENT);
  CHECK(ecsnap_open((path + "x").c_str(), nullptr, &save) == ECSNAP_NOT_FOUND);
  const std::string bytes = read_file(path);
  CHECK(ecsnap_open_bytes(bytes.data(), bytes.size() / 2, nullptr, &save) == ECSNAP_TRUNCATED);
  ecsnap_limits limits = ecsnap_tight_limits();
  limits.entities = 9;
  CHECK(ecsnap_code_name(ecsnap_open(path.c_str(), &limits, &save)) == std::string("limit"));
  CHECK(save == nullptr);

  REQUIRE(ecsnap_open_bytes(bytes.data(), bytes.size(), nullptr, &save) == ECSNAP_OK);
  CHECK(ecsnap_find_pool(save, 0, "com.game.helth.v1", 0, &pool) == ECSNAP_NOT_FOUND);
  CHECK(std::strstr(ecsnap_last_error(), vitals_id) != nullptr);
  CHECK(ecsnap_get(save, 1, 0, {0, 0}, "", &value) == ECSNAP_NOT_FOUND);
  CHECK(ecsnap_get(save, 0, 1, {0, 0}, "", &value) == ECSNAP_NOT_FOUND);
  CHECK(ecsnap_get(save, 0, 0, {0, 1}, "", &value) == ECSNAP_NOT_FOUND);
  CHECK((pool == 77 && value == nullptr));
  ecsnap_close(save);
  CHECK(ecsnap_abi_version() == ECSNAP_ABI_VERSION);
}

TEST_CASE_METHOD(Patients, "the library loads an entity that was made in C") {
  ecsnap_editor* editor = nullptr;
  ecsnap_entity made = {};
  REQUIRE(ecsnap_edit(path.c_str(), nullptr, &editor) == ECSNAP_OK);
  REQUIRE(ecsnap_editor_create(editor, 0, &made) == ECSNAP_OK);
  const ecsnap_text keys[] = {{"hp", 2}, {"healer", 6}, {"mood", 4}};
  ecsnap_value* const items[] = {ecsnap_new_int(5), ecsnap_new_entity({3, 0}), ecsnap_new_text("grim", 4)};
  const Tree row(ecsnap_new_object(keys, items, 3));
  CHECK(ecsnap_editor_set(editor, 0, {1, 0}, vitals_id, "hp", row.get()) == ECSNAP_INVALID_ARGUMENT);
  CHECK(ecsnap_editor_add(editor, 0, made, vitals_id, row.get()) == ECSNAP_OK);
  CHECK(ecsnap_editor_write(editor, nullptr) == ECSNAP_OK);
  ecsnap_editor_free(editor);

  REQUIRE_OK(snap.load(world, path));
  const Vitals* loaded = world.get<Vitals>(Entity{made.slot, made.generation});
  REQUIRE(loaded != nullptr);
  CHECK((loaded->hp == 5 && loaded->healer == Entity{3, 0} && loaded->mood == "grim"));
}

TEST_CASE_METHOD(Patients, "the manual's C example reads and heals a save") {
  const std::string printed = (folder / "printed").string();
  REQUIRE(std::system(("'" ECSNAP_C_EXAMPLE "' '" + path + "' > '" + printed + "'").c_str()) == 0);
  CHECK(read_file(printed) == "pool " + std::string(vitals_id) + "\nentity 7 has 70 hp\n10 entities have 450 hp\n");
  REQUIRE_OK(snap.load(world, path));
  CHECK(world.get<Vitals>(Entity{7, 0})->hp == 100);
}

}  // namespace ecsnap::test
