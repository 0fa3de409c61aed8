#include "keyed_walk.hpp"
#include "path_groups.hpp"

namespace ecsnap::detail {

/// Gathers what each path has. How a group is best stored is known only once it is whole.
struct PathSplitter::State {
  struct Group {
    std::size_t which = 0;
    Bytes scalars;
    std::vector<std::string_view> texts;
    std::vector<DecimalParts> decimals;
  };

  [[nodiscard]] bool ok() const { return shape.ok() && side.ok() && keys.ok(); }
  std::uint64_t number() {
    const std::uint64_t value = shape.varint();
    put_varint(tokens, value);
    return value;
  }
  // Keys are numbered by first use, so a new one is known without its number.
  std::uint64_t key(std::size_t path) {
    const std::uint64_t value = shape.varint(tree.keys() + 1);
    const bool is_new = value > tree.keys();
    put_varint(tokens, value == 0 ? 0 : is_new ? 1 : value + 1);
    if (is_new) {
      const std::string_view text = text_of(keys.take(keys.varint(longest_path_key)));
      group_of(path, path_group::keys).texts.push_back(text);
      tree.add_key(text);
    }
    return value;
  }
  std::size_t member(std::size_t path, std::uint64_t key) { return tree.member(path, key); }
  bool scalars(std::size_t path, Kind kind, std::uint64_t count) {
    group_of(path, static_cast<std::size_t>(kind)).scalars.append(side.take(count * scalar_size(kind)));
    return ok();
  }
  bool text(std::size_t path) {
    group_of(path, path_group::strings).texts.push_back(text_of(side.take(shape.varint())));
    return ok();
  }
  bool decimal(std::size_t path) {
    group_of(path, path_group::decimals).decimals.push_back({unzigzag(side.varint()), unzigzag(side.varint())});
    return ok();
  }

  Group& group_of(std::size_t path, std::size_t which) {
    std::uint16_t& number = tree.group(path, which);
    if (number != PathTree::no_group) return groups[number];
    if (used == groups.size()) groups.emplace_back();
    Group& group = groups[number = used++];
    group.which = which;
    group.scalars.clear();
    group.texts.clear();
    group.decimals.clear();
    return group;
  }

  void list_streams() {
    writer.clear();
    streams.push_back({tokens, Kind{}});
    for (const Group& group : std::span(groups).first(used)) {
      const std::size_t first = writer.size();
      if (group.which == path_group::decimals) {
        writer.add_decimals(group.decimals);
      } else if (group.which == path_group::keys || group.which == path_group::strings) {
        writer.add_texts(group.texts);
      } else {
        streams.push_back({group.scalars, static_cast<Kind>(group.which)});
      }
      for (std::size_t i = first; i < writer.size(); ++i) streams.push_back({writer[i], Kind{}});
    }
  }

  Cursor keys;
  Cursor shape;
  Cursor side;
  PathTree tree;
  Bytes tokens;
  std::vector<Group> groups;  // In the order of their first use. Those from `used` on only keep their memory.
  std::uint16_t used = 0;
  GroupWriter writer;
  std::vector<Stream> streams;
};

PathSplitter::PathSplitter() : state_(std::make_unique<State>()) {}
PathSplitter::~PathSplitter() = default;

std::span<const PathSplitter::Stream> PathSplitter::split(const Block& block) {
  const auto& [owners, keys, shape, fixed, side] = block.lanes;
  State& state = *state_;
  state.keys = Cursor(keys.view());
  state.shape = Cursor(shape.view());
  state.side = Cursor(side.view());
  state.tree.clear();
  state.tokens.clear();
  state.used = 0;
  state.streams.clear();
  while (state.shape.left() != 0)
    if (!move_value(state, 0, 0)) return {};
  if (state.keys.finished() && state.side.finished()) state.list_streams();
  return state.streams;
}

}  // namespace ecsnap::detail
