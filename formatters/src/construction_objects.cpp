// The part of `Construction` that makes objects, and unmakes them.
#include "construction.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "mixing.hpp"

namespace ecsnap::detail {
namespace {

// A chain has as many paths as objects. Past this many, an object has the path of the one that points to it.
constexpr std::size_t most_paths = 256;

bool refuse_sharing(const TypeInfo& type, ValueReader& in) {
  return in.fail(ErrorCode::incompatible,
                 concat("several pointers share its object, which so cannot become one ", type.name(), " of its own"));
}

}  // namespace

ObjectBuilder::ObjectBuilder(SharedStore& store, SharedGraph& graph) noexcept : store_(store), graph_(graph) {}
ObjectBuilder::~ObjectBuilder() = default;

bool ObjectBuilder::assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  if (!construction_) construction_ = std::make_unique<Construction>(store_, graph_, in.around());
  return construction_->assign(type, pointer, number - 1, in);
}

Construction::Construction(SharedStore& store, SharedGraph& graph, const CodecContext& around)
    : store_(store),
      graph_(graph),
      around_(around),
      trial_budgets_(most_rounds + 1, Budget(around.budget.limits())),
      outcome_(around) {}

bool Construction::assign(const TypeInfo& type, void* pointer, std::uint32_t object, ValueReader& in) {
  if (type.data().kind != Kind::shared) return take(type, pointer, object, in);
  if (!in_call_) return assign_for_row(type, pointer, object, in);
  if (!point(type, pointer, object, in)) return false;
  if (reading_.step == nullptr || store_.objects[object].type == nullptr) return true;
  // The error is in `outcome_`.
  return finish_for_step(object, in) || in.fail(ErrorCode::formatter, {});
}

bool Construction::assign_for_row(const TypeInfo& type, void* pointer, std::uint32_t object, ValueReader& in) {
  ++calls_;
  if (!point(type, pointer, object, in)) return false;
  if (unread_.empty()) return true;
  in_call_ = true;
  const ScopeExit leave([&] { in_call_ = false; });
  KeyedSurvey survey;
  ValueReader row(around_);
  components_.add(object, [&](std::uint32_t next, std::vector<std::uint32_t>& targets) {
    if (!open(next, row)) return;
    survey.take(row, take_tag(row));
    for (const KeyedSurvey::Pointer& one : survey.pointers) targets.push_back(one.object);
  });

  // The objects that do not reach an unknown class are finished all the same, since other rows may want them.
  ValueStream first_failure(around_);
  while (!read_unread() || !run(none - 1)) {
    if (!withdraw_failed()) return in.take_error_of(outcome_);
    first_failure.take_error_of(outcome_);
  }
  finish_call(in);
  return first_failure.ok() ? in.ok() : in.take_error_of(first_failure);
}

void Construction::finish_call(ValueReader& in) {
  for (const std::string& path : outcome_.skipped) (void)in.note(in.skipped, path);
  for (const std::string& path : outcome_.rounded) (void)in.note(in.rounded, path);
  outcome_.skipped.clear();
  outcome_.rounded.clear();
  outcome_.pointers_nulled = 0;
  in.take_over(outcome_, true);
  for (const std::uint32_t object : withdrawn_) {
    graph_.renew(progress_[object].node);
    store_.objects[object].made.reset();
    store_.objects[object].type = nullptr;
  }
  withdrawn_.clear();
  for (const Step& step : steps_) progress_[step.object].first_step = none;
  shown_.clear();
  steps_.clear();
  paths_.clear();
  step_paths_.clear();
}

