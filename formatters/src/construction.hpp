// How a load builds shared objects, so that user code sees whole ones, on a small stack.
//
// Reading an object has two parts. Its *plain* fields run no user code that could follow a pointer, so they are read at
// once, from a queue, and their pointers get objects that are still empty. What is left are *steps*: values that hold a
// pointer and are made by a comparator, a hasher, a `SaveAs::load` or a `serialize` function. Steps run in the order of
// the graph's strongly connected components, so all that a step reaches outside its own cycle is whole.
//
// Only a `serialize` function knows the types of its pointers, so the objects that it asks for are built inside its
// call. Where those calls nest deeply, types are predicted from the calls so far, and the objects are built first.
//
// In a cycle, a `serialize` function must be given objects whose own functions have not got far, or not begun. The
// members that earlier calls have asked for are *read ahead* for those, straight from their records.
//
// Within a cycle the steps run in the order of `Stage`. The cycle is then *settled*: a step that may have used an
// unfinished object, or whose containers cannot find their items, runs again. If that does not end, the load fails.
#pragma once

#include <deque>
#include <map>
#include <queue>
#include <set>
#include <unordered_map>

#include "ecsnap/formatters/detail/object_builder.hpp"
#include "keyed.hpp"
#include "keyed_survey.hpp"
#include "strong_components.hpp"

namespace ecsnap::detail {

/// Objects are named by their place in the store, from 0.
class Construction final : IWaitingValues {
 public:
  Construction(SharedStore& store, SharedGraph& graph, const CodecContext& around);

  bool assign(const TypeInfo& type, void* pointer, std::uint32_t object, ValueReader& in);

 private:
  static constexpr std::uint32_t none = UINT32_MAX;
  static constexpr std::size_t most_rounds = 8;

  enum class Stage : std::uint8_t { early, serialize, convert, order };

  /// Where a `serialize` function puts a key.
  struct Member {
    const TypeInfo* type;  // Null once it has been seen to vary.
    std::size_t offset;
  };
  using Members = std::map<std::string, Member, std::less<>>;

  struct Step {
    std::uint32_t object;
    std::uint32_t next;  // Of the same object.
    const TypeInfo* type;
    void* value;
    Kind stored;
    Stage stage = Stage::early;
    std::string_view hint;
    std::string_view path;  // Within the object.
    Cursor shape;
    Cursor side;
    std::uint64_t depth;
    std::size_t left_after_data = 0;
    std::size_t pointers = 0;             // That its last run set.
    const ValueReader* reader = nullptr;  // While it runs.
    std::vector<Member*> asked = {};      // By its function, while that runs.
    std::vector<Member*> read_ahead = {};
    std::size_t members_known = 0;  // When it was last read ahead.
    bool careful = false;           // It runs while objects that it reaches may be unfinished.
    bool in_cycle = false;
    bool has_containers = false;  // Its `serialize` function read one that is placed by pointers.
    bool started = false;
    bool dropped = false;
    bool shown = false;  // To another, while it was unfinished.
    bool saw_unfinished = false;
    bool doubtful = false;  // Its function is likely to have used what it saw.
    bool incomplete = false;
  };

  struct Progress {
    std::size_t node = SharedGraph::none;  // None unless this load made the object.
    std::string_view path;                 // From the row's pointer.
    const std::byte* taken_by = nullptr;
    std::uint32_t first_step = none;
    std::uint32_t unknown_class = none;  // In `unknown_classes_`.
    std::uint32_t call = 0;              // The call for a row that made it.
    bool taken = false;
    bool predicted = false;  // And no pointer has confirmed its type.
    bool unpredictable = false;
    bool advanced = false;
    bool renewed = false;
  };

  struct Queued {
    std::uint32_t component;
    Stage stage;
    std::uint32_t turn;
    std::uint32_t step;
    auto operator<=>(const Queued&) const = default;
  };
  struct Unsettled {
    std::vector<std::uint32_t> steps;
    std::size_t round = 0;
  };
  /// What is being read.
  struct Reading {
    std::uint32_t object = none;
    Step* step = nullptr;  // Null for the plain fields.
    bool records_edges = false;
    bool by_hand = false;  // Into a variable of a `serialize` function, which will put it somewhere itself.
  };

