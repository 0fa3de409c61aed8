#include "commands.hpp"

#include <iostream>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::cli {

Input::Input(std::string name) : name_(std::move(name)), standard_input_(std::cin) {}

Result<void> Input::keep() {
  if (name_ != "-") return {};
  constexpr std::size_t step = 1 << 16;
  while (std::cin) {
    const std::size_t size = kept_.size();
    if (size > Limits{}.memory_bytes)
      return detail::fail(ErrorCode::limit, "it is longer than ", Limits{}.memory_bytes, " bytes");
    kept_.resize(size + step);
    std::cin.read(reinterpret_cast<char*>(kept_.data() + size), step);
    kept_.resize(size + static_cast<std::size_t>(std::cin.gcount()));
  }
  if (std::cin.bad()) return detail::fail(ErrorCode::io, "cannot read it");
  replay_.emplace();
  return {};
}

LoadSource Input::source() {
  if (name_ != "-") return name_;
  if (!replay_) return standard_input_;
  return replay_.emplace(std::span<const std::byte>(kept_));
}

std::string Input::label() const { return name_ == "-" ? "standard input" : detail::printable(name_); }

Result<void> Input::check_end() {
  if (name_ != "-") return {};
  const std::uint64_t end = replay_ ? replay_->position() : standard_input_.position();
  if (replay_ ? end == kept_.size() : std::cin.peek() == std::istream::traits_type::eof()) return {};
  return detail::fail(ErrorCode::corrupt, "more bytes follow the end of the snapshot, at offset ", end);
}

ExitCode Input::report(const Error& error) const {
  std::cerr << "ecsnap: " << (name_ == "-" ? error.within(label()) : error).message() << '\n';
  switch (error.code) {
    case ErrorCode::empty:
    case ErrorCode::foreign:
    case ErrorCode::truncated:
    case ErrorCode::corrupt:
    case ErrorCode::newer:
    case ErrorCode::limit: return bad_file;
    default: return trouble;
  }
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return detail::concat(count, " ", count == 1 ? one : many);
}

ExitCode verify(Input file) {
  const auto info = Snapshotter().verify(file.source());
  if (!info) return file.report(info.error());
  if (const auto end = file.check_end(); !end) return file.report(end.error());
  std::uint64_t entities = 0;
  std::uint64_t values = 0;
  for (const WorldInfo& world : info->manifest.worlds) entities += world.entities;
  for (const auto& world : info->worlds)
    for (const auto& pool : world.pools) values += pool.info.rows;
  std::cout << file.label() << ": ok (" << counted(entities, "entity", "entities") << ", "
            << counted(values, "value", "values") << ", " << counted(info->bytes, "byte", "bytes") << ")\n";
  return success;
}

}  // namespace ecsnap::cli
