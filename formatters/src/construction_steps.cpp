// The part of `Construction` that reads objects, in the right order.
#include <algorithm>

#include "construction.hpp"
#include "facts.hpp"
#include "scratch_writer.hpp"

namespace ecsnap::detail {
namespace {

// How deeply steps run inside steps, in levels of values. Types are predicted from the first depth on.
constexpr std::uint64_t predicting_depth = 48;
constexpr std::uint64_t deepest_nesting = 128;

bool read_without_waiting(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  IWaitingValues* const waiting = std::exchange(in.waiting, nullptr);
  const bool done = read_now(type, value, stored, in);
  in.waiting = waiting;
  return done;
}

constexpr Facts runs_functions = fact::serializes | fact::derives;
constexpr Facts places_by_pointers = fact::orders | fact::by_address;

}  // namespace

bool Construction::read(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  if (reading_.step != nullptr) {
    reading_.step->has_containers |= (facts_of(type) & places_by_pointers) != 0;
    return looks_through_pointers(type) ? read_if_ready(type, value, stored, in) : read_now(type, value, stored, in);
  }
  const bool plain = (facts_of(type) & (runs_functions | places_by_pointers | fact::converts)) == 0;
  return plain ? read_now(type, value, stored, in) : put_off(type, value, stored, in);
}

bool Construction::read_unread() {
  if (unread_.empty()) return true;
  const Reading outer = reading_;
  const ScopeExit leave([&] { reading_ = outer; });
  const auto row = std::make_unique<ValueReader>(around_);
  row->waiting = this;
  while (!unread_.empty()) {
    const std::uint32_t object = unread_.front();
    unread_.pop_front();
    if (progress_[object].unknown_class != none) continue;
    const SharedStore::Object& entry = store_.objects[object];
    reading_ = {object, nullptr, true};
    (void)open(object, *row);
    row->trail = {progress_[object].path};
    const bool done =
        row->nested([&] { return read_keyed(*entry.type, entry.made.lock().get(), take_tag(*row), *row); });
    if (!end_reading(object, {}, *row, done && (take_key(*row) ? row->malformed() : row->end()))) return false;
  }
  return true;
}

bool Construction::end_reading(std::uint32_t object, std::string_view path, ValueReader& row, bool done) {
  if (!done) {
    row.within(path);
    row.within(progress_[object].path);
    failed_.push_back(object);
  }
  return outcome_.take_over(row, done);
}

// The value's address lasts: it is within no container that moves its items, since that would have been put off whole.
bool Construction::put_off(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  Progress& progress = progress_[reading_.object];
  Step step{reading_.object, progress.first_step, &type, value, stored, {}, in.hint, {}, in.shape, in.side, in.depth()};
  KeyedSurvey survey;
  survey.take(in, stored);
  const Cursor shape_end = std::exchange(in.shape, step.shape);
  const Cursor side_end = std::exchange(in.side, step.side);
  in.hint = step.hint;
  if (survey.pointers.empty()) return read_without_waiting(type, value, stored, in);
  reading_.records_edges = false;  // The step will.
  if (type.data().serialize == nullptr && !find_pointers(type, value, stored, in)) return false;
  reading_.records_edges = true;
  in.shape = shape_end;
  in.side = side_end;

  std::string path;
  for (const std::string_view one : std::span(in.trail).subspan(1)) path = join_path(std::move(path), one);
  step.path = *step_paths_.insert(std::move(path)).first;
  step.left_after_data = survey.left_after_data;
  const std::uint32_t component = components_.of(step.object);
  const Facts facts = facts_of(type);
  step.in_cycle =
      std::ranges::any_of(survey.pointers, [&](auto one) { return components_.of(one.object) == component; });
  if (step.in_cycle && (facts & runs_functions) != 0) {
    step.stage = Stage::serialize;
  } else if (step.in_cycle && (facts & (fact::orders | fact::converts)) != 0) {
    step.stage = (facts & fact::orders) != 0 ? Stage::order : Stage::convert;
  }
  // A `serialize` function builds what it asks for, so the first goes first. Any other looks at what came after it.
  const auto number = static_cast<std::uint32_t>(steps_.size());
  steps_.push_back(step);
  progress.first_step = number;
  queue_.push({component, step.stage, step.stage == Stage::serialize ? number : none - number, number});
  if (predicting_ && (facts & runs_functions) != 0) predict(step, survey);
  return true;
}

// Makes the objects that the value at `in` points to. It leaves `in` where it is, and a container empty.
bool Construction::find_pointers(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  const auto search = std::make_unique<ValueReader>(with(trial_budgets_[0]));
  search->go_on_from(in);
  search->waiting = nullptr;
  search->pointers_only = true;
  search->look_ahead_of(in);
  return read_now(type, value, stored, *search) || in.take_over(*search, false);
}

// Within a careful step, leaves a value empty rather than make it from unfinished objects.
bool Construction::read_if_ready(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  Step& step = *reading_.step;
  const bool saw_before = std::exchange(step.saw_unfinished, false);
  if (!find_pointers(type, value, stored, in)) return false;
  const bool ready = !step.saw_unfinished;
  step.saw_unfinished |= saw_before;
  step.incomplete |= !ready;
  if (!ready) return skip_keyed(in, stored);
  const bool records_edges = std::exchange(reading_.records_edges, false);  // The search has.
  const bool done = read_without_waiting(type, value, stored, in);
  reading_.records_edges = records_edges;
  return done;
}

// For a pointer that the running step has just been given.
bool Construction::finish_for_step(std::uint32_t object, const ValueReader& in) {
  Step& step = *reading_.step;
  const std::uint32_t own = components_.of(step.object);
  const std::uint32_t component = components_.of(object);
  const std::uint64_t outer = nesting_;
  const ScopeExit leave([&] { nesting_ = outer; });
  nesting_ += in.depth() + 1;
  predicting_ = nesting_ >= predicting_depth;
  const bool read = read_unread();
  predicting_ = false;
  if (!read) return false;

  const bool may_nest = nesting_ <= deepest_nesting;
  if (component == own && step.careful) {
    if (may_nest && !(run(own - 1) && advance(object))) return false;
    if (!show(object)) return false;
  }
  if (may_nest && !run(std::min(component, own - 1))) return false;
  const bool waits = (!queue_.empty() && queue_.top().component <= component) ||
                     (!unsettled_.empty() && unsettled_.begin()->first <= component);
  if (!step.careful || (component == own ? has_data(object) : !waits)) return true;
  step.saw_unfinished = true;
  // A function that only keeps a pointer back to one that is running runs once, since it may have side effects.
  step.doubtful |= reading_.by_hand || !may_nest || component != own;
  return true;
}

// Whether all that is left to read of an object in a cycle is pointers, and what is made from them.
bool Construction::has_data(std::uint32_t object) {
  for (std::uint32_t number = progress_[object].first_step; number != none; number = steps_[number].next) {
    const Step& step = steps_[number];
    if (step.stage > Stage::serialize || (facts_of(*step.type) & runs_functions) == 0) continue;
    const std::size_t left = step.reader != nullptr ? step.reader->side.left() : step.started ? 0 : step.side.left();
    if (left > step.left_after_data) return false;
  }
  return true;
}

// Runs the steps of an object in the running step's cycle, and of those that its plain fields lead to.
bool Construction::advance(std::uint32_t object) {
  std::vector<std::uint32_t> reached{object};
  const bool first_time = !std::exchange(progress_[object].advanced, true);
  for (std::size_t i = 0; first_time && i < reached.size(); ++i) {
    if (store_.objects[reached[i]].type->data().serialize != nullptr) continue;
    for (const std::uint32_t target : components_.targets_of(reached[i])) {
      Progress& progress = progress_[target];
      if (progress.call == calls_ && components_.of(target) == components_.of(object) &&
          !std::exchange(progress.advanced, true)) {
        reached.push_back(target);
      }
    }
  }
  for (const Stage last : {Stage::serialize, Stage::order}) {
    for (auto one = reached.rbegin(); one != reached.rend(); ++one) {
      for (std::uint32_t step = progress_[*one].first_step; step != none; step = steps_[step].next)
        if (steps_[step].stage <= last && !start(step, true)) return false;
    }
  }
  return true;
}

bool Construction::run(std::uint32_t last_component) {
  for (;;) {
    const std::uint32_t next = queue_.empty() ? none : queue_.top().component;
    const std::uint32_t cycle = unsettled_.empty() ? none : unsettled_.begin()->first;
    if (std::min(next, cycle) > last_component) return true;
    if (cycle < next) {
      if (!settle(cycle)) return false;
      continue;
    }
    const std::uint32_t step = queue_.top().step;
    queue_.pop();
    if (!start(step, (facts_of(*steps_[step].type) & runs_functions) != 0)) return false;
  }
}

// Does nothing for a step that has started already.
bool Construction::start(std::uint32_t number, bool careful) {
  Step& step = steps_[number];
  if (step.dropped || std::exchange(step.started, true)) return true;
  step.careful = careful;
  if (!perform(step, around_.budget, true)) return false;
  if (step.in_cycle || step.saw_unfinished) unsettled_[components_.of(step.object)].steps.push_back(number);
  return true;
}

bool Construction::perform(Step& step, Budget& budget, bool first) {
  const auto row = std::make_unique<ValueReader>(with(budget));
  row->shape = step.shape;
  row->side = step.side;
  row->keys = store_.rows.keys.keys();
  row->hint = step.hint;
  row->trail = {progress_[step.object].path, step.path};
  row->set_depth(step.depth);
  if (step.careful) row->waiting = this;
  if (step.in_cycle) row->repeated_key = &step.incomplete;
  step.pointers = 0;
  step.reader = row.get();
  const Reading outer = std::exchange(reading_, {step.object, &step, first});
  const ScopeExit leave([&] {
    reading_ = outer;
    step.reader = nullptr;
  });
  const bool done = read_keyed(*step.type, step.value, step.stored, *row);
  check_read_ahead(step);
  if (row->pointers_nulled != 0) step.pointers = 0;  // Items may have been left out with them.
  return end_reading(step.object, step.path, *row, done);
}

// One round. The component stays in `unsettled_` until a round finds nothing to do.
bool Construction::settle(std::uint32_t component) {
  Unsettled& cycle = unsettled_[component];
  std::vector<Step*> again;
  for (const std::uint32_t number : cycle.steps) {
    Step& step = steps_[number];
    if (step.dropped) continue;
    // What a `SaveAs::load` saw cannot be checked, and it has no side effects.
    const bool converts = (facts_of(*step.type) & (fact::converts | runs_functions)) == fact::converts;
    step.doubtful &= !progress_[step.object].renewed;
    const bool doubtful = step.doubtful || (converts && cycle.round == 0 && cycle.steps.size() > 1);
    if (!doubtful && !step.incomplete) step.incomplete = !is_complete(step);
    if (doubtful || step.incomplete) again.push_back(&step);
  }
  if (again.empty()) {
    unsettled_.erase(component);
    return true;
  }
  if (++cycle.round > most_rounds) return refuse_cycle(*again.front());
  std::ranges::stable_sort(again, {}, &Step::stage);
  return std::ranges::all_of(again, [&](Step* step) { return run_again(*step, trial_budgets_[cycle.round]); });
}

// Whether its containers find their items, and its stand-ins have lost none.
bool Construction::is_complete(const Step& step) {
  const Facts facts = facts_of(*step.type);
  if ((facts & runs_functions) != 0 && !step.has_containers) return true;
  Budget budget(around_.budget.limits());
  const auto scratch = std::make_unique<ScratchWriter>(around_, budget);
  scratch->checks_order = true;
  if (!scratch->write(*step.type, step.value)) return true;
  return scratch->in_order && ((facts & runs_functions) != 0 || scratch->pointers.size() >= step.pointers);
}

bool Construction::run_again(Step& step, Budget& budget) {
  if (step.dropped) return true;
  const bool serializes = (facts_of(*step.type) & fact::serializes) != 0;
  // What the function has made of unfinished objects may lie anywhere in its object.
  if (std::exchange(step.doubtful, false) && serializes) return start_afresh(step);
  step.careful = false;
  step.saw_unfinished = false;
  step.incomplete = false;
  const std::uint64_t before = budget.used(Cost::elements);
  if (!perform(step, budget, false)) return false;
  if (!serializes) return true;

  // A `serialize` function that appends to its containers now has its items twice.
  Budget counted(around_.budget.limits());
  const bool written = std::make_unique<ScratchWriter>(around_, counted)->write(*step.type, step.value);
  if (!written || counted.used(Cost::elements) <= budget.used(Cost::elements) - before) return true;
  return progress_[step.object].renewed ? refuse_cycle(step) : start_afresh(step);
}

// At once, so that no other step sees the object while it is a default one.
bool Construction::start_afresh(const Step& step) {
  renew(step.object);
  return read_unread() && advance(step.object);
}

bool Construction::refuse_cycle(const Step& step) {
  ValueReader row(around_);
  row.fail(ErrorCode::incompatible,
           concat("this ", step.type->name(), " in a ", store_.objects[step.object].type->name(),
                  " cannot be built: its comparator, hasher or SaveAs::load looks at what depends on the result, "
                  "through a cycle of pointers; key it by plain fields, or save a vector and build it in a hook"));
  return end_reading(step.object, step.path, row, false);
}

}  // namespace ecsnap::detail
