// Each table is laid out once, by a function that either direction runs.
#include "ecsnap/archive/detail/tables.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <set>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/past_pools.hpp"

namespace ecsnap::detail {
namespace {

using memory_cost::table_copies;

// The same on every platform, and no less than the real size with its allocations.
template <class Item>
constexpr std::uint64_t item_cost = std::is_integral_v<Item>         ? 8 * table_copies
                                    : std::is_same_v<Item, PoolInfo> ? memory_cost::table_pool
                                                                     : memory_cost::table_entry;

class Transfer {
 public:
  explicit Transfer(Budget& budget) : budget_(budget) {}

  void refuse(Error reason) {
    if (!error) error = std::move(reason);
  }
  bool charge(Cost cost, std::uint64_t amount) {
    if (!error && !budget_.take(cost, amount)) refuse(budget_.refusal(cost, amount));
    return !error;
  }

  std::optional<Error> error;

 private:
  Budget& budget_;
};

class Encoder : public Transfer {
 public:
  static constexpr bool reading = false;
  Encoder(Budget& budget, Bytes& table) : Transfer(budget), out(table) { out.clear(); }

  template <class T>
  void number(const T& value) {
    if constexpr (std::is_same_v<T, int>) {
      put_varint(out, zigzag(value));
    } else {
      put_varint(out, static_cast<std::uint64_t>(value));
    }
  }
  void text(std::string_view value) {
    if (charge(Cost::memory_bytes, table_copies * value.size())) put_text(out, value);
  }
  template <class Items, class Each>
  void list(const Items& items, Each each) {
    if (!charge(Cost::memory_bytes, items.size() * item_cost<std::ranges::range_value_t<Items>>)) return;
    put_varint(out, items.size());
    for (const auto& item : items) each(item);
  }
  // The size is known last, and is turned to the front.
  template <class Body>
  void frame(Body body) {
    const std::size_t start = out.size();
    body();
    const std::size_t end = out.size();
    put_varint(out, end - start);
    std::rotate(out.begin() + start, out.begin() + end, out.end());
  }

  Bytes& out;
};

class Decoder : public Transfer {
 public:
  static constexpr bool reading = true;
  Decoder(Budget& budget, ByteSpan bytes) : Transfer(budget), in(bytes) {}

  template <class T>
  void number(T& value) {
    if constexpr (std::is_same_v<T, int>) {
      value = static_cast<int>(unzigzag(in.varint32()));
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(in.varint(0xFF));
    } else {
      value = static_cast<T>(in.varint(std::numeric_limits<T>::max()));
    }
  }
  void text(std::string& value) {
    const std::string_view found = in.text();
    if (charge(Cost::memory_bytes, table_copies * found.size())) value = found;
  }
  template <class Item, class Each>
  void list(std::vector<Item>& items, Each each) {
    const std::size_t count = in.count();
    if (!charge(Cost::memory_bytes, count * item_cost<Item>)) return;
    while (items.size() < count && in.ok() && !error) each(items.emplace_back());
  }
  // What a later version adds at the end of a frame is skipped.
  template <class Body>
  void frame(Body body) {
    const Cursor inner(in.sized());
    const Cursor outer = std::exchange(in, inner);
    body();
    if (in.ok()) in = outer;
  }

