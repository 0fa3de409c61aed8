// The part of `Construction` that learns where `serialize` functions put their keys, and reads those ahead.
#include <algorithm>

#include "construction.hpp"

namespace ecsnap::detail {
namespace {

// A function may make its keys from the data.
constexpr std::size_t most_members = 256;

// Reading such a member twice does no harm.
bool can_read_ahead(const TypeInfo& type) {
  const TypeData& data = type.data();
  if (data.serialize != nullptr) return false;
  return data.trivial || (data.proxy.save == nullptr && (data.kind == Kind::string || data.kind == Kind::shared));
}

}  // namespace

bool Construction::read_member(const Asking& asking, const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  const auto offset = reinterpret_cast<std::uintptr_t>(value) - reinterpret_cast<std::uintptr_t>(asking.whole);
  const bool inside = offset < asking.type.size() && type.size() <= asking.type.size() - offset;
  Step* const step = reading_.step;
  const bool own = step != nullptr && step->in_cycle && step->type == &asking.type && step->value == asking.whole;
  if (own && inside && !asking.key.empty() && can_read_ahead(type) && !learn_member(*step, asking.key, {&type, offset}))
    return in.fail(ErrorCode::formatter, {});  // The error is in `outcome_`.
  const bool outer = std::exchange(reading_.by_hand, reading_.by_hand || !inside);
  const bool done = read_keyed(type, value, stored, in);
  reading_.by_hand = outer;
  return done;
}

bool Construction::learn_member(Step& step, std::string_view key, const Member& member) {
  Members& members = members_[step.type];
  if (const auto known = members.find(key); known != members.end()) {
    if (known->second.type != member.type || known->second.offset != member.offset) known->second.type = nullptr;
    step.asked.push_back(&known->second);
    return true;
  }
  if (members.size() == most_members) return true;
  step.asked.push_back(&members.emplace(key, member).first->second);
  // This function has yet to return, and may still look at the objects that it was given.
  for (Step* const shown : shown_)
    if (shown->type == step.type) read_ahead(*shown);
  return read_unread();
}

// For an object in the running step's cycle, which that step is given.
bool Construction::show(std::uint32_t object) {
  for (std::uint32_t number = progress_[object].first_step; number != none; number = steps_[number].next) {
    Step& step = steps_[number];
    if (step.type->data().serialize == nullptr || (step.started && step.reader == nullptr)) continue;
    if (!std::exchange(step.shown, true)) shown_.push_back(&step);
    read_ahead(step);
  }
  return read_unread();
}

void Construction::read_ahead(Step& step) {
  Members& members = members_[step.type];
  const bool waits = !step.dropped && (!step.started || step.reader != nullptr);
  if (!waits || step.stored != tag::object || std::exchange(step.members_known, members.size()) == members.size())
    return;
  const Reading outer = std::exchange(reading_, {step.object});
  const ScopeExit leave([&] { reading_ = outer; });
  const auto record = std::make_unique<ValueReader>(with(trial_budgets_[0]));
  const auto row = std::make_unique<ValueReader>(with(trial_budgets_[0]));
  record->shape = step.shape;
  record->side = step.side;
  record->keys = store_.rows.keys.keys();
  row->trail = {progress_[step.object].path, step.path};
  step.left_after_data = step.side.left();
  KeyedSurvey survey;
  while (const auto key = take_key(*record)) {
    row->look_ahead_of(*record);
    survey.take(*record, take_tag(*record));
    const bool has_data = survey.left_after_data != row->side.left();
    const auto member = members.find(*key);
    const bool filled = member != members.end() && read_one_ahead(step, member->second, survey, *row);
    if (has_data && !filled) step.left_after_data = survey.left_after_data;
  }
}

// False if the member does not have its value. An error comes again when the function asks for the key.
bool Construction::read_one_ahead(Step& step, Member& member, const KeyedSurvey& survey, ValueReader& row) {
  if (member.type == nullptr) return false;
  if (std::ranges::count(step.asked, &member) != 0 || std::ranges::count(step.read_ahead, &member) != 0) return true;
  const std::uint32_t component = components_.of(step.object);
  if (std::ranges::any_of(survey.pointers, [&](auto one) { return components_.of(one.object) == component; }))
    return false;
  step.read_ahead.push_back(&member);
  if (read_keyed(*member.type, static_cast<std::byte*>(step.value) + member.offset, take_tag(row), row)) return true;
  (void)row.take_error();
  return false;
}

// Once the function has run. A member that it did not ask for after all must get its default back.
void Construction::check_read_ahead(Step& step) {
  for (Member* const member : step.read_ahead) {
    if (member->type != nullptr && std::ranges::count(step.asked, member) != 0) continue;
    member->type = nullptr;
    step.doubtful = true;
  }
  step.asked = std::vector<Member*>();
  step.read_ahead = std::vector<Member*>();
}

}  // namespace ecsnap::detail