bool Construction::point(const TypeInfo& type, void* pointer, std::uint32_t object, ValueReader& in) {
  const TypeData& data = type.data();
  SharedStore::Object& entry = store_.objects[object];
  Progress& progress = progress_[object];
  if (progress.unknown_class != none) return refuse_unknown_class(unknown_classes_[progress.unknown_class], in);
  if (progress.taken) return refuse_sharing(type, in);
  const bool mispredicted = std::exchange(progress.predicted, false) &&
                            (data.item ? data.item.get().id() != entry.type->id() : entry.id.empty());
  if (mispredicted) drop_steps(object);
  if (mispredicted || entry.made.expired()) {
    entry.type = nullptr;
    if (const Step* step = reading_.step) {
      const auto key = std::find_if(in.trail.rbegin(), in.trail.rend() - 2, [](auto one) { return one != "[]"; });
      const std::uint64_t site = site_of(*step, key == in.trail.rend() - 2 ? "" : *key, object);
      const TypeInfo*& known = sites_.try_emplace(site, &type).first->second;
      if (known != &type) known = nullptr;
    }
    if (!make(data, object, in)) return false;
  }
  const bool made = entry.type != nullptr;
  const DerivedType* derived = made && !data.item ? find_derived(data, entry.id, in) : nullptr;
  if (!in.ok()) return false;
  if (!made || (!data.item && derived == nullptr)) return read_null(type, pointer, in);
  if (derived == nullptr && data.item.get().id() != entry.type->id()) {
    return in.fail(ErrorCode::incompatible, concat("one shared object cannot be both a ", entry.type->name(), " and a ",
                                                   data.item.get().name()));
  }
  if (reading_.records_edges && !data.pointer.weak && progress.node != SharedGraph::none)
    graph_.add_edge(progress_[reading_.object].node, progress.node);
  if (reading_.step != nullptr && !in.pointers_only) ++reading_.step->pointers;
  const std::shared_ptr<void> owner = entry.made.lock();
  data.pointer.share(pointer, owner,
                     static_cast<std::byte*>(owner.get()) + (derived == nullptr ? 0 : derived->base_offset));
  return true;
}

// Makes nothing for a class that the load skips.
bool Construction::make(const TypeData& pointer, std::uint32_t object, ValueReader& in) {
  ValueReader row(around_);
  const auto id = open(object, row);
  if (!id) return in.malformed();
  const DerivedType* derived = pointer.item ? nullptr : find_derived(pointer, *id, in);
  if (!pointer.item && derived == nullptr) return in.ok();
  if (derived == nullptr && !id->empty()) {
    return in.fail(ErrorCode::incompatible,
                   concat("it is stored as ", quote(*id), ", and ", pointer.item.get().name(), " is not polymorphic"));
  }
  const TypeInfo& type = derived != nullptr ? *derived->type : pointer.item.get();
  if (!charge_pointee(type, row)) return in.take_error_of(row);
  store_.pins.add(*type.data().value.module);
  SharedStore::Object& entry = store_.objects[object];
  Progress& progress = progress_[object];
  progress.node = graph_.size();
  progress.path = in_call_ ? path_to(in) : "";
  progress.call = calls_;
  entry.id = derived != nullptr ? derived->id : "";
  entry.made = made_.emplace_back(graph_.make(type, derived != nullptr ? derived->adopt : pointer.pointer.adopt));
  entry.type = &type;
  unread_.push_back(object);
  return true;
}

// For a pointer that has become a value or a `unique_ptr`.
bool Construction::take(const TypeInfo& type, void* value, std::uint32_t object, ValueReader& in) {
  Progress& progress = progress_[object];
  // A step is read more than once, from bytes that stay where they are.
  const std::byte* const site = in_call_ ? in.side.next() : nullptr;
  const bool again = site != nullptr && progress.taken_by == site;
  if ((progress.taken && !again) || !store_.objects[object].made.expired()) return refuse_sharing(type, in);
  progress.taken = true;
  progress.taken_by = site;

  const auto row = std::make_unique<ValueReader>(in.around());
  row->go_on_from(in);
  const auto id = open(object, *row);
  if (!id) return in.malformed();
  // The record of a polymorphic object is just what a `unique_ptr` to one stores.
  if (!id->empty() && type.data().pointer.own == nullptr)
    return in.fail(ErrorCode::incompatible,
                   concat("it is stored as ", quote(*id), ", which cannot become ", type.name()));
  if (!id->empty()) open_record(store_.objects[object].record, store_.rows, *row);
  return in.take_over(*row, row->nested([&] { return read_keyed(type, value, take_tag(*row), *row); }));
}