  Cursor in;
};

/// A part of a table, which only a `Decoder` changes.
template <class Io, class T>
using Part = std::conditional_t<Io::reading, T, const T>;

template <class Items, class Key>
bool distinct(const Items& items, Key key) {
  if (items.size() < 2) return true;
  std::set<std::string_view> seen;
  return std::ranges::all_of(items, [&](const auto& item) { return seen.insert(item.*key).second; });
}

template <class Io>
void transfer(Io& io, Part<Io, Manifest>& manifest) {
  using Entry = std::pair<std::string, std::string>;
  std::vector<Entry> entries(manifest.metadata.begin(), manifest.metadata.end());
  io.list(entries, [&](auto& entry) {
    io.text(entry.first);
    io.text(entry.second);
  });
  io.list(manifest.plugins, [&](auto& plugin) {
    io.frame([&] {
      io.text(plugin.id);
      io.text(plugin.version);
    });
  });
  io.list(manifest.worlds, [&](auto& world) {
    io.frame([&] {
      io.text(world.name);
      io.number(world.entities);
      io.list(world.migrations, [&](auto& migration) {
        io.text(migration.owner);
        io.text(migration.id);
        io.number(migration.order);
      });
    });
  });
  io.list(manifest.attachments, [&](auto& attachment) {
    io.frame([&] {
      io.text(attachment.name);
      io.number(attachment.size);
    });
  });
  io.charge(Cost::pools, manifest.worlds.size() + manifest.attachments.size());
  io.charge(Cost::memory_bytes, provenance_cost(manifest.worlds.size(), manifest.plugins));
  if (io.error) return;
  if (!distinct(entries, &Entry::first) || !distinct(manifest.plugins, &PluginInfo::id) ||
      !distinct(manifest.worlds, &WorldInfo::name) || !distinct(manifest.attachments, &AttachmentInfo::name)) {
    io.refuse({Io::reading ? ErrorCode::corrupt : ErrorCode::invalid_argument,
               "two worlds, attachments, plugins or metadata entries have one name"});
  }
  if constexpr (Io::reading)
    manifest.metadata = {std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end())};
}

template <class Io>
struct Flag {
  std::uint64_t mask;
  Part<Io, bool>* value;
};

// The low byte of a set of flags must be understood; the rest may be ignored.
template <class Io>
void transfer_flags(Io& io, std::initializer_list<Flag<Io>> flags) {
  std::uint64_t bits = 0;
  for (const Flag<Io>& flag : flags) bits |= *flag.value ? flag.mask : 0;
  io.number(bits);
  for (const Flag<Io>& flag : flags) {
    if constexpr (Io::reading) *flag.value = (bits & flag.mask) != 0;
    bits &= ~flag.mask;
  }
  if ((bits & 0xFF) != 0) io.refuse({ErrorCode::newer, "it needs a newer ecsnap: a required flag is unknown"});
}

struct SchemaHint {
  std::uint32_t node = 0;
  std::uint32_t part = 0;  ///< 0 for the node itself, or else 1 + the number of a member.
  std::string text;
};

std::vector<SchemaHint> hints_of(const Schema& schema) {
  std::vector<SchemaHint> hints;
  for (std::uint32_t i = 0; i < schema.nodes().size(); ++i) {
    const Schema::Node& node = schema.node(i);
    for (std::uint32_t part = 0; part <= node.members.size(); ++part) {
      const std::string& text = part == 0 ? node.hint : node.members[part - 1].hint;
      if (!text.empty()) hints.push_back({i, part, text});
    }
  }
  return hints;
}

Result<Schema> make_schema(std::vector<Schema::Node> nodes, std::span<const SchemaHint> hints) {
  const SchemaHint* before = nullptr;
  for (const SchemaHint& hint : hints) {
    if (hint.node >= nodes.size() || hint.part > nodes[hint.node].members.size())
      return fail(ErrorCode::corrupt, "a hint is about no part of its schema");
    if (before != nullptr && std::tie(before->node, before->part) >= std::tie(hint.node, hint.part))
      return fail(ErrorCode::corrupt, "a hint is repeated or out of order");
    Schema::Node& node = nodes[hint.node];
    std::string& text = hint.part == 0 ? node.hint : node.members[hint.part - 1].hint;
    text = hint.text;
    before = &hint;
  }
  return Schema::make(std::move(nodes));
}

template <class Io, class Nodes>
void transfer_nodes(Io& io, Nodes& nodes) {
  io.list(nodes, [&](auto& node) {
    io.number(node.kind);
    if (node.kind > Kind::opaque) {
      io.refuse({ErrorCode::newer, concat("it needs a newer ecsnap: a schema has kind ", static_cast<int>(node.kind))});
    }
    if (node.kind < Kind::enumeration || node.kind > Kind::variant) return;
    io.list(node.members, [&](auto& member) {
      io.text(member.name);
      io.number(member.node);
      transfer_flags(io, {{0x1, &member.read_only}});
    });
    if (node.kind == Kind::array) io.number(node.count);
    if (node.kind != Kind::enumeration) return;
    io.list(node.enumerators, [&](auto& enumerator) {
      io.text(enumerator.name);
      io.number(enumerator.value);
    });
  });
}

void transfer_key(Encoder& io, const PoolInfo& pool) {
  const std::array<std::string_view, 2> key = {pool.id, pool.instance};
  io.list(std::span(key).first(pool.instance.empty() ? 1 : 2), [&](std::string_view part) { io.text(part); });
}

void transfer_key(Decoder& io, PoolInfo& pool) {
  std::vector<std::string> key;
  io.list(key, [&](std::string& part) { io.text(part); });
  if (key.size() > 2) io.refuse({ErrorCode::newer, "it needs a newer ecsnap: a pool's key has more than two parts"});
  key.resize(2);
  pool.id = std::move(key[0]);
  pool.instance = std::move(key[1]);
}

template <class Io>
void transfer(Io& io, Part<Io, PoolInfo>& pool) {
  transfer_key(io, pool);
  std::vector<SchemaHint> hints = hints_of(pool.schema);
  bool has_hints = !hints.empty();
  // Release 1.0 would take such a pool for an absent mod's, and so give values a migration twice, or never.
  bool of_past = !Io::reading && is_past_pool(pool);
  transfer_flags(io, {{0x1, &pool.resource}, {0x2, &pool.references_unknown}, {0x8, &of_past}, {0x200, &has_hints}});
  if (of_past && !is_past_pool(pool))
    io.refuse({ErrorCode::newer, "it needs a newer ecsnap: a pool about migrations is of an unknown kind"});
  io.text(pool.owner);
  io.number(pool.version);
  io.number(pool.rows);
  io.list(pool.holes, [&](auto& hole) { io.number(hole); });
  io.number(pool.role);
  io.text(pool.role_field);
  std::vector<Schema::Node> nodes;
  if constexpr (Io::reading) {
    transfer_nodes(io, nodes);
  } else {
    const std::span<const Schema::Node> own = pool.schema.nodes();
    transfer_nodes(io, own);
  }
  if (has_hints) {
    io.list(hints, [&](auto& hint) {
      io.number(hint.node);
      io.number(hint.part);
      io.text(hint.text);
    });
  }
  if constexpr (Io::reading) {
    if (io.error || !io.in.ok()) return;
    Result<Schema> schema = make_schema(std::move(nodes), hints);
    if (!schema) return io.refuse(schema.error());
    pool.schema = std::move(*schema);
  }
}

template <class Io>
void transfer(Io& io, Part<Io, Catalog>& catalog) {
  for (auto* count : {&catalog.slot_count, &catalog.live, &catalog.free, &catalog.unused}) io.number(*count);
  io.charge(Cost::entities, catalog.slot_count);
  io.list(catalog.pools, [&](auto& pool) {
    if (io.charge(Cost::pools, 1)) io.frame([&] { transfer(io, pool); });
  });
}

Result<void> check(const PoolInfo& pool, const Catalog& catalog) {
  std::vector<std::uint32_t> holes = pool.holes;
  std::ranges::sort(holes);
  const char* fault = nullptr;
  if (pool.id.empty() || pool.id.find('#') != std::string::npos) fault = " has no valid id";
  if (pool.rows == 0 && holes.empty()) fault = " has neither rows nor holes";
  if (pool.resource ? pool.rows != 1 || !holes.empty() : pool.rows > catalog.live) fault = " has too many rows";
  if (std::ranges::adjacent_find(holes) != holes.end()) fault = " lists a hole twice";
  if (!holes.empty() && holes.back() >= std::uint64_t{pool.rows} + holes.size()) fault = " has a hole past its end";
  if (fault != nullptr) return fail(ErrorCode::corrupt, name_of(pool), fault);
  return {};
}

template <class Table>
Result<void> encode(const Table& table, Budget& budget, Bytes& out) {
  Encoder io(budget, out);
  transfer(io, table);
  if (io.error) return failure(*io.error);
  return {};
}

template <class Table>
Result<Table> decode(ByteSpan bytes, Budget& budget) {
  Table table;
  Decoder io(budget, bytes);
  transfer(io, table);
  if (io.error) return failure(*io.error);
  if (!io.in.ok()) return fail(ErrorCode::corrupt, "it is malformed");
  return table;
}

}  // namespace

