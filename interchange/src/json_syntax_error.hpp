#pragma once

#include "json_input.hpp"

namespace ecsnap::detail {

/// Turns the complaint of nlohmann-json's parser into an error that gives the place and, where it is a usual slip, the
/// cause. `token` is what the parser read last. It ends the reading of `input`.
[[nodiscard]] Error syntax_error(JsonInput& input, std::string_view complaint, std::string_view token);

}  // namespace ecsnap::detail
