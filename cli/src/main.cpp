// The command line: which words run which command, and the exit code of each outcome.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "commands.hpp"
#include "ecsnap/core/messages.hpp"
#include "limit_flags.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

enum ExitCode : int { success = 0, bad_file = 1, different = 1, trouble = 2 };

ExitCode complain(const Error& error) {
  // A failed standard output is reported once, at the end.
  if (std::cout) print_error(error.code == ErrorCode::limit ? with_flag_names(error.message()) : error.message());
  switch (error.code) {
    case ErrorCode::empty:
    case ErrorCode::foreign:
    case ErrorCode::truncated:
    case ErrorCode::corrupt:
    case ErrorCode::newer:
    case ErrorCode::limit: return bad_file;
    default: return trouble;
  }
}

ExitCode exit_code(const Result<void>& done) { return done ? success : complain(done.error()); }

// For diff, whose 1 is taken.
ExitCode exit_code(const Result<bool>& differ) {
  if (differ) return *differ ? different : success;
  complain(differ.error());
  return trouble;
}

// For verify of several files. It goes on after a bad one, and gives the worst outcome.
ExitCode verify_each(const std::vector<std::string>& names, const Input& like) {
  ExitCode worst = success;
  for (const std::string& name : names)
    worst = std::max(worst, exit_code(verify(Input(name, like.limits(), {}, like.tick()))));
  return worst;
}

// CLI11 takes "-.5" for flags and "[a,b]" for a list of two words, so such a word passes through it behind a mark.
constexpr char literal_mark = '\x01';

void mark_literals(std::vector<std::string>& words) {
  constexpr std::string_view plugin_flag = "--plugin=";
  const bool setting = words[0] == "set";
  for (std::string& word : words) {
    const std::size_t start = word.starts_with(plugin_flag) ? plugin_flag.size() : 0;
    const bool negative = word == "-Infinity" || (word.starts_with("-.") && word.find_first_of("0123456789") == 2);
    if ((setting && negative) || word[start] == '[' || word[start] == literal_mark) word.insert(start, 1, literal_mark);
  }
}

std::string unmarked(std::string word) { return word.starts_with(literal_mark) ? word.substr(1) : std::move(word); }

void add_text(CLI::App& command, const char* flag, const char* name, OptionalText& value, const std::string& purpose) {
  command
      .add_option_function<std::string>(
          flag, [&value](const std::string& text) { value = text; }, purpose)
      ->type_name(name)
      ->transform(unmarked);
}

void add_tick(CLI::App& command, const char* flag, std::optional<Tick>& value, const char* purpose) {
  const auto take = [flag, &value](const std::string& text) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value.emplace());
    if (error != std::errc() || end != text.data() + text.size())
      throw CLI::ValidationError(concat(flag, " is ", quote(text), "; it must be a whole number"));
  };
  command.add_option_function<std::string>(flag, take, purpose)->type_name("N");
}