Result<void> check_catalog(const Catalog& catalog) {
  if (std::uint64_t{catalog.live} + catalog.free > catalog.slot_count || catalog.unused > catalog.free) {
    return fail(ErrorCode::corrupt, "it counts more entities than slots");
  }
  for (std::size_t i = 0; i < catalog.pools.size(); ++i) {
    ECSNAP_TRY(check(catalog.pools[i], catalog));
    if (i != 0 && catalog.pools[i - 1].pool_key() >= catalog.pools[i].pool_key()) {
      return fail(ErrorCode::corrupt, name_of(catalog.pools[i]), " is repeated or out of order");
    }
  }
  return {};
}

Result<void> encode_manifest(const Manifest& manifest, Budget& budget, Bytes& out) {
  return encode(manifest, budget, out);
}

Result<Manifest> decode_manifest(ByteSpan bytes, Budget& budget) { return decode<Manifest>(bytes, budget); }

Result<void> encode_catalog(const Catalog& catalog, Budget& budget, Bytes& out) {
  ECSNAP_TRY(check_catalog(catalog));
  return encode(catalog, budget, out);
}

Result<Catalog> decode_catalog(ByteSpan bytes, Budget& budget) {
  ECSNAP_TRY_VALUE(catalog, decode<Catalog>(bytes, budget));
  ECSNAP_TRY(check_catalog(catalog));
  return std::move(catalog);
}

}  // namespace ecsnap::detail
