#include <fstream>

#include "support/backends.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

constexpr std::string_view every_primitive =
    "f1"
    "02f1"
    "040302f1"
    "08070605040302f1"
    "80"
    "feff"
    "fdffffff"
    "0000000000000080"
    "0000c03f"
    "0000000000000080"
    "0100"
    "0400000068c3a900"
    "00000000"
    "0700000002000000"
    "ffffffff00000000"
    "03000000"
    "616263";

void write_every_primitive(ISnapshotBackend& out) {
  out.write_u8(0xF1);
  out.write_u16(0xF102);
  out.write_u32(0xF102'0304);
  out.write_u64(0xF102'0304'0506'0708);
  out.write_i8(-128);
  out.write_i16(-2);
  out.write_i32(-3);
  out.write_i64(INT64_MIN);
  out.write_f32(1.5F);
  out.write_f64(-0.0);
  out.write_bool(true);
  out.write_bool(false);
  out.write_string(std::string("h\xC3\xA9") + '\0');
  out.write_string("");
  out.write_entity({7, 2});
  out.write_entity({});
  out.write_count(3);
  out.write_bytes(as_bytes("abc"));
  CHECK(out.position() == every_primitive.size() / 2);
  REQUIRE_OK(out.flush());
}

void read_every_primitive(ISnapshotBackend& in) {
  CHECK(in.read_u8() == 0xF1);
  CHECK(in.read_u16() == 0xF102);
  CHECK(in.read_u32() == 0xF102'0304);
  CHECK(in.read_u64() == 0xF102'0304'0506'0708);
  CHECK(in.read_i8() == -128);
  CHECK(in.read_i16() == -2);
  CHECK(in.read_i32() == -3);
  CHECK(in.read_i64() == INT64_MIN);
  CHECK(in.read_f32() == 1.5F);
  CHECK(std::bit_cast<std::uint64_t>(in.read_f64()) == std::uint64_t{1} << 63);
  CHECK(in.read_bool());
  CHECK_FALSE(in.read_bool());
  CHECK(in.read_string() == std::string("h\xC3\xA9", 4));
  CHECK(in.read_string().empty());
  CHECK(in.read_entity() == Entity{7, 2});
  CHECK(in.read_entity() == Entity{});
  std::vector<std::byte> bytes(in.read_count(1));
  in.read_bytes(bytes);
  CHECK(as_string(bytes) == "abc");
  REQUIRE_OK(in);
  CHECK(in.read_u8() == 0);
  REQUIRE_ERROR(in, ErrorCode::truncated, "offset " + std::to_string(every_primitive.size() / 2));
}

/// Gives `use` each backend that can seek, empty.
void with_each_seekable(const std::function<void(ISnapshotBackend&)>& use) {
  const TempFolder folder;
  SECTION("memory") {
    MemoryBackend backend;
    use(backend);
  }
  SECTION("string stream") {
    std::stringstream stream;
    StreamBackend backend{stream};
    use(backend);
  }
  SECTION("file stream that starts after other bytes") {
    std::fstream stream(folder / "file", std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
    stream << "prefix";
    StreamBackend backend{stream};
    use(backend);
  }
  SECTION("mapping") {
    MmapBackend backend = must(MmapBackend::create(folder / "file"));
    use(backend);
  }
}

struct ThrowingBuffer final : std::streambuf {
  int_type overflow(int_type /*byte*/) override { throw std::runtime_error("cable cut"); }
  int_type underflow() override { throw std::runtime_error("cable cut"); }
};

struct UnflushableBuffer final : std::stringbuf {
  int sync() override { return -1; }
};

}  // namespace

TEST_CASE("Every primitive has its exact bytes in a backend that seeks") {
  with_each_seekable([](ISnapshotBackend& backend) {
    write_every_primitive(backend);
    std::vector<std::byte> all(static_cast<std::size_t>(*backend.length()));
    REQUIRE(backend.rewind());
    backend.read_bytes(all);
    CHECK(hex(all) == std::string(every_primitive));
    REQUIRE(backend.rewind());
    read_every_primitive(backend);
  });
}

TEST_CASE("Every primitive survives short reads and writes") {
  PipeBuffer pipe;
  pipe.most = GENERATE(1, 3);
  std::iostream stream(&pipe);
  StreamBackend out{stream};
  write_every_primitive(out);
  CHECK(hex(as_bytes(pipe.bytes)) == std::string(every_primitive));
  StreamBackend in{stream};
  read_every_primitive(in);

  QueueBackend own_out;
  write_every_primitive(own_out);
  CHECK(own_out.bytes == pipe.bytes);
  QueueBackend own_in;
  own_in.bytes = pipe.bytes;
  read_every_primitive(own_in);
}

TEST_CASE("A seek moves the one position, and a write there keeps what follows") {
  with_each_seekable([](ISnapshotBackend& backend) {
    CHECK(*backend.length() == 0);
    for (std::uint32_t i = 0; i < 3; ++i) backend.write_u32(i);
    CHECK(backend.seek(4));
    backend.write_u32(77);
    CHECK(backend.position() == 8);
    CHECK(*backend.length() == 12);
    CHECK(backend.read_u32() == 2);
    backend.write_u32(3);
    CHECK(backend.seek(4));
    CHECK(backend.read_u32() == 77);
    backend.write_u32(88);
    CHECK(backend.read_u32() == 3);
    CHECK(backend.seek(8));
    CHECK(backend.read_u32() == 88);
    CHECK(backend.seek(16));
    CHECK_FALSE(backend.seek(17));
    REQUIRE_ERROR(backend, ErrorCode::truncated, "cannot seek to 17 in 16 bytes");
  });
}

TEST_CASE("The first error latches: reads give zeros and writes do nothing") {
  with_each_seekable([](ISnapshotBackend& backend) {
    backend.write_string(std::string(40, 'x'));
    backend.rewind();
    backend.fail("first");
    backend.fail("second");
    backend.write_u64(1);
    backend.write_string("lost");
    CHECK(backend.read_u32() == 0);
    CHECK(backend.read_f64() == 0);
    CHECK(backend.read_string().empty());
    CHECK(backend.read_count(1) == 0);
    CHECK(backend.read_entity() == Entity{});
    std::array bytes{std::byte{1}, std::byte{2}};
    backend.read_bytes(bytes);
    CHECK(hex(bytes) == "0000");
    CHECK_FALSE(backend.seek(1));
    CHECK(backend.position() == 0);
    CHECK(*backend.length() == 44);
    REQUIRE_ERROR(backend.flush(), ErrorCode::formatter, "first");
  });
}

TEST_CASE("A false count, length or bool is refused") {
  MemoryBackend exact{as_bytes({"\x02\0\0\0uvwxyz", 10})};
  CHECK(exact.read_count(3) == 2);
  exact.rewind();
  CHECK(exact.read_count(4) == 0);
  REQUIRE_ERROR(exact, ErrorCode::truncated, "a count of 2 at offset 0", "6 bytes");

  const std::string huge = "\xFF\xFF\xFF\xFFxyz";
  MemoryBackend string{as_bytes(huge)};
  CHECK(string.read_string().empty());
  REQUIRE_ERROR(string, ErrorCode::truncated, "4294967295");
  MemoryBackend empty_items{as_bytes(huge)};
  CHECK(empty_items.read_count(0) == 0);
  REQUIRE_ERROR(empty_items, ErrorCode::limit, "elements");
  MemoryBackend flag{as_bytes(huge)};
  CHECK_FALSE(flag.read_bool());
  REQUIRE_ERROR(flag, ErrorCode::corrupt, "a bool holds 255 at offset 0");

  QueueBackend unknown_length;
  unknown_length.bytes = huge;
  CHECK(unknown_length.read_string().empty());
  REQUIRE_ERROR(unknown_length, ErrorCode::truncated, "3 are left");
}

TEST_CASE("A memory backend borrows a span, owns a vector, and keeps its capacity") {
  const std::string lent = "abcd";
  MemoryBackend borrower{as_bytes(lent)};
  CHECK(borrower.bytes().data() == as_bytes(lent).data());
  borrower.seek(1);
  borrower.write_u8('X');
  CHECK(as_string(borrower.bytes()) == "aXcd");
  CHECK(lent == "abcd");

  std::vector<std::byte> given(2, std::byte{'g'});
  const std::byte* given_data = given.data();
  MemoryBackend owner{std::move(given)};
  CHECK(owner.bytes().data() == given_data);
  owner.seek(2);
  owner.write_bytes(as_bytes(std::string(1000, 'h')));
  MemoryBackend moved = std::move(owner);
  CHECK(moved.position() == 1002);
  CHECK(as_string(moved.bytes()) == "gg" + std::string(1000, 'h'));

  const std::byte* capacity = moved.bytes().data();
  moved.fail("forgotten");
  moved.clear();
  CHECK(moved.bytes().empty());
  moved.write_bytes(as_bytes(std::string(1002, 'i')));
  REQUIRE_OK(moved);
  CHECK(moved.bytes().data() == capacity);
}

TEST_CASE("A backend says what it cannot do") {
  PipeBuffer pipe;
  std::iostream piped(&pipe);
  StreamBackend unseekable{piped};
  CHECK_FALSE(unseekable.length().has_value());
  REQUIRE_OK(unseekable);
  CHECK_FALSE(unseekable.rewind());
  REQUIRE_ERROR(unseekable, ErrorCode::io, "cannot seek");

  QueueBackend own;
  CHECK_FALSE(own.length().has_value());
  CHECK_FALSE(own.rewind());
  REQUIRE_ERROR(own, ErrorCode::io, "cannot seek");

  const Snapshotter snap;
  World world;
  std::istringstream input;
  std::ostringstream output;
  std::ifstream closed;
  closed.setstate(std::ios::failbit);
  REQUIRE_ERROR(snap.save(world, StreamBackend{input}), ErrorCode::io, "cannot be written");
  REQUIRE_ERROR(snap.load(world, StreamBackend{output}), ErrorCode::io, "cannot be read");
  REQUIRE_ERROR(snap.load(world, StreamBackend{closed}), ErrorCode::io, "not open");
}

TEST_CASE("A stream that breaks gives an error and never throws") {
  const Snapshotter snap;
  World world;
  ThrowingBuffer throwing;
  std::iostream stream(&throwing);
  stream.exceptions(std::ios::badbit);
  REQUIRE_ERROR(snap.save(world, StreamBackend{stream}), ErrorCode::io, "cable cut", "offset 0");
  CHECK(stream.bad());
  stream.clear();
  REQUIRE_ERROR(snap.load(world, StreamBackend{stream}), ErrorCode::io, "cable cut");

  PipeBuffer full;
  full.most = 0;
  std::ostream full_stream(&full);
  REQUIRE_ERROR(snap.save(world, StreamBackend{full_stream}), ErrorCode::io, "takes no more bytes");
  UnflushableBuffer unflushable;
  std::ostream unflushable_stream(&unflushable);
  REQUIRE_ERROR(snap.save(world, StreamBackend{unflushable_stream}), ErrorCode::io, "could not be flushed");
}

TEST_CASE("A backend's own error ends a save or a load wherever it comes") {
  const Snapshotter snap = game_snapshotter();
  const World saved = small_world();
  const std::string file = save_bytes(snap, saved);
  World world = random_world(1, 50);
  for (std::size_t allowance = 0; allowance + 7 < file.size(); allowance += 41) {
    QueueBackend out;
    out.allowance = allowance;
    REQUIRE_ERROR(snap.save(saved, out), ErrorCode::io, "offset " + std::to_string(allowance), "the queue is full");
    QueueBackend in;
    in.bytes = file;
    in.allowance = allowance;
    REQUIRE_ERROR(snap.load(world, in), ErrorCode::io, "the queue is broken");
  }
  CHECK(same_world(world, random_world(1, 50)));
}

TEST_CASE("Snapshots follow one another in a stream, and a load takes nothing past its own") {
  const Snapshotter snap = game_snapshotter();
  const World first = small_world();
  const World second = random_world(2, 200);
  PipeBuffer pipe;
  std::iostream stream(&pipe);
  StreamBackend out{stream};
  out.write_string("before");
  const std::uint64_t first_size = must(snap.save(first, out)).bytes;
  REQUIRE_OK(snap.save(second, out, {.codec = Codec::none}));
  out.write_string("after");

  StreamBackend from_stream{stream};
  MemoryBackend from_memory{as_bytes(pipe.bytes)};
  for (ISnapshotBackend* in : std::initializer_list<ISnapshotBackend*>{&from_stream, &from_memory}) {
    World world;
    CHECK(in->read_string() == "before");
    REQUIRE_OK(snap.load(world, *in, {.threads = 4}));
    CHECK(same_world(world, first));
    CHECK(in->position() == 10 + first_size);
    REQUIRE_OK(snap.load(world, *in, {.threads = 4}));
    CHECK(same_world(world, second));
    CHECK(in->read_string() == "after");
    REQUIRE_ERROR(snap.load(world, *in), ErrorCode::empty, "rewind");
  }
}

}  // namespace ecsnap::test
