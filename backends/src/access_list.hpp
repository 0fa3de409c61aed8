// Who may do what with a file, as a POSIX access list. It makes no system call.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::detail {

/// Rights are the three bits of a mode.
class AccessList {
 public:
  [[nodiscard]] static AccessList of_mode(std::uint32_t mode);
  /// From the extended attribute in which Linux keeps it. Empty if that is malformed.
  [[nodiscard]] static std::optional<AccessList> decode(ByteSpan attribute);
  [[nodiscard]] Bytes encode() const;

  /// The file has another owner now. The earlier one keeps its rights.
  void keep_former_owner(std::uint32_t user);
  /// The file has another group now. The members of each keep their rights.
  void change_group(std::uint32_t former, std::uint32_t present);

  /// Whether a mode says it all.
  [[nodiscard]] bool is_plain() const noexcept { return users_.empty() && groups_.empty(); }
  /// The most generous mode that gives nobody more than the list does.
  [[nodiscard]] std::uint32_t safe_mode() const noexcept;

 private:
  using Rights = std::uint16_t;

  void fold_mask() noexcept;

  Rights owner_ = 0;
  Rights group_ = 0;
  Rights others_ = 0;
  std::map<std::uint32_t, Rights> users_;
  std::map<std::uint32_t, Rights> groups_;
  std::optional<Rights> mask_;  // That of the attribute, for as long as no entry has changed.
};

}  // namespace ecsnap::detail
