// What each command does, apart from how its arguments are parsed. Each prints its own output.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <optional>
#include <string>
#include <vector>

namespace ecsnap::cli {

enum ExitCode : int { success = 0, bad_file = 1, trouble = 2 };

/// A file that a command reads, or standard input for "-".
class Input {
 public:
  explicit Input(std::string name);
  /// Reads standard input into memory, so that each `source` starts at its first byte.
  [[nodiscard]] Result<void> keep();
  [[nodiscard]] LoadSource source();
  /// Prints the error, and gives the exit code for it.
  [[nodiscard]] ExitCode report(const Error& error) const;
  /// Fails if standard input goes on past the snapshot, as a path would.
  [[nodiscard]] Result<void> check_end();
  [[nodiscard]] std::string label() const;

 private:
  std::string name_;
  StreamBackend standard_input_;
  std::vector<std::byte> kept_;
  std::optional<MemoryBackend> replay_;
};

ExitCode inspect(Input file, bool as_json);
ExitCode verify(Input file);
/// `out` is a path, or "-" for standard output.
ExitCode migrate(Input file, const std::string& out, const std::vector<std::string>& plugins);

/// Such as "1 entity" or "12 entities".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

}  // namespace ecsnap::cli
