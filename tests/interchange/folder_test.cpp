#include <set>

#include "foreign_files.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;
using Tree = std::map<std::string, std::string>;

/// A world and an attachment of each name.
Snapshot model_of(const std::vector<std::string>& names, std::uint64_t seed = 1) {
  Model model;
  SaveOptions options{.metadata = {{"seed", std::to_string(seed)}, {"$odd\xFF", "\xFE"}}};
  for (const std::string& name : names) {
    model[name] = random_world(seed++, 12);
    options.attachments.emplace_back(name, name);
  }
  return must(game_snapshotter().capture(model, options));
}

Tree tree_of(const fs::path& folder) {
  Tree tree;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    tree[entry.path().lexically_relative(folder).generic_string()] = entry.is_regular_file() ? read_file(entry) : "";
  return tree;
}

std::string files_of(const fs::path& folder) {
  std::string all;
  for (const auto& entry : tree_of(folder)) all += (all.empty() ? "" : " ") + entry.first;
  return all;
}

bool holds(const fs::path& folder, const Snapshot& snapshot) {
  return plain_bytes(must(interchange::read(folder))) == plain_bytes(snapshot);
}

TEST_CASE("a model folder loses nothing, and is the same each time") {
  const TempFolder temp;
  const Snapshot model = model_of({"", "Earth", "thumb.png"});
  REQUIRE_OK(interchange::write_folder(model, temp / "deep/one/"));
  CHECK(files_of(temp / "deep/one") ==
        "attachments attachments/Earth attachments/attachment attachments/thumb.png ecsnap-model.json "
        "worlds worlds/Earth.json worlds/thumb.png.json worlds/world.json");
  CHECK(read_file(temp / "deep/one/attachments/thumb.png") == "thumb.png");
  CHECK(holds(temp / "deep/one", model));
  REQUIRE_OK(interchange::write_folder(must(interchange::read(temp / "deep/one")), temp / "two"));
  CHECK(tree_of(temp / "two") == tree_of(temp / "deep/one"));
  CHECK(must(interchange::read(temp / "two/worlds/Earth.json")).manifest().worlds.at(0).name == "Earth");
}

TEST_CASE("a model folder keeps plugins, migrations, resources and attachments of any size") {
  const Snapshot model = must(interchange::from_json(R"({"ecsnap": 1, "plugins": {"mod": "1.2"}, "worlds": [
    {"name": "a", "migrations": [{"id": "m", "order": 3, "owner": "mod"}], "resources": {"r": {"x": 1}}, "entities": []},
    {"name": "b", "entities": [{"id": 4, "name": "four"}]}], "attachments": {"none": [], "bytes": ["00ff0d0a"]}})"));
  REQUIRE(model.manifest().plugins.size() == 1);
  const TempFolder temp;
  REQUIRE_OK(interchange::write_folder(model, temp.path()));
  CHECK(holds(temp.path(), model));
}

TEST_CASE("no name of a world or an attachment leads outside the folder, or to another's file") {
  const std::vector<std::string> names = {"..",
                                          ".",
                                          "../../up",
                                          "/abs",
                                          "a/b",
                                          "a_b",
                                          "a\\b",
                                          "C:x",
                                          std::string("a\0b", 3),
                                          std::string(5000, 'x'),
                                          std::string(5001, 'x'),
                                          "name",
                                          "NAME",
                                          "Name",
                                          "CON",
                                          "nul.txt",
                                          "com1",
                                          "dot.",
                                          "space ",
                                          ".git",
                                          "-rf",
                                          "\xFF\n",
                                          "größe",
                                          "",
                                          "world",
                                          "attachment",
                                          "ecsnap-model.json"};
  const TempFolder temp;
  const Snapshot model = model_of(names);
  REQUIRE_OK(interchange::write_folder(model, temp / "a/b/model"));
  CHECK(holds(temp / "a/b/model", model));
  CHECK(tree_of(temp.path()).size() == 2 * names.size() + 6);
  for (const char* part : {"worlds", "attachments"}) {
    std::set<std::string> seen;
    for (const auto& entry : tree_of(temp / "a/b/model" / part)) {
      std::string name = entry.first;
      for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
      CAPTURE(name);
      CHECK((name.size() < 120 && name.find_first_of("/\\:\n\xFF") == std::string::npos));
      CHECK((name.front() != '.' && name.front() != '-' && name.back() != '.' && name.back() != ' '));
      const std::string stem = name.substr(0, name.find('.'));
      CHECK((stem != "con" && stem != "nul" && stem != "com1"));
      seen.insert(name);
    }
    CHECK(seen.size() == names.size());
  }
  CHECK(contains(files_of(temp / "a/b/model/worlds"), "größe~"));
}

