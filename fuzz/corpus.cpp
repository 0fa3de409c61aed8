// Keeps and replays the corpus. A target's inputs are kept in one save, and its seeds are made anew.
//
//     ecsnap_corpus list
//     ecsnap_corpus replay TARGET
//     ecsnap_corpus unpack TARGET FOLDER
//     ecsnap_corpus pack TARGET FOLDER
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

#include "promises.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {
namespace {

namespace fs = std::filesystem;

struct Corpus {
  std::set<std::string> inputs;
};
ECSNAP_FIELDS(Corpus, inputs);

Snapshotter corpus_snapshotter() {
  Snapshotter snap;
  snap.components().add<Corpus>("corpus");
  return snap;
}

fs::path corpus_path(const Target& target) {
  return fs::path(ECSNAP_CORPUS_FOLDER) / (std::string(target.name) + ".snap");
}

std::vector<std::string> inputs_of(const Target& target) {
  std::vector<std::string> inputs = target.seeds();
  if (World world; fs::exists(corpus_path(target))) {
    expect(corpus_snapshotter().load(world, corpus_path(target)), "the corpus loads");
    std::ranges::copy(world.resource<Corpus>()->inputs, std::back_inserter(inputs));
  }
  return inputs;
}

void replay(const Target& target) {
  const std::vector<std::string> inputs = inputs_of(target);
  const auto accepted = static_cast<std::size_t>(std::ranges::count_if(inputs, target.run));
  std::cout << target.name << ": " << accepted << " of " << inputs.size() << " inputs accepted\n";
  expect(accepted != 0 && accepted != inputs.size(),
         "the corpus has inputs that are accepted, and others that are refused");
}

void unpack(const Target& target, const fs::path& folder) {
  fs::create_directories(folder);
  for (const std::string& input : inputs_of(target))
    std::ofstream(folder / std::to_string(std::hash<std::string>()(input)), std::ios::binary) << input;
}

void pack(const Target& target, const fs::path& folder) {
  World world;
  Corpus& corpus = world.set_resource(Corpus{});
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    corpus.inputs.insert(bytes.str());
  }
  expect(corpus_snapshotter().save(world, corpus_path(target), {.level = 19}), "the corpus is saved");
}

}  // namespace
}  // namespace ecsnap::fuzz

int main(int argc, char** argv) {
  using namespace ecsnap::fuzz;
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  if (words.size() == 1 && words[0] == "list") {
    for (const Target& target : all_targets()) std::cout << target.name << '\n';
  } else if (words.size() == 2 && words[0] == "replay") {
    replay(target_named(words[1]));
  } else if (words.size() == 3 && (words[0] == "pack" || words[0] == "unpack")) {
    (words[0] == "pack" ? pack : unpack)(target_named(words[1]), words[2]);
  } else {
    std::cerr << "usage: ecsnap_corpus list | replay TARGET | unpack TARGET FOLDER | pack TARGET FOLDER\n";
    return 2;
  }
}
