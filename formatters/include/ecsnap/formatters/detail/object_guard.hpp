#pragma once

#include <map>
#include <optional>
#include <set>

#include "ecsnap/formatters/detail/shared.hpp"
#include "ecsnap/formatters/detail/shared_graph.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"

namespace ecsnap::detail {

/// Remembers the shared objects that some rows reach, finds out which of them user code has changed and other rows
/// reach too, and puts those back as they were. It passes over what no save could write. Unless a call says more, it
/// fails only when the budget runs out.
class ObjectGuard final : ISharedWriter, ISharedReader {
 public:
  struct Change {
    std::size_t object;
    std::string type;
    std::string before;  ///< As text.
    std::string after;
  };

  /// `store` has the objects that kept rows point to, and may be null.
  ObjectGuard(const CodecContext& around, const SharedStore* store);
  ObjectGuard(const ObjectGuard&) = delete;
  ObjectGuard& operator=(const ObjectGuard&) = delete;
  ~ObjectGuard() = default;

  /// Remembers all that the rows of a typed pool reach.
  [[nodiscard]] Result<void> remember(const Pool& pool);
  /// Whether any of those objects is different now.
  [[nodiscard]] bool find_changes();
  /// Adds the changes to objects that the chosen rows reach, and that no earlier call has given.
  [[nodiscard]] Result<void> changes_in(const Pool& pool, const std::function<bool(std::uint32_t slot)>& chosen,
                                        std::vector<Change>& changes);
  /// Fails if an object cannot read what it wrote.
  [[nodiscard]] Result<void> undo(std::span<const Change> changes, SharedGraph& graph);

 private:
  struct Object {
    std::shared_ptr<void> owner;
    Pointee pointee;
    std::optional<Record> before = {};
    std::optional<Record> after = {};  // Set only if it differs.
    std::vector<std::size_t> targets = {};
    bool remembered = false;
    bool searched = false;
  };

  bool number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) override;
  bool renumber(std::uint32_t& number, ValueWriter& out) override;
  bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) override;
  bool check(std::uint32_t /*number*/, ValueReader& /*in*/) override { return true; }

  std::size_t meet(const std::shared_ptr<void>& owner, const Pointee& pointee);
  Result<void> meet_rows(const Pool& pool, const std::function<bool(std::uint32_t slot)>& chosen);
  std::optional<Record> write(std::size_t object);
  Result<void> end_writing();
  [[nodiscard]] std::string text_of_record(const Record& record) const;

  Budget& budget_;
  Budget unlimited_{no_limits};  // The values were charged for when they came.
  ValueWriter out_;
  KeptData records_;
  const SharedStore* store_;
  std::deque<Object> objects_;
  std::map<const void*, std::size_t> by_address_;
  std::vector<std::size_t> met_;            // By the values that were written, and not yet followed.
  std::vector<std::uint32_t> met_records_;  // Likewise, for the objects that are not typed.
  std::set<std::uint32_t> known_records_;
};

}  // namespace ecsnap::detail