TEST_CASE("replacing a model removes its old files and keeps all others") {
  const TempFolder temp;
  REQUIRE_OK(interchange::write_folder(model_of({"a", "b"}), temp.path()));
  fs::create_directory(temp / ".git");
  for (const char* name : {".git/HEAD", "README.md", "worlds/notes.txt"}) write_file(temp / name, "mine");
  constexpr auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(temp / "worlds/b.json", owner_only);
  const Snapshot next = model_of({"b", "c"}, 5);
  REQUIRE_OK(interchange::write_folder(next, temp.path()));
  CHECK(holds(temp.path(), next));
  CHECK(files_of(temp.path()) ==
        ".git .git/HEAD README.md attachments attachments/b attachments/c ecsnap-model.json "
        "worlds worlds/b.json worlds/c.json worlds/notes.txt");
#ifndef _WIN32
  CHECK(fs::status(temp / "worlds/b.json").permissions() == owner_only);
#endif
}

TEST_CASE("a folder is left as it was where writing could lose a file") {
  const TempFolder temp;
  const auto refused = [&](const fs::path& target, ErrorCode code, std::string_view cause) {
    const Tree before = tree_of(temp.path());
    REQUIRE_ERROR(interchange::write_folder(model_of({"a", "b"}), target), code, cause);
    CHECK(tree_of(temp.path()) == before);
  };
  write_file(temp / "README.md", "mine");
  refused(temp.path(), ErrorCode::invalid_argument, "not a model folder and is not empty");
  refused(temp / "README.md", ErrorCode::io, "it is a file");
  refused("", ErrorCode::invalid_argument, "names no folder");
  REQUIRE_OK(interchange::write_folder(model_of({"a"}), temp / "model"));
  write_file(temp / "model/worlds/B.json", "mine");
  refused(temp / "model", ErrorCode::invalid_argument, "'worlds/B.json' is in the way");
  write_file(temp / "model/ecsnap-model.json", "<<<<<<< HEAD");
  refused(temp / "model", ErrorCode::corrupt, "cannot tell which files are the model's");
}

TEST_CASE("a write that fails leaves the old model, or no folder") {
  const TempFolder temp;
  REQUIRE_OK(interchange::write_folder(model_of({"a"}), temp / "model"));
  const Tree before = tree_of(temp.path());
  const auto stop = [](std::uint64_t done, std::uint64_t total) {
    if (done == total) throw std::runtime_error("stop");
  };
  for (const char* name : {"model", "new"}) {
    REQUIRE_ERROR(interchange::write_folder(model_of({"a", "b"}, 7), temp / name, {.progress = stop}),
                  ErrorCode::exception, "stop");
    CHECK(tree_of(temp.path()) == before);
  }
}

TEST_CASE("after a crash at any step a folder is the old model or the new, and can be written again") {
  const Snapshot old = model_of({"a", "b"});
  const Snapshot next = model_of({"b", "c"}, 5);
  const Snapshot last = model_of({"d"}, 9);
  const std::pair<const char*, const char*> steps[] = {{".ecsnap-staging", ".ecsnap-pending"},
                                                       {"worlds/a.json", nullptr},
                                                       {".ecsnap-pending/worlds-b.json", "worlds/b.json"},
                                                       {".ecsnap-pending/worlds-c.json", "worlds/c.json"},
                                                       {"attachments/a", nullptr},
                                                       {".ecsnap-pending/attachments-b", "attachments/b"},
                                                       {".ecsnap-pending/attachments-c", "attachments/c"},
                                                       {".ecsnap-pending/ecsnap-model.json", "ecsnap-model.json"}};
  const TempFolder whole;
  REQUIRE_OK(interchange::write_folder(next, whole / "next"));
  REQUIRE_OK(interchange::write_folder(last, whole / "last"));
  for (std::size_t done = 0; done <= std::size(steps); ++done) {
    CAPTURE(done);
    const TempFolder temp;
    REQUIRE_OK(interchange::write_folder(old, temp.path()));
    fs::create_directory(temp / ".ecsnap-staging");
    for (const auto& [name, bytes] : tree_of(whole / "next")) {
      std::string flat = name;
      std::ranges::replace(flat, '/', '-');
      if (!bytes.empty()) write_file(temp / ".ecsnap-staging" / flat, bytes);
    }
    for (const auto& [from, to] : std::span(steps).first(done))
      if (to == nullptr) {
        fs::remove(temp / from);
      } else {
        fs::rename(temp / from, temp / to);
      }
    CHECK(holds(temp.path(), done == 0 ? old : next));
    REQUIRE_OK(interchange::write_folder(last, temp.path()));
    CHECK(tree_of(temp.path()) == tree_of(whole / "last"));
  }
}

