#include "ecsnap/core/detail/past_pools.hpp"

#include <charconv>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// A name is a list of netstrings, since an id may hold any character.
void put_part(std::string& name, std::string_view part) { name += concat(part.size(), ":", part, ","); }

void put_migration(std::string& name, const MigrationInfo& migration) {
  put_part(name, migration.owner);
  put_part(name, migration.id);
  put_part(name, std::to_string(migration.order));
}

template <class Number>
bool read_whole_number(std::string_view text, Number& number) noexcept {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

bool take_part(std::string_view& name, std::string_view& part) noexcept {
  const std::size_t colon = name.find(':');
  std::size_t size = 0;
  if (colon == std::string_view::npos || !read_whole_number(name.substr(0, colon), size)) return false;
  name.remove_prefix(colon + 1);
  if (size >= name.size() || name[size] != ',') return false;
  part = name.substr(0, size);
  name.remove_prefix(size + 1);
  return true;
}

bool names_rows(std::string_view id) noexcept {
  return !id.empty() && id.find('#') == std::string_view::npos && id != aside_id && id != due_marks && id != done_marks;
}

struct MigrationInName {
  bool take(std::string_view& name) noexcept {
    std::string_view number;
    return take_part(name, owner) && take_part(name, id) && take_part(name, number) && read_whole_number(number, order);
  }
  bool take_all_of(const PoolInfo& marks) noexcept {
    std::string_view name = marks.instance;
    if ((marks.id != due_marks && marks.id != done_marks) || !take(name)) return false;
    if (name.empty()) return !marks.resource;
    return marks.id == due_marks && take_part(name, rows_id) && take_part(name, rows_instance) && name.empty() &&
           names_rows(rows_id);
  }
  [[nodiscard]] MigrationInfo info() const { return {std::string(owner), std::string(id), order}; }

  std::string_view owner;
  std::string_view id;
  int order = 0;
  std::string_view rows_id;  // Empty in the marks of entities.
  std::string_view rows_instance;
};

}  // namespace

PoolInfo marks_for(const MigrationInfo& migration, bool done) {
  PoolInfo pool{.id = std::string(done ? done_marks : due_marks), .owner = migration.owner};
  put_migration(pool.instance, migration);
  return pool;
}

bool is_marks(const PoolInfo& pool) noexcept { return MigrationInName().take_all_of(pool); }

std::optional<MigrationInfo> marked_migration(const PoolInfo& pool) {
  MigrationInName migration;
  if (!migration.take_all_of(pool)) return std::nullopt;
  return migration.info();
}

PoolInfo row_marks_for(const MigrationInfo& migration, const PoolInfo& rows) {
  PoolInfo pool = marks_for(migration, false);
  pool.resource = rows.resource;
  put_part(pool.instance, rows.id);
  put_part(pool.instance, rows.instance);
  return pool;
}

std::optional<PoolInfo> marked_rows(const PoolInfo& pool) {
  MigrationInName name;
  if (!name.take_all_of(pool) || name.rows_id.empty()) return std::nullopt;
  return PoolInfo{std::string(name.rows_id), std::string(name.rows_instance), pool.resource};
}

std::optional<MigrationInfo> migration_of_entities(const PoolInfo& pool) {
  return marked_rows(pool) ? std::nullopt : marked_migration(pool);
}

std::string aside_name(std::string_view id, std::string_view instance, const OwnPast& past, std::size_t number) {
  std::string name;
  put_part(name, id);
  put_part(name, instance);
  put_part(name, std::to_string(number));
  for (const bool done : {false, true}) {
    for (const MigrationInfo& migration : done ? past.done : past.due) {
      put_part(name, done ? "done" : "due");
      put_migration(name, migration);
    }
  }
  return name;
}

std::optional<Aside> read_aside(const PoolInfo& stored) {
  if (stored.id != aside_id) return std::nullopt;
  std::string_view name = stored.instance;
  std::string_view id;
  std::string_view instance;
  std::string_view word;
  if (!take_part(name, id) || !take_part(name, instance) || !take_part(name, word)) return std::nullopt;
  if (!names_rows(id)) return std::nullopt;
  Aside aside{stored, {}};
  aside.pool.id = id;
  aside.pool.instance = instance;
  while (!name.empty()) {
    MigrationInName migration;
    if (!take_part(name, word) || (word != "due" && word != "done") || !migration.take(name)) return std::nullopt;
    (word == "done" ? aside.past.done : aside.past.due).push_back(migration.info());
  }
  return aside;
}

bool is_outside_table(const PoolInfo& pool) noexcept {
  return pool.resource && pool.id == outside_id && pool.instance.empty();
}

bool is_bookkeeping(const PoolInfo& pool) noexcept { return is_marks(pool) || is_outside_table(pool); }

bool is_past_pool(const PoolInfo& pool) { return is_marks(pool) || read_aside(pool).has_value(); }

}  // namespace ecsnap::detail
