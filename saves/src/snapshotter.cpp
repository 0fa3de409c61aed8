#include "ecsnap/core/detail/failure.hpp"
#include "save.hpp"
#include "scene_fields.hpp"
#include "state.hpp"

namespace ecsnap {

Result<void> detail::in_world(Result<void> result, std::string_view name, std::size_t worlds) {
  if (result || worlds == 1) return result;
  return failure(result.error().within("world " + quote(name)));
}

detail::SnapshotterState::SnapshotterState() {
  register_scene_components(components);
  detail::table_of(components).more_conflicts = [this](std::vector<Error>& conflicts) {
    MigrationAccess::add_conflicts(migrations, conflicts);
  };
}

detail::SnapshotterState::~SnapshotterState() = default;

Threads detail::SnapshotterState::threads_for(const Threads& given) const noexcept {
  Threads chosen = given;
  if (chosen.count == 0) chosen.count = threads.count;
  if (chosen.jobs == nullptr) chosen.jobs = threads.jobs;
  return chosen;
}

Result<void> detail::SnapshotterState::check() const {
  if (checked_revision == revision()) return {};
  std::string message;
  for (const Error& conflict : components.validate()) message += (message.empty() ? "" : "; ") + conflict.message();
  if (!message.empty()) return fail(ErrorCode::conflict, "registrations conflict: ", message);
  checked_revision = revision();
  return {};
}

Snapshotter::Snapshotter() : state_(std::make_unique<detail::SnapshotterState>()) {}
Snapshotter::Snapshotter(Snapshotter&& other) noexcept = default;
Snapshotter& Snapshotter::operator=(Snapshotter&& other) noexcept = default;
Snapshotter::~Snapshotter() = default;

ComponentRegistry& Snapshotter::components() noexcept { return state_->components; }
const ComponentRegistry& Snapshotter::components() const noexcept { return state_->components; }
MigrationRegistry& Snapshotter::migrations() noexcept { return state_->migrations; }
const MigrationRegistry& Snapshotter::migrations() const noexcept { return state_->migrations; }
Hooks& Snapshotter::hooks() noexcept { return state_->hooks; }
Limits& Snapshotter::limits() noexcept { return state_->limits; }
const Limits& Snapshotter::limits() const noexcept { return state_->limits; }
Threads& Snapshotter::threads() noexcept { return state_->threads; }

void Snapshotter::release_memory() const noexcept {
  state_->warm_save.give(nullptr);
  state_->warm_capture.give(nullptr);
}

}  // namespace ecsnap
