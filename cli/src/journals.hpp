// What the commands do with a whole journal. With --tick, they take that tick as they take any save.
#pragma once

#include "commands.hpp"

namespace ecsnap::cli {

[[nodiscard]] Result<void> inspect_journal(const Input& file, bool as_json);
/// Gives what was checked, in words.
[[nodiscard]] Result<std::string> verify_journal(const Input& file);
[[nodiscard]] Result<void> salvage_journal(const Input& file, const std::string& out, bool as_json);
/// Prints the differences of the first tick at which two journals part, and says whether there is one.
[[nodiscard]] Result<bool> diff_journals(const Input& a, const Input& b, const DiffRequest& request);

}  // namespace ecsnap::cli
