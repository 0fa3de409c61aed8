#pragma once

#include "json_lexer.hpp"

namespace ecsnap::detail {

/// Makes the error for a token that does not belong, with its place and, where it is a usual slip, the cause. With no
/// `expected`, a value was. It ends the reading of `lexer`.
[[nodiscard]] Error syntax_error(JsonLexer& lexer, JsonLexer::Token found, std::optional<JsonLexer::Token> expected);

}  // namespace ecsnap::detail
