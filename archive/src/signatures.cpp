#include "ecsnap/archive/detail/signatures.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Result<void> check_signature(std::string_view start, const Signature& wanted) {
  if (start.empty()) return fail(ErrorCode::empty, "it is empty");
  const std::string_view own = start.substr(0, wanted.bytes.size());
  if (wanted.bytes.starts_with(own)) return {};
  for (const Signature& other : {snapshot_signature, delta_signature, journal_signature}) {
    if (start.starts_with(other.bytes))
      return fail(ErrorCode::foreign, "it is an ecsnap ", other.kind, ", and not a ", wanted.kind, "; ", other.advice);
  }
  std::size_t equal = 0;
  for (std::size_t i = 0; i < own.size(); ++i) equal += own[i] == wanted.bytes[i] ? 1 : 0;
  const bool one_differs = equal == wanted.bytes.size() - 1;
  if (one_differs || own.starts_with(wanted.bytes.substr(0, 4))) {
    return fail(ErrorCode::corrupt, "the signature at offset ",
                std::ranges::mismatch(own, wanted.bytes).in1 - own.begin(), " is damaged",
                one_differs ? "" : ", as a transfer in text mode would damage it");
  }
  return fail(ErrorCode::foreign, "it is not an ecsnap ", wanted.kind, ": it starts with ", quote(own),
              own[0] == '{' ? "; ecsnap::interchange reads JSON" : "");
}

}  // namespace ecsnap::detail
