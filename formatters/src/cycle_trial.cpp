#include "cycle_trial.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "facts.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

constexpr Facts looks_at_objects = fact::orders | fact::converts;

}  // namespace

CycleTrial::CycleTrial(const CodecContext& around, NumberOf number_of)
    : budget_(no_limits),
      around_{budget_, around.components, around.context, this, this},
      number_of_(std::move(number_of)) {}

void CycleTrial::add_object(const Pointee& pointee, const TypeInfo* pointer, Facts facts) {
  in_doubt_ |= (facts & looks_at_objects) != 0;
  objects_.push_back({pointee, pointer, targets_.size(), facts, pointer == nullptr || (facts & fact::serializes) != 0});
}

bool CycleTrial::try_new_cycles(ValueWriter& out) {
  const std::uint32_t first = std::exchange(first_new_, static_cast<std::uint32_t>(objects_.size()));
  if (!std::exchange(in_doubt_, false)) return true;
  const StrongComponents::Targets targets = [this](std::uint32_t object, std::vector<std::uint32_t>& all) {
    const std::size_t start = object == 0 ? 0 : objects_[object - 1].targets_end;
    all.insert(all.end(), targets_.data() + start, targets_.data() + objects_[object].targets_end);
  };
  const std::uint32_t before = components_.count();
  // From the object that the row points to, so that each cycle is entered where its load will enter it.
  components_.add(first, targets);
  for (std::uint32_t component = before + 1; component <= components_.count(); ++component)
    if (needs_trial(component) && !given_up_ && !copy(components_.members_of(component).back(), out)) return false;
  return true;
}

bool CycleTrial::needs_trial(std::uint32_t component) {
  const std::span<const std::uint32_t> members = components_.members_of(component);
  const auto untried = [&](std::uint32_t object) { return objects_[object].untried; };
  const bool out_of_reach = std::ranges::any_of(members, [&](std::uint32_t member) {
    return untried(member) || std::ranges::any_of(components_.targets_of(member), untried);
  });
  for (const std::uint32_t member : members) objects_[member].untried = out_of_reach;
  return !out_of_reach && components_.is_cycle(component) &&
         std::ranges::any_of(members, [&](std::uint32_t one) { return (objects_[one].facts & looks_at_objects) != 0; });
}

bool CycleTrial::copy(std::uint32_t root, ValueWriter& out) {
  if (!copies_) copies_ = std::make_unique<Copies>(no_limits);
  given_up_ = !record_from(root);
  if (given_up_) return true;
  ValueReader in(around_);
  const TypeInfo& pointer = *objects_[root].pointer;
  if (assign(pointer, pointer.make().data(), root + 1, in)) return true;
  return out.fail(Error(ErrorCode::formatter, in.take_error().message()).within("a shared object would not load"));
}

// Gives the store a record of each object that `root` reaches.
bool CycleTrial::record_from(std::uint32_t root) {
  SharedStore& store = copies_->store;
  store.objects.resize(objects_.size());
  ValueWriter row(around_);
  row.scratch = true;
  row.keys = &store.rows.keys;
  for (std::vector<std::uint32_t> open{root}; !open.empty();) {
    const std::uint32_t object = open.back();
    open.pop_back();
    if (std::exchange(objects_[object].recorded, true)) continue;
    row.begin({});
    if (!write_pointee(objects_[object].pointee, row)) return false;
    store.objects[object].record = close_record(row, store.rows.info.schema);
    const std::span<const std::uint32_t> targets = components_.targets_of(object);
    open.insert(open.end(), targets.begin(), targets.end());
  }
  return true;
}

// Fails for an object that a `SaveAs::save` makes anew each time.
bool CycleTrial::number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) {
  result = number_of_(type.data().pointer.lock(pointer));
  return result != 0 || out.fail(ErrorCode::formatter, "the object is not one that was saved");
}

bool CycleTrial::assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  return copies_->builder.assign(type, pointer, number, in);
}

}  // namespace ecsnap::detail
