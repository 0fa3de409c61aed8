// What the command needs of its operating system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ecsnap::cli {

enum class Stream : std::uint8_t { in = 0, out = 1, err = 2 };

/// Makes the standard streams binary, and their failures errors. Gives the words after the program's name, as UTF-8.
[[nodiscard]] std::vector<std::string> start_process(int argc, char** argv);

[[nodiscard]] bool is_terminal(Stream stream);
/// Whether it is a terminal that understands escape sequences.
[[nodiscard]] bool is_escaping_terminal(Stream stream);
[[nodiscard]] bool is_file(Stream stream);
/// Whether it is a pipe whose reader has gone, as `head` goes once it has enough.
[[nodiscard]] bool is_broken_pipe(Stream stream);
/// A path that leads to the stream's file, if it is one and the system can name it.
[[nodiscard]] std::filesystem::path path_of(Stream stream);

}  // namespace ecsnap::cli
