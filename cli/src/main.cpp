#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"

namespace ecsnap::cli {
namespace {

int run(int argc, char** argv) {
  CLI::App app("Opens ecsnap saves without the game.", "ecsnap");
  app.set_version_flag("--version", "ecsnap " ECSNAP_VERSION);
  app.footer("A FILE of - is standard input. Exit 0 is success, 1 a bad file, 2 any other trouble.");
  // Requiring one here would hide the name of a command that is misspelt.
  app.require_subcommand(0, 1);

  ExitCode code = success;
  std::string file;
  bool as_json = false;
  const auto command = [&](const char* name, const char* purpose, const std::string& example, auto action) {
    CLI::App* added = app.add_subcommand(name, purpose)->footer("Example: ecsnap " + example);
    added->add_option("FILE", file, "The save")->required();
    return added->callback([&code, action] { code = action(); });
  };
  command("inspect", "Show what a save holds and where its bytes go", "inspect slot1.snap --json", [&] {
    return inspect(Input(file), as_json);
  })->add_flag("--json", as_json, "Print JSON");
  command("verify", "Check every checksum, entity and value", "verify slot1.snap", [&] { return verify(Input(file)); });

  std::string out;
  std::vector<std::string> plugins;
  CLI::App* migration = command("migrate", "Run the migrations of plugins on a save",
                                "migrate old.snap new.snap --plugin mods/libweather.so",
                                [&] { return migrate(Input(file), out, plugins); });
  migration->add_option("OUT", out, "Where to write; it may be FILE, or - for standard output")->required();
  migration->add_option("--plugin", plugins, "The libraries to load")->type_name("LIB")->required();

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : trouble;
  }
  if (std::cout.flush()) return code;
  std::cerr << "ecsnap: cannot write to standard output\n";
  return trouble;
}

}  // namespace
}  // namespace ecsnap::cli

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    return ecsnap::cli::run(argc, argv);
  } catch (const std::exception& exception) {
    std::cerr << "ecsnap: " << exception.what() << '\n';
    return ecsnap::cli::trouble;
  }
}