// Starts the object again as a default one.
void Construction::renew(std::uint32_t object) {
  drop_steps(object);
  progress_[object].renewed = true;
  graph_.renew(progress_[object].node);
  unread_.push_back(object);
}

void Construction::drop_steps(std::uint32_t object) {
  for (std::uint32_t step = std::exchange(progress_[object].first_step, none); step != none; step = steps_[step].next)
    steps_[step].dropped = true;
}

std::optional<std::string_view> Construction::open(std::uint32_t object, ValueReader& row) const {
  open_record(store_.objects[object].record, store_.rows, row);
  return take_tag(row) == tag::object ? take_key(row) : std::nullopt;
}

std::string_view Construction::path_to(const ValueReader& in) {
  if (paths_.size() >= most_paths) return in.trail.front();
  std::string path;
  for (const std::string_view step : in.trail) path = join_path(std::move(path), step);
  return *paths_.insert(std::move(path)).first;
}

// Pointers that a function of one type reads under one key, and whose objects have the same members, are taken to be
// of one type.
std::uint64_t Construction::site_of(const Step& step, std::string_view key, std::uint32_t object) {
  ValueReader row(around_);
  const std::string_view id = open(object, row).value_or("");
  const std::uint64_t outline = take_outline(row, take_tag(row));
  return mixed(mixed(mixed(step.type->id().hash(), key), id), outline);
}

void Construction::predict(const Step& step, const KeyedSurvey& survey) {
  for (const auto& [object, key] : survey.pointers) {
    Progress& progress = progress_[object];
    const bool untouched = !progress.taken && !progress.unpredictable && progress.unknown_class == none;
    if (!untouched || !store_.objects[object].made.expired()) continue;
    progress.unpredictable = true;  // So that a large record is passed over once.
    const auto site = sites_.find(site_of(step, key, object));
    if (site == sites_.end() || site->second == nullptr) continue;
    ValueReader guess(around_);  // A failure comes again if the pointer is really read.
    guess.trail = {progress_[step.object].path, step.path, key};
    store_.objects[object].type = nullptr;
    progress.predicted = make(site->second->data(), object, guess) && store_.objects[object].type != nullptr;
  }
}

// After a failure for an unknown class, gives up the objects that failed, and those that reach them.
bool Construction::withdraw_failed() {
  if (outcome_.unknown_classes.empty() || outcome_.error_code() != ErrorCode::unknown_component) return false;
  for (; referred_ < components_.count(); ++referred_) {
    for (const std::uint32_t member : components_.members_of(referred_ + 1))
      for (const std::uint32_t target : components_.targets_of(member)) referrers_[target].push_back(member);
  }
  const auto name = static_cast<std::uint32_t>(unknown_classes_.size());
  unknown_classes_.push_back(*outcome_.unknown_classes.begin());
  while (!failed_.empty()) {
    const std::uint32_t object = failed_.back();
    failed_.pop_back();
    Progress& progress = progress_[object];
    // What points to a taken object holds it.
    if (progress.unknown_class != none || (progress.call != calls_ && !progress.taken)) continue;
    progress.unknown_class = name;
    drop_steps(object);
    if (!progress.taken) withdrawn_.push_back(object);
    failed_.insert(failed_.end(), referrers_[object].begin(), referrers_[object].end());
  }
  return true;
}

CodecContext Construction::with(Budget& budget) const {
  return {budget,
          around_.components,
          around_.context,
          around_.shared_out,
          around_.shared_in,
          around_.pins,
          around_.entities,
          around_.skips_unknown_classes};
}

}  // namespace ecsnap::detail
