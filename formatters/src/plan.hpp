// A plan binds a stored type to a type in memory, once, so that rows need no look-ups.
//
// The binder walks the schema and the C++ description together, and matches fields by name. It flattens nested structs,
// so one plan covers all that lies inside one value. Scalars that are the same on both sides become `copies`, joined
// where they are neighbours; when one copy is the whole value, the plan is `raw` and a block is a single memcpy. Every
// other member becomes a `Step`, which points to the plans of its items or alternatives. A recursive type thus gives a
// cycle of plans, all of which the `Binding` owns.
//
// A save uses the plan of today's schema, and a load that of the stored one. Only the second can have steps that
// convert.
#pragma once

#include <memory>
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
  enum class Op : std::uint8_t {
    string,
    array,
    list,
    choice,
    proxy,
    shared,
    keyed,
    // Only where the stored type is not today's.
    skip,
    convert,  ///< Through the keyed form.
    text,
    items,   ///< Between lists, arrays and tuples of any length.
    wrap,    ///< Into an optional or an alternative.
    own,     ///< Into a new shared object.
    unwrap,  ///< Out of an optional or a variant.
  };

  Op op = Op::string;
  const TypeInfo* type = nullptr;
  std::uint32_t node = 0;
  std::size_t memory = 0;
  std::size_t packed = 0;
  std::string path = {};       ///< Within the plan.
  std::string full_path = {};  ///< From the component down.
  /// Of the item, the stand-in, or each stored alternative. One that stands for nothing is null. Between a tuple
  /// and another sequence, there is one for each position.
  std::vector<const Plan*> plans = {};
  /// Today's index of each stored alternative, or `SIZE_MAX` for one that is gone.
  std::vector<std::size_t> choices = {};
};

/// One value, with its structs flattened.
struct Plan {
  const TypeInfo* type = nullptr;
  std::uint32_t node = 0;
  const Layout* layout = nullptr;
  std::size_t size = 0;    ///< In memory.
  std::uint64_t cost = 0;  ///< `size`, and what an empty value allocates.
  bool raw = false;        ///< Values in memory are exactly their stored bytes.
  std::vector<Copy> copies = {};
  std::vector<Copy> bools = {};  ///< Parts of `copies` that may hold only 0 and 1.
  std::vector<Step> steps = {};
};

/// What the guard collects.
struct Risks {
  std::vector<std::string> all = {};
  bool keyed = false;  ///< The values were stored in the keyed form.
};

class Binding {
 public:
  /// Matches fields by name. Without `risks`, the first that can never load fails it. With them, it lists there each
  /// field that cannot load, or can only for some values. The plans are charged to `budget`.
  [[nodiscard]] static Result<Binding> make(const Schema& stored, const TypeInfo& type, Budget& budget,
                                            Risks* risks = nullptr);

  [[nodiscard]] const Schema& schema() const noexcept { return schema_; }
  [[nodiscard]] const Plan& root() const noexcept { return *plans_.front(); }

  /// The stored fields that today's type does not have.
  std::vector<std::string> skipped;

 private:
  friend class Binder;

  Schema schema_;
  std::vector<std::unique_ptr<Plan>> plans_;
};

/// What a default value takes in memory.
[[nodiscard]] std::uint64_t cost_of(const TypeInfo& type);
/// What it adds to a choice to hold a value of this cost and size. A variant has paid for each of its alternatives.
[[nodiscard]] inline std::uint64_t held_cost(const TypeData& choice, std::uint64_t cost, std::size_t size) noexcept {
  return choice.choice.boxed ? cost + memory_cost::allocation : choice.kind == Kind::optional ? cost - size : 0;
}

/// Appends rows until the block is full, and gives the number that were written whole.
std::size_t write_rows(const Binding& binding, ValueWriter& out, const void* values, std::size_t count, bool lasting);
/// Reads into values that exist already.
bool read_rows(const Binding& binding, ValueReader& in, void* values, std::size_t count);

/// Copies `size` bytes from each of `count` rows.
void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t count, const Copy& copy) noexcept;

}  // namespace ecsnap::detail
