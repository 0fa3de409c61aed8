#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "build_command.hpp"
#include "suite.hpp"
#include "temporary_file.hpp"

namespace bench {
namespace {

constexpr int component_count = 100;

// Plain numbers, as most components are; every fourth has a string, and every fifth a vector.
std::string members_of(int number) {
  return std::string("float a; std::int32_t b; bool c;") + (number % 4 == 0 ? " std::string d;" : " double d;") +
         (number % 5 == 0 ? " std::vector<std::uint32_t> e;" : " std::uint16_t e;");
}

void write_ours(std::ostream& out) {
  out << "#include <ecsnap/ecsnap.hpp>\n";
  for (int i = 0; i < component_count; ++i)
    out << "struct C" << i << " { " << members_of(i) << " };\nECSNAP_FIELDS(C" << i << ", a, b, c, d, e);\n";
  out << "void register_all(ecsnap::Snapshotter& snap) {\n";
  for (int i = 0; i < component_count; ++i)
    out << "  snap.components().add<C" << i << ">(\"com.game.c" << i << ".v1\");\n";
  out << "}\n";
}

// cereal has no registration, so this has the least that saves and loads each type.
void write_peer(std::ostream& out) {
  out << "#include <cereal/archives/binary.hpp>\n#include <cereal/types/string.hpp>\n#include "
         "<cereal/types/vector.hpp>\n";
  for (int i = 0; i < component_count; ++i) {
    out << "struct C" << i << " { " << members_of(i) << " };\ntemplate <class A> void serialize(A& archive, C" << i
        << "& v) { archive(v.a, v.b, v.c, v.d, v.e); }\n";
  }
  out << "struct World {\n";
  for (int i = 0; i < component_count; ++i) out << "  std::vector<C" << i << "> c" << i << ";\n";
  out << "};\ntemplate <class A> void both(A& archive, World& world) {\n";
  for (int i = 0; i < component_count; ++i) out << "  archive(world.c" << i << ");\n";
  out << "}\ntemplate void both(cereal::BinaryOutputArchive&, World&);\n"
         "template void both(cereal::BinaryInputArchive&, World&);\n";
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
  suite.report.begin_section("Compiling " + std::to_string(component_count) + " components, once. Peer: cereal.");
  for (const std::string level : {"O0", "O2"}) {
    if (!suite.options.selects("build/" + level)) continue;
    const auto side = [&](bool wanted, void (*write)(std::ostream&)) {
      return wanted ? std::optional(seconds_to_compile(write, level)) : std::nullopt;
    };
    suite.report.add_ratio("build/" + level, "seconds", side(suite.options.ours, write_ours),
                           side(suite.options.peers, write_peer), 2);
  }
}

}  // namespace bench
