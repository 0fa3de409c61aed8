// What each command does, apart from how its arguments are parsed. Each prints its own output, but not its error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input.hpp"

namespace ecsnap::cli {

using OptionalText = std::optional<std::string>;

[[nodiscard]] Result<void> inspect(Input file, bool as_json);
[[nodiscard]] Result<void> verify(Input file);
[[nodiscard]] Result<void> hash(Input file, const OptionalText& world);
[[nodiscard]] Result<void> tree(Input file, const OptionalText& world_name, const OptionalText& root);
[[nodiscard]] Result<void> convert(Input file, const std::string& out, const OptionalText& codec,
                                   const OptionalText& level);
[[nodiscard]] Result<void> migrate(Input file, const std::string& out, const std::vector<std::string>& plugins);
[[nodiscard]] Result<void> patch(Input base, const Input& delta, const std::string& out);
[[nodiscard]] Result<void> report(Input file, const std::string& out);
[[nodiscard]] Result<void> salvage(const Input& file, const std::string& out, bool as_json);

struct DumpRequest {
  OptionalText world;
  OptionalText entity;
  OptionalText component;
};
[[nodiscard]] Result<void> dump(Input file, const DumpRequest& request);

struct DiffRequest {
  bool as_json = false;
  bool ignore_metadata = false;
  OptionalText delta;  ///< Where to write a delta, in place of printing.
};
/// Whether they differ.
[[nodiscard]] Result<bool> diff(Input a, Input b, const DiffRequest& request);
/// Its last step. `tick` is that at which two journals part.
[[nodiscard]] Result<bool> print_differences(const SnapshotView& first, const SnapshotView& second,
                                             const DiffRequest& request, std::optional<Tick> tick = {});

struct SetRequest {
  std::string entity;  ///< Or "resource".
  std::string component;
  std::string field;
  std::string value;
  OptionalText world;
  OptionalText out;
};
[[nodiscard]] Result<void> set(Input file, const SetRequest& request);

}  // namespace ecsnap::cli
