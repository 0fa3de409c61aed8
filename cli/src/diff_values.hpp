#pragma once

#include "diff_printer.hpp"
#include "ecsnap/interchange/detail/json_rows.hpp"

namespace ecsnap::cli {

/// Compares the rows of one pool in two worlds, field by field. A value is the same whatever kind it is stored as, and
/// all the rows that differ only in that make one difference.
class RowComparer {
 public:
  struct Side {
    const World& world;
    const detail::KeptData* kept;  ///< Null where the world has no such pool.
  };
  RowComparer(Side a, Side b, DiffPrinter& out);

  /// True where the bytes alone show that they are the same.
  [[nodiscard]] bool identical(const detail::Record* a, const detail::Record* b) const noexcept {
    return same_encoding_ && a != nullptr && b != nullptr && a->bytes == b->bytes;
  }
  /// One of the records may be null. `place` says whose they are.
  [[nodiscard]] Result<void> compare(const Difference& place, const detail::Record* a, const detail::Record* b);
  /// After the last row.
  void finish();

 private:
  void values(const std::string& path, const detail::Json* a, const detail::Json* b);
  void members(const std::string& path, const detail::Json& a, const detail::Json& b);
  void items(const std::string& path, const detail::Json& a, const detail::Json& b);
  void report(const std::string& path, const detail::Json* a, const detail::Json* b);
  void note_storage(const detail::Json& a, const detail::Json& b);

  Side a_;
  Side b_;
  DiffPrinter& out_;
  bool same_schema_;
  bool same_encoding_;
  Difference place_;
  std::optional<Difference> storage_;
};

/// Prints the span from the first byte that differs to the last, in hex digits. Nothing, if they are the same.
void compare_bytes(Difference place, std::string_view a, std::string_view b, std::size_t most, DiffPrinter& out);

}  // namespace ecsnap::cli
