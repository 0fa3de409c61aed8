// A field of fixed size lies at one offset in the fixed part of every row, so a column is that offset and a node.
#include "checked_block.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/messages.hpp"
#include "ecsnap/snapshots/stored_pool.hpp"

namespace ecsnap {
namespace {

/// A schema can name far more fields than it has nodes.
constexpr std::size_t most_fields_visited = 65'536;

struct FixedField {
  FieldPath path;
  std::uint32_t node = 0;
  std::size_t offset = 0;
};

bool has_members(Kind kind) noexcept { return kind == Kind::structure || kind == Kind::tuple; }

std::string field_name(const FieldPath& path) { return path.empty() ? "the value" : "'" + path.text() + "'"; }

tl::unexpected<Error> no_fixed_size(const FieldPath& path, Kind kind) {
  return detail::fail(ErrorCode::invalid_argument, field_name(path), " (", to_string(kind),
                      ") has no fixed size, so it has no column; read it by BatchView::value");
}

void push_member(FieldPath& path, const Schema::Node& node, std::size_t position) {
  if (node.kind == Kind::tuple) {
    path.push_item(position);
  } else {
    path.push_name(node.members[position].name);
  }
}

Result<void> step_into(const Schema& schema, const FieldPath::Step& step, FixedField& field) {
  const Schema::Node& node = schema.node(field.node);
  std::vector<std::string_view> names;
  if (node.kind == Kind::array) {
    if (const std::size_t item = step.index().value_or(node.count); item < node.count) {
      field.node = node.members[0].node;
      field.offset += item * schema.layout(field.node).fixed_size;
      field.path.push_item(item);
      return {};
    }
  } else if (has_members(node.kind) || node.kind == Kind::duration) {
    for (std::size_t i = 0; i < node.members.size(); ++i) {
      const Schema::Member& member = node.members[i];
      if (node.kind == Kind::tuple ? step.index() == i : step.name == member.name) {
        field.node = member.node;
        push_member(field.path, node, i);
        return {};
      }
      field.offset += schema.layout(member.node).fixed_size;
      names.emplace_back(member.name);
    }
  } else if (schema.layout(field.node).variable) {
    return no_fixed_size(field.path, node.kind);
  }
  return detail::fail(ErrorCode::invalid_argument, field_name(field.path), " has no part ", detail::quote(step.name),
                      errors::suggestion(step.name, names));
}

class FixedFieldLister {
 public:
  FixedFieldLister(const Schema& schema, const Limits& limits) noexcept : schema_(schema), budget_(limits) {}

  Result<void> visit(std::uint32_t index, std::size_t offset) {
    const Schema::Node& node = schema_.node(index);
    const detail::Layout& layout = schema_.layout(index);
    if (layout.fixed_size == 0) return {};
    if (++visited_ > most_fields_visited)
      return detail::fail(ErrorCode::limit, "the schema has more than ", most_fields_visited, " fields");
    if (path_.steps().size() > budget_.limits().depth) return failure(budget_.depth_refusal());
    if (!has_members(node.kind)) return layout.variable ? Result<void>() : add(index, offset);
    for (std::size_t i = 0; i < node.members.size(); ++i) {
      push_member(path_, node, i);
      ECSNAP_TRY(visit(node.members[i].node, offset));
      path_.pop();
      offset += schema_.layout(node.members[i].node).fixed_size;
    }
    return {};
  }

  std::vector<FixedField> found;

 private:
  Result<void> add(std::uint32_t node, std::size_t offset) {
    for (const FieldPath::Step& step : path_.steps())
      ECSNAP_TRY(budget_.charge(detail::Cost::memory_bytes, sizeof(step) + step.name.size()));
    found.push_back({path_, node, offset});
    return {};
  }

  const Schema& schema_;
  detail::Budget budget_;
  FieldPath path_;
  std::size_t visited_ = 0;
};

}  // namespace

std::size_t BatchView::size() const noexcept { return block_->block.place.rows; }
std::size_t BatchView::first_row() const noexcept { return block_->block.place.first_row; }
std::span<const std::uint32_t> BatchView::owners() const noexcept { return block_->owners; }
ValueBytes BatchView::bytes() const noexcept { return block_->whole; }
ValueBytes BatchView::bytes(std::size_t row) const noexcept { return block_->bytes(row); }

ValueView BatchView::value(std::size_t row) const noexcept {
  const ValueBytes stored = block_->bytes(row);
  return detail::ValueOpener::described(block_->lanes, 0, stored.fixed.data(), stored.shape.data(), stored.side.data());
}

Result<ColumnView> BatchView::column(std::string_view path) const noexcept {
  return detail::guarded([&]() -> Result<ColumnView> {
    ECSNAP_TRY_VALUE(parsed, FieldPath::parse(path));
    const Schema& schema = block_->lanes.schema;
    FixedField field;
    for (const FieldPath::Step& step : parsed.steps()) ECSNAP_TRY(step_into(schema, step, field));
    if (schema.layout(field.node).variable) return no_fixed_size(field.path, schema.node(field.node).kind);
    return ColumnView(block_, std::move(field.path), field.node, field.offset);
  });
}

Result<std::vector<ColumnView>> BatchView::columns() const noexcept {
  return detail::guarded([&]() -> Result<std::vector<ColumnView>> {
    FixedFieldLister lister(block_->lanes.schema, block_->limits);
    ECSNAP_TRY(lister.visit(0, 0));
    std::vector<ColumnView> all;
    for (FixedField& field : lister.found) all.push_back({block_, std::move(field.path), field.node, field.offset});
    return all;
  });
}

std::optional<Kind> ColumnView::scalar_kind() const noexcept {
  const Schema& schema = block_->lanes.schema;
  const Schema::Node* node = &schema.node(node_);
  while (node->kind == Kind::array || node->kind == Kind::enumeration || node->kind == Kind::duration)
    node = &schema.node(node->members[0].node);
  return has_members(node->kind) ? std::nullopt : std::optional(node->kind);
}

const std::byte* ColumnView::data() const noexcept { return block_->whole.fixed.data() + offset_; }
std::size_t ColumnView::size() const noexcept { return block_->block.place.rows; }
std::size_t ColumnView::width() const noexcept { return block_->lanes.schema.layout(node_).fixed_size; }
std::size_t ColumnView::stride() const noexcept { return block_->stride; }

ValueView ColumnView::value(std::size_t row) const noexcept {
  const detail::CheckedLanes& lanes = block_->lanes;
  return detail::ValueOpener::described(lanes, node_, data() + row * stride(), lanes.shape_end, lanes.side_end);
}

}  // namespace ecsnap