void add_word(CLI::App& command, const char* name, std::string& value, const char* purpose) {
  command.add_option(name, value, purpose)->type_name("")->transform(unmarked)->required();
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "ecsnap " ECSNAP_VERSION);
    app_.footer(
        "A save is a snapshot, JSON, a model folder, or a ZenECS or Brine2D file, and may be\n"
        "gzipped; or it is a tick of a journal. It is recognised by its content. Output is JSON for\n"
        ".json, a model folder for a trailing /, and otherwise binary. - is standard input or output.\n"
        "Exit 0 is success, 1 a bad file (for diff: a difference), 2 any other trouble.\n\n"
        "Examples:\n"
        "  ecsnap inspect slot1.snap\n"
        "  ecsnap convert slot1.snap slot1.json\n"
        "  ecsnap set --help");
    // On Windows, a path that starts with a slash would be taken for a flag.
    app_.allow_windows_style_options(false);
    app_.require_subcommand(0, 1);
    add_readers();
    add_writers();
  }

  ExitCode run(std::vector<std::string> words) {
    try {
      check_command(words);
      mark_literals(words);
      std::vector<std::string> reversed(words.rbegin(), words.rend());
      app_.parse(reversed);
      if (!action_) throw CLI::RequiredError("A command");
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return success;
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      std::string message = error.what();
      std::erase(message, literal_mark);
      print_error(printable(message));
      std::cerr << "Try 'ecsnap " << (chosen.empty() ? "" : chosen[0]->get_name() + " ") << "--help'.\n";
      return trouble;
    }
    const Result<Limits> limits = apply_limits(tight_ ? Limits::tight() : Limits{}, typed_limits_);
    if (!limits) return complain(limits.error());
    return action_(Input(file_, *limits, format_, tick_));
  }

 private:
  void check_command(const std::vector<std::string>& words) const {
    if (words.empty()) throw CLI::RequiredError("A command");
    if (words[0].starts_with('-') || std::ranges::count(names_, words[0]) != 0) return;
    throw CLI::ValidationError("there is no command '" + words[0] + "'" + errors::suggestion(words[0], names_));
  }

  /// Adds a command whose first word is a save, with the flags that all commands have. `action` takes that `Input`.
  template <class Action>
  CLI::App& add(const char* name, const char* input_name, const char* purpose,
                std::initializer_list<std::string_view> examples, Action action) {
    CLI::App& command = declare(name, purpose, examples);
    add_word(command, input_name, file_, "A save of any format, or - for standard input");
    command.callback(
        [this, action] { action_ = [action](Input&& file) { return exit_code(action(std::move(file))); }; });
    return command;
  }

  CLI::App& declare(const char* name, const char* purpose, std::initializer_list<std::string_view> examples) {
    std::string footer = "Examples:";
    for (const std::string_view example : examples) footer += concat("\n  ecsnap ", name, " ", example);
    CLI::App& command = *app_.add_subcommand(name, purpose)->footer(footer)->group("Commands");
    names_.emplace_back(name);
    if (names_.back() != "salvage") add_tick(command, "--tick", tick_, "Which tick of a journal");
    command.add_flag("--tight", tight_, "Start from the limits for downloads: 128 MB of memory")->group("Limits");
    for (std::size_t i = 0; i < limit_flags.size(); ++i) {
      const LimitFlag& limit = limit_flags[i];
      add_text(command, limit.flag, limit.bytes ? "SIZE" : "N", typed_limits_[i],
               concat(limit.purpose, " (", limit_text(limit, {}), ")"));
      command.get_option(limit.flag)->group("Limits");
    }
    return command;
  }

  // Where only one is a journal, --tick is for that.
  Result<bool> compare(const Input& first) const {
    const bool only_second = !first.is_journal() && !second_tick_;
    const Input second(second_, first.limits());
    if (only_second && second.is_journal())
      return diff(Input(file_, first.limits()), Input(second_, first.limits(), {}, tick_), diff_);
    return diff(first, Input(second_, first.limits(), {}, second_tick_ || !second.is_journal() ? second_tick_ : tick_),
                diff_);
  }

  void add_format(CLI::App& command) {
    const auto choose = [this](const std::string& text) {
      if (text != "1.0" && text != "1.1")
        throw CLI::ValidationError("--format is " + quote(text) + "; it must be 1.0 or 1.1");
      format_ = text == "1.0" ? Format::v1_0 : Format::v1_1;
    };
    command.add_option_function<std::string>("--format", choose, "The version to write (the input's own, or else 1.1)")
        ->type_name("1.0|1.1");
  }

  void add_readers() {
    add("inspect", "FILE", "Show what a save holds and where its bytes go", {"slot1.snap", "slot1.snap --json"},
        [this](Input file) { return inspect(std::move(file), as_json_); })
        .add_flag("--json", as_json_, "Print JSON");

    CLI::App& verifying = declare("verify", "Check every checksum, entity and value",
                                  {"slot1.snap", "saves/*.snap", "upload.snap --max-memory 512M"});
    verifying.add_option("FILE", several_, "Saves of any format, or - for standard input")
        ->transform(unmarked)
        ->type_name("")
        ->required();
    verifying.callback([this] { action_ = [this](const Input& any) { return verify_each(several_, any); }; });

    CLI::App& dumping =
        add("dump", "FILE", "Print a save, or a part of it, as JSON",
            {"slot1.snap", "slot1.snap --entity 7", "model/ --world moon --component com.game.position.v1"},
            [this](Input file) { return dump(std::move(file), dump_); });
    add_text(dumping, "--entity", "ID", dump_.entity, "Only this entity");
    add_text(dumping, "--component", "STABLE_ID", dump_.component, "Only this component or resource");
    add_text(dumping, "--world", "NAME", dump_.world, "Only this world of several");
    add_format(dumping);

    CLI::App& outlining =
        add("tree", "FILE", "Print the hierarchy, with names, tags and pairs", {"slot1.snap", "slot1.snap --entity 7"},
            [this](Input file) { return tree(std::move(file), world_, dump_.entity); });
    add_text(outlining, "--entity", "ID", dump_.entity, "Only this entity and those below it");
    add_text(outlining, "--world", "NAME", world_, "Which world of several");

    CLI::App& comparing =
        add("diff", "A", "Show how two saves differ, by entity, component and field",
            {"client.snap server.snap", "old.snap new.json --json --ignore-metadata", "client.journal server.journal",
             "old.snap new.snap --delta step.delta", "match.journal match.journal --tick 40 --tick-b 41"},
            [this](const Input& file) { return compare(file); });
    add_tick(comparing, "--tick-b", second_tick_, "Which tick of B, if that is not --tick");
    add_text(comparing, "--delta", "OUT", diff_.delta, "Write a delta from A to B, or - for standard output");
    add_word(comparing, "B", second_, "The save to compare it with");
    comparing.add_flag("--json", diff_.as_json, "Print JSON");
    comparing.add_flag("--ignore-metadata", diff_.ignore_metadata, "Leave out metadata, plugins and attachments");

    CLI::App& hashing =
        add("hash", "FILE", "Print the hash of the state, which no format or codec changes",
            {"slot1.snap", "model/ --world moon"}, [this](Input file) { return hash(std::move(file), world_); });
    add_text(hashing, "--world", "NAME", world_, "Only this world of several");
  }

  void add_writers() {
    const char* const out = "NAME.json, FOLDER/, a binary file, or - for standard output; it may be IN";
    CLI::App& converting = add("convert", "IN", "Write a save in another format or codec",
                               {"slot1.snap slot1.json", "slot1.snap model/", "slot1.snap old.snap --format 1.0",
                                "world.zensnap.gz world.snap --level 19"},
                               [this](Input file) { return convert(std::move(file), second_, codec_, level_); });
    add_word(converting, "OUT", second_, out);
    add_text(converting, "--codec", "none|lz4|zstd", codec_, "How a binary file is compressed (zstd)");
    add_text(converting, "--level", "N", level_, "For zstd, from 1 to 22 (3)");

    CLI::App& setting = add("set", "FILE", "Change one value",
                            {"slot1.snap 7 com.game.position.v1 x -2.5",
                             "slot1.snap 7 com.game.inventory.v1 'items[2].count' 99 -o rich.snap",
                             "slot1.snap resource com.game.weather.v1 sky stormy"},
                            [this](Input file) { return set(std::move(file), set_); });
    add_word(setting, "ENTITY", set_.entity, "An id such as 7, or the word 'resource'");
    add_word(setting, "STABLE_ID", set_.component, "The component, with #instance for a named pool");
    add_word(setting, "FIELD", set_.field, "A path such as items[2].count or items.2.count, or . for all of it");
    add_word(setting, "VALUE", set_.value, "JSON, or a bare word for text or an enumerator");
    add_text(setting, "-o,--output", "OUT", set_.out, "Write there, and leave FILE as it is");
    add_text(setting, "--world", "NAME", set_.world, "Which world of several");

    CLI::App& migrating = add("migrate", "IN", "Run the migrations of plugins on a save",
                              {"old.snap new.snap --plugin mods/libweather.so"},
                              [this](Input file) { return migrate(std::move(file), second_, several_); });
    add_word(migrating, "OUT", second_, out);
    migrating.add_option("--plugin", several_, "The libraries to load")
        ->transform(unmarked)
        ->type_name("LIB")
        ->required();

    CLI::App& patching =
        add("patch", "BASE", "Apply a delta to the save that it starts from", {"old.snap step.delta new.snap"},
            [this](const Input& file) { return patch(file, Input(delta_, file.limits()), second_); });
    add_word(patching, "DELTA", delta_, "What 'diff --delta' or the library wrote, or - for standard input");
    add_word(patching, "OUT", second_, "NAME.json, FOLDER/, a binary file, or - for standard output; it may be BASE");

    CLI::App& reporting =
        add("report", "FILE", "Write one HTML page in which to browse a save", {"slot1.snap -o slot1.html"},
            [this](Input file) { return report(std::move(file), second_); });
    reporting.add_option("-o,--output", second_, "The page, or - for standard output")
        ->type_name("PAGE")
        ->transform(unmarked)
        ->required();

    CLI::App& salvaging = add("salvage", "IN", "Repair a damaged binary save or journal, or recover what is whole",
                              {"broken.snap recovered.snap", "broken.snap recovered.snap --json"},
                              [this](const Input& file) { return salvage(file, second_, as_json_); });
    add_word(salvaging, "OUT", second_,
             "NAME.json, FOLDER/, a binary file, or - for standard output; never IN. For a journal, a new file");
    salvaging.add_flag("--json", as_json_, "Print the losses as JSON");

    for (CLI::App* command : {&converting, &setting, &migrating, &patching, &salvaging}) add_format(*command);
  }

  CLI::App app_{"Opens ecsnap saves without the game.", "ecsnap"};
  std::vector<std::string_view> names_;
  std::function<ExitCode(Input)> action_;

  // Only one command runs, so they share these.
  std::string file_;
  std::string second_;
  TypedLimits typed_limits_;
  bool tight_ = false;
  bool as_json_ = false;
  OptionalText world_;
  OptionalText codec_;
  OptionalText level_;
  std::optional<Format> format_;
  std::optional<Tick> tick_;
  std::optional<Tick> second_tick_;
  std::string delta_;
  std::vector<std::string> several_;
  DumpRequest dump_;
  DiffRequest diff_;
  SetRequest set_;
};

}  // namespace
}  // namespace ecsnap::cli

int main(int argc, char** argv) {
  using namespace ecsnap::cli;
  std::ios::sync_with_stdio(false);
  const auto code = ecsnap::errors::guarded(
      [&]() -> ecsnap::Result<ExitCode> { return CommandLine().run(start_process(argc, argv)); });
  if (!code) {
    print_error(printable(code.error().message()));
    return trouble;
  }
  if (std::cout.flush()) return *code;
  if (!is_broken_pipe(Stream::out)) print_error("cannot write to standard output: it is closed or full");
  return trouble;
}