TEST_CASE("an index names only files inside its own two folders") {
  const TempFolder temp;
  REQUIRE_OK(interchange::write_folder(model_of({"a"}), temp / "model"));
  write_file(temp / "secret", "secret");
  const auto with_index = [&](const std::string& members) {
    write_file(temp / "model/ecsnap-model.json", "{" + members + "}");
    return interchange::read(temp / "model");
  };
  const std::string start = R"("ecsnapModel": 1, "worlds": ["worlds/a.json")";
  for (const std::string& path : std::vector<std::string>{
           "../secret", (temp / "secret").generic_string(), "attachments/../../secret", "attachments/..",
           "attachments/", R"(attachments/x\\..\\y)", R"(attachments/a\u0000)", "worlds/a.json"}) {
    REQUIRE_ERROR(with_index(start + R"(], "attachments": {"x": ")" + path + "\"}"), ErrorCode::corrupt,
                  "directly inside 'attachments/'");
    REQUIRE_ERROR(interchange::write_folder(model_of({"b"}), temp / "model"), ErrorCode::corrupt, "directly inside");
  }
  CHECK(read_file(temp / "secret") == "secret");
  REQUIRE_ERROR(with_index(start + R"(, "worlds/b.json"])"), ErrorCode::corrupt, "worlds/b.json", "missing");
  REQUIRE_ERROR(with_index(start + R"(, "worlds/a.json"])"), ErrorCode::corrupt, "two worlds are named 'a'");
  REQUIRE_ERROR(with_index(R"("ecsnapModel": 1)"), ErrorCode::corrupt, "lists no 'worlds'");
  REQUIRE_ERROR(with_index(R"("ecsnapModel": 2, "more": 1)"), ErrorCode::newer, "version 2");
  REQUIRE_OK(with_index(start + "], // edited\n"));
}

#ifndef _WIN32
TEST_CASE("a symbolic link in a model folder is never followed") {
  const Snapshot model = model_of({"a"});
  for (const std::string name : {"ecsnap-model.json", "worlds", "worlds/a.json", "attachments", "attachments/a"}) {
    CAPTURE(name);
    const TempFolder temp;
    REQUIRE_OK(interchange::write_folder(model, temp / "model"));
    fs::create_directory(temp / "outside");
    fs::rename(temp / "model" / name, temp / "outside/moved");
    fs::create_symlink(temp / "outside/moved", temp / "model" / name);
    const Tree outside = tree_of(temp / "outside");
    REQUIRE_ERROR(interchange::read(temp / "model"), ErrorCode::corrupt, "symbolic link");
    const bool replaced = interchange::write_folder(model_of({"a", "b"}, 3), temp / "model").has_value();
    CHECK(replaced == (name.find('/') != std::string::npos));
    CHECK(tree_of(temp / "outside") == outside);
  }
  const TempFolder temp;
  fs::create_directory(temp / "real");
  fs::create_directory_symlink("real", temp / "link");
  REQUIRE_OK(interchange::write_folder(model, temp / "link"));
  CHECK((holds(temp / "link", model) && holds(temp / "real", model)));
}
#endif

TEST_CASE("the files of a model folder share one set of limits") {
  const TempFolder temp;
  REQUIRE_OK(interchange::write_folder(model_of({"a", "b"}), temp.path()));
  for (const char* name : {"attachments/a", "attachments/b"}) write_file(temp / name, std::string(60'000, 'x'));
  REQUIRE_ERROR(interchange::read(temp.path(), {{.decoded_bytes = 100'000}}), ErrorCode::limit, "attachments/b");
}

}  // namespace
}  // namespace ecsnap::test