  // construction_objects.cpp
  bool assign_for_row(const TypeInfo& type, void* pointer, std::uint32_t object, ValueReader& in);
  bool point(const TypeInfo& type, void* pointer, std::uint32_t object, ValueReader& in);
  bool make(const TypeData& pointer, std::uint32_t object, ValueReader& in);
  bool take(const TypeInfo& type, void* value, std::uint32_t object, ValueReader& in);
  void renew(std::uint32_t object);
  void drop_steps(std::uint32_t object);
  /// Leaves `row` at the tag of the object's value, and gives the id of its class.
  std::optional<std::string_view> open(std::uint32_t object, ValueReader& row) const;
  std::string_view path_to(const ValueReader& in);
  std::uint64_t site_of(const Step& step, std::string_view key, std::uint32_t object);
  void predict(const Step& step, const KeyedSurvey& survey);
  bool withdraw_failed();
  void finish_call(ValueReader& in);

  // construction_members.cpp
  bool read_member(const Asking& asking, const TypeInfo& type, void* value, Kind stored, ValueReader& in) override;
  bool learn_member(Step& step, std::string_view key, const Member& member);
  bool show(std::uint32_t object);
  void read_ahead(Step& step);
  bool read_one_ahead(Step& step, Member& member, const KeyedSurvey& survey, ValueReader& row);
  static void check_read_ahead(Step& step);

  // construction_steps.cpp
  bool read(const TypeInfo& type, void* value, Kind stored, ValueReader& in) override;
  [[nodiscard]] std::size_t count() const noexcept override { return steps_.size(); }
  bool read_unread();
  bool put_off(const TypeInfo& type, void* value, Kind stored, ValueReader& in);
  bool read_if_ready(const TypeInfo& type, void* value, Kind stored, ValueReader& in);
  bool find_pointers(const TypeInfo& type, void* value, Kind stored, ValueReader& in);
  bool finish_for_step(std::uint32_t object, const ValueReader& in);
  [[nodiscard]] bool has_data(std::uint32_t object);
  bool advance(std::uint32_t object);
  bool run(std::uint32_t last_component);
  bool start(std::uint32_t number, bool careful);
  bool perform(Step& step, Budget& budget, bool first);
  bool settle(std::uint32_t component);
  [[nodiscard]] bool is_complete(const Step& step);
  bool start_afresh(const Step& step);
  bool refuse_cycle(const Step& step);
  bool run_again(Step& step, Budget& budget);
  bool end_reading(std::uint32_t object, std::string_view path, ValueReader& row, bool done);
  [[nodiscard]] CodecContext with(Budget& budget) const;

  SharedStore& store_;
  SharedGraph& graph_;
  CodecContext around_;
  std::vector<Budget> trial_budgets_;  // For each pass after the one that the load's budget pays for.
  std::vector<std::shared_ptr<void>> made_;
  PagedTable<Progress> progress_;
  StrongComponents components_;
  std::unordered_map<std::uint64_t, const TypeInfo*> sites_;  // The pointer's type, or null where it varies.
  std::map<const TypeInfo*, Members> members_;
  std::vector<std::string> unknown_classes_;
  PagedTable<std::vector<std::uint32_t>> referrers_;  // Of the first `referred_` components; filled after a failure.
  std::uint32_t referred_ = 0;
  std::uint32_t calls_ = 0;

  // What lasts for one call for a row.
  ValueReader outcome_;  // The notes, and the first error.
  Reading reading_;
  bool in_call_ = false;
  bool predicting_ = false;
  std::uint64_t nesting_ = 0;
  std::deque<std::uint32_t> unread_;
  std::deque<Step> steps_;
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue_;
  std::map<std::uint32_t, Unsettled> unsettled_;
  std::set<std::string, std::less<>> paths_;
  std::set<std::string, std::less<>> step_paths_;
  std::vector<Step*> shown_;
  std::vector<std::uint32_t> failed_;
  std::vector<std::uint32_t> withdrawn_;
};

}  // namespace ecsnap::detail
