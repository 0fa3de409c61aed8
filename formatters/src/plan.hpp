// A plan binds a stored type to a type in memory, once, so that rows need no look-ups.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

struct Plan;

/// Neighbouring scalars that are the same in memory and in the fixed part.
struct Copy {
  std::size_t memory = 0;
  std::size_t packed = 0;
  std::size_t size = 0;
  std::uint8_t width = 1;  ///< Of each number, for a big-endian host.
};

/// A member that takes more than a copy.
struct Step {
  enum class Op : std::uint8_t { string, array, list, choice, proxy };

  Op op = Op::string;
  const TypeInfo* type = nullptr;
  std::uint32_t node = 0;
  std::size_t memory = 0;
  std::size_t packed = 0;
  std::string path = {};
  /// Of the item, the stand-in, or each stored alternative. An optional's first is null, for nothing.
  std::vector<const Plan*> plans = {};
};

/// One value, with its structs flattened.
struct Plan {
  const TypeInfo* type = nullptr;
  std::uint32_t node = 0;
  const Schema::Layout* layout = nullptr;
  std::size_t size = 0;    ///< In memory.
  std::uint64_t cost = 0;  ///< `size`, and what an empty value allocates.
  bool raw = false;        ///< Values in memory are exactly their stored bytes.
  std::vector<Copy> copies = {};
  std::vector<Copy> bools = {};  ///< Parts of `copies` that may hold only 0 and 1.
  std::vector<Step> steps = {};
};

class Binding {
 public:
  [[nodiscard]] static Result<Binding> make(const Schema& stored, const TypeInfo& type);

  [[nodiscard]] const Schema& schema() const noexcept { return schema_; }
  [[nodiscard]] const Plan& root() const noexcept { return plans_.front(); }

 private:
  friend class Binder;

  Schema schema_;
  std::deque<Plan> plans_;
};

/// What a default value takes in memory.
[[nodiscard]] std::uint64_t cost_of(const TypeInfo& type);

/// Appends rows until the block is full, and gives the number that were written whole.
std::size_t write_rows(const Binding& binding, ValueWriter& out, const void* values, std::size_t count, bool lasting);
/// Reads into values that exist already.
bool read_rows(const Binding& binding, ValueReader& in, void* values, std::size_t count);

/// Copies `size` bytes from each of `count` rows.
void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t count, const Copy& copy) noexcept;

}  // namespace ecsnap::detail
