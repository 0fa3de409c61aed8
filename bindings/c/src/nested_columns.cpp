// Lists and structs.
#include "columns.hpp"

namespace ecsnap::c {
namespace {

class ListColumn final : public Column {
 public:
  ListColumn(ColumnRoom& room, std::unique_ptr<Column> item, std::size_t count, std::size_t item_size)
      : Column(room, count == 0 ? "+L" : concat("+w:", count), count == 0 ? 1 : 0),
        count_(count),
        item_size_(item_size) {
    children_.emplace_back(std::move(item))->name = "item";
  }

  bool gathers() const noexcept override { return count_ != 0 && !in_optional && children_[0]->gathers(); }
  void gather(const std::byte* first, std::size_t stride, std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i) children_[0]->gather(first + i * stride, item_size_, count_);
    count_valid(count);
  }

 private:
  bool add_present(ValueCursor& at) override {
    Column& item = *children_[0];
    const ValueView& list = at.value();
    if (!list.is_keyed() && list.scalar_kind() && item.gathers()) {
      item.gather(list.bytes().data(), item_size_, list.size());
    } else {
      for (ValueCursor one = at.parts(); !room_.error && one.next();) item.add(one);
    }
    if (count_ == 0) put_end(item.size());
    return true;
  }
  // No null is ever around a list of fixed size.
  void add_blank() override { put_end(children_[0]->size()); }

  std::size_t count_;
  std::size_t item_size_;
};

class StructColumn : public Column {
 protected:
  StructColumn(ColumnRoom& room, Columns parts) : Column(room, "+s", 0) {
    for (std::unique_ptr<Column>& part : parts) {
      by_position_.push_back(part.get());
      if (part) children_.push_back(std::move(part));
    }
  }

  /// Gives a null to each child that the value had nothing for.
  void fill_up() {
    for (const auto& child : children_)
      if (child->size() == size_) child->add_null();
  }
  void add_blank() override { fill_up(); }

  std::vector<Column*> by_position_;
};

class FieldsColumn final : public StructColumn {
 public:
  FieldsColumn(ColumnRoom& room, Columns fields) : StructColumn(room, std::move(fields)) {}

  bool gathers() const noexcept override {
    return !in_optional && std::ranges::all_of(children_, [](const auto& child) { return child->gathers(); });
  }
  void gather(const std::byte* first, std::size_t stride, std::size_t count) override {
    for (const auto& child : children_) child->gather(first + child->offset, stride, count);
    count_valid(count);
  }

 private:
  bool add_present(ValueCursor& at) override {
    for (ValueCursor field = at.parts(); field.next();)
      if (Column* column = by_position_[field.index()]) column->add(field);
    return true;
  }
};

class MembersColumn final : public StructColumn {
 public:
  MembersColumn(ColumnRoom& room, Columns members) : StructColumn(room, std::move(members)) {
    for (const auto& child : children_) by_name_.emplace(child->name, child.get());
  }

 private:
  bool add_present(ValueCursor& at) override {
    for (ValueCursor member = at.parts(); member.next();) {
      const auto column = by_name_.find(member.name());
      if (column != by_name_.end() && column->second->size() == size_) column->second->add(member);
    }
    fill_up();
    return true;
  }

  std::map<std::string_view, Column*> by_name_;
};

/// The first part is the tag.
class VariantColumn final : public StructColumn {
 public:
  VariantColumn(ColumnRoom& room, const Schema::Node& node, Columns parts)
      : StructColumn(room, std::move(parts)), node_(node) {}

 private:
  bool add_present(ValueCursor& at) override {
    children_[0]->add(at);
    Column* chosen = by_position_[1 + static_cast<std::size_t>(at.value().alternative() - node_.members.data())];
    for (ValueCursor held = at.parts(); chosen != nullptr && held.next();) chosen->add(held);
    fill_up();
    return true;
  }

  const Schema::Node& node_;
};

class BoxColumn final : public StructColumn {
 public:
  BoxColumn(ColumnRoom& room, Columns held) : StructColumn(room, std::move(held)) {}

  bool gathers() const noexcept override { return !in_optional && children_[0]->gathers(); }
  void gather(const std::byte* first, std::size_t stride, std::size_t count) override {
    children_[0]->gather(first, stride, count);
    count_valid(count);
  }

 private:
  bool add_present(ValueCursor& at) override {
    children_[0]->add(at);
    return true;
  }
};

}  // namespace

std::unique_ptr<Column> list_column(ColumnRoom& room, std::unique_ptr<Column> item, std::size_t count,
                                    std::size_t item_size) {
  return std::make_unique<ListColumn>(room, std::move(item), count, item_size);
}

std::unique_ptr<Column> fields_column(ColumnRoom& room, Columns fields) {
  return std::make_unique<FieldsColumn>(room, std::move(fields));
}

std::unique_ptr<Column> members_column(ColumnRoom& room, Columns members) {
  return std::make_unique<MembersColumn>(room, std::move(members));
}

std::unique_ptr<Column> variant_column(ColumnRoom& room, const Schema::Node& node, Columns alternatives) {
  alternatives.insert(alternatives.begin(), names_column(room, node));
  alternatives[0]->name = "_tag";
  return std::make_unique<VariantColumn>(room, node, std::move(alternatives));
}

std::unique_ptr<Column> box_column(ColumnRoom& room, std::unique_ptr<Column> held) {
  held->name = "value";
  Columns one;
  one.push_back(std::move(held));
  return std::make_unique<BoxColumn>(room, std::move(one));
}

}  // namespace ecsnap::c
