#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "build_command.hpp"
#include "suite.hpp"
#include "temporary_file.hpp"

namespace bench {
namespace {

constexpr int component_count = 100;
constexpr int bound_count = 40;

// Plain numbers, as most components are; every fourth has a string, and every fifth a vector.
std::string members_of(int number) {
  return std::string("float a; std::int32_t b; bool c;") + (number % 4 == 0 ? " std::string d;" : " double d;") +
         (number % 5 == 0 ? " std::vector<std::uint32_t> e;" : " std::uint16_t e;");
}

void write_described(std::ostream& out, int count) {
  for (int i = 0; i < count; ++i)
    out << "struct C" << i << " { " << members_of(i) << " };\nECSNAP_FIELDS(C" << i << ", a, b, c, d, e);\n";
}

void write_registrations(std::ostream& out, int count, const char* binding) {
  out << "void register_all(ecsnap::Snapshotter& snap) {\n";
  for (int i = 0; i < count; ++i)
    out << "  snap.components().add<C" << i << ">(\"com.game.c" << i << ".v1\")" << binding << ";\n";
  out << "}\n";
}

void write_for_cereal(std::ostream& out, int count) {
  out << "#include <cereal/archives/binary.hpp>\n#include <cereal/types/string.hpp>\n#include "
         "<cereal/types/vector.hpp>\n";
  for (int i = 0; i < count; ++i) {
    out << "struct C" << i << " { " << members_of(i) << " };\ntemplate <class A> void serialize(A& archive, C" << i
        << "& v) { archive(v.a, v.b, v.c, v.d, v.e); }\n";
  }
}

void write_ours(std::ostream& out) {
  out << "#include <ecsnap/ecsnap.hpp>\n";
  write_described(out, component_count);
  write_registrations(out, component_count, "");
}

// cereal has no registration, so this has the least that saves and loads each type.
void write_peer(std::ostream& out) {
  write_for_cereal(out, component_count);
  out << "struct World {\n";
  for (int i = 0; i < component_count; ++i) out << "  std::vector<C" << i << "> c" << i << ";\n";
  out << "};\ntemplate <class A> void both(A& archive, World& world) {\n";
  for (int i = 0; i < component_count; ++i) out << "  archive(world.c" << i << ");\n";
  out << "}\ntemplate void both(cereal::BinaryOutputArchive&, World&);\n"
         "template void both(cereal::BinaryInputArchive&, World&);\n";
}

void write_ours_bound(std::ostream& out) {
  out << "#include <ecsnap/entt.hpp>\n";
  write_described(out, bound_count);
  write_registrations(out, bound_count, ".bind<entt::registry>()");
  out << "bool both(const ecsnap::Snapshotter& snap, entt::registry& registry) {\n"
         "  return snap.save(registry, \"a\") && snap.load(registry, \"a\");\n}\n";
}

void write_peer_bound(std::ostream& out) {
  out << "#include <entt/entity/registry.hpp>\n#include <entt/entity/snapshot.hpp>\n";
  write_for_cereal(out, bound_count);
  std::string all = ".get<entt::entity>(archive)";
  for (int i = 0; i < bound_count; ++i) all += ".get<C" + std::to_string(i) + ">(archive)";
  out << "void save(const entt::registry& from, cereal::BinaryOutputArchive& archive) { entt::snapshot{from}" << all
      << "; }\nvoid load(entt::registry& to, cereal::BinaryInputArchive& archive) { entt::snapshot_loader{to}" << all
      << "; }\n";
}

double seconds_to_compile(void (*write)(std::ostream&), const std::string& level) {
  const TemporaryFile source;
  const TemporaryFile object;
  {
    std::ofstream out(source.path);
    write(out);
  }
  const std::string command = std::string(build_command) + " -" + level + " -x c++ -c \"" + source.path.string() +
                              "\" -o \"" + object.path.string() + "\"";
  int status = 0;
  // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): the command is this build's own compiler
  const double time = milliseconds([&] { status = std::system(command.c_str()); });
  if (status != 0) throw std::runtime_error("this failed: " + command);
  return time / 1000;
}

}  // namespace

void run_build_time_section(Suite& suite) {
  using Write = void (*)(std::ostream&);
  const auto row = [&](const std::string& name, const std::string& level, Write ours, Write peer, double target) {
    if (!suite.options.selects(name)) return;
    const auto side = [&](bool wanted, Write write) {
      return wanted ? std::optional(seconds_to_compile(write, level)) : std::nullopt;
    };
    suite.report.add_ratio(name, "seconds", side(suite.options.ours, ours), side(suite.options.peers, peer), target);
  };
  suite.report.begin_section("Compiling " + std::to_string(component_count) + " components, once. Peer: cereal.");
  for (const std::string level : {"O0", "O2"}) row("build/" + level, level, write_ours, write_peer, 2);
  suite.report.begin_section(
      "Compiling " + std::to_string(bound_count) +
      " components of a registry at -O0, with a save and a load. Peer: entt::snapshot and cereal.");
  row("build/entt", "O0", write_ours_bound, write_peer_bound, 1);
}

}  // namespace bench
